-- Reports a second in the latest run with this model that was large enough for its start-up not to matter.
SELECT scored / date_part('epoch', finished_at - scanned_at) AS rate
FROM vte.run
WHERE model_version = :model_version AND status = 'succeeded' AND scored >= 2000
ORDER BY run_id DESC
LIMIT 1;
