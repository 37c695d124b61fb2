-- The nightly runs that a run is compared with: the latest that labelled something.
-- A night that took in the whole source, as the first does, is marked, since its volume is no guide.
SELECT
    labelled,
    pe_positive,
    dvt_positive,
    disagreements,
    unknown_headings,
    model_version IS NOT NULL AS with_model,
    planned * 2 > source_rows AS bulk_load
FROM vte.run
WHERE kind = 'nightly' AND status = 'succeeded' AND labelled > 0 AND run_id < :run_id
ORDER BY run_id DESC
LIMIT :nights;
