-- The labels of these runs that were kept when their exam took another name, since the run that saw the new name was
-- not allowed to replace them. The labeller reads the name too, so they are stale for any run that is.
SELECT DISTINCT label.report_id
FROM vte.label_history AS earlier
INNER JOIN vte.machine_label AS label ON earlier.report_id = label.report_id AND earlier.run_id = label.run_id
WHERE
    earlier.change = 'metadata'
    AND earlier.run_id = any(:peer_runs)
    AND earlier.exam_name IS DISTINCT FROM label.exam_name
