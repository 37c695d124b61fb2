-- The runs still at work on a scan of the same source that ended before this run began.
SELECT
    earlier.run_id,
    earlier.kind = 'backfill'
    AND earlier.rules_version = this.rules_version
    AND coalesce(earlier.model_version, '') = coalesce(this.model_version, '') AS backfills_alike
FROM vte.run AS earlier
INNER JOIN vte.run AS this ON earlier.source_hash = this.source_hash AND earlier.scanned_at < this.started_at
WHERE this.run_id = :run_id AND earlier.status = 'running' AND earlier.kind <> 'preview';
