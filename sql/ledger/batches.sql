-- The batches of a run, in order.
SELECT
    run_id,
    batch,
    stage,
    first_place,
    last_place,
    planned,
    to_score
FROM vte.run_batch
WHERE run_id = :run_id
ORDER BY batch;
