-- The time now, and when a run last brought the labels up to date.
SELECT
    now() AS made_at,
    max(finished_at) AS succeeded_at
FROM vte.run
WHERE status = 'succeeded' AND kind <> 'preview';
