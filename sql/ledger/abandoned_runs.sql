-- Runs that no process is working on. A process holds its run's lock while it lives. Between the stages of a staged
-- run there is no process, so that is given three days.
SELECT run.run_id
FROM vte.run
WHERE
    run.status = 'running'
    AND (NOT run.staged OR run.scanned_at IS NULL OR run.active_at < now() - interval '3 days')
    AND NOT EXISTS (
        SELECT 1
        FROM pg_locks
        INNER JOIN pg_database ON pg_locks.database = pg_database.oid
        WHERE
            pg_database.datname = current_database()
            AND pg_locks.locktype = 'advisory'
            AND pg_locks.classid = :key
            AND pg_locks.objid = run.run_id
    );
