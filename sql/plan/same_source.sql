-- Whether the reports in the warehouse all came from this source, so that one missing from it has been deleted.
SELECT coalesce((
    SELECT run.source_confirmed AND run.source_hash = :source_hash
    FROM vte.run
    WHERE run.kind <> 'preview' AND run.scanned_at IS NOT NULL
    ORDER BY run.scanned_at DESC
    LIMIT 1
), TRUE) AS same_source;
