-- Ends a run. One that has already ended keeps its first outcome.
UPDATE vte.run SET status = :status, error = :error, finished_at = clock_timestamp()
WHERE run_id = :run_id AND status = 'running';
