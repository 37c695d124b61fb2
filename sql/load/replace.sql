-- Replaces the stored reports that differ from the incoming ones. A column that the file lacks keeps its stored value.
UPDATE vte_source.report AS stored
SET (report_id, :columns) = (stored.report_id, :incoming_columns)
FROM incoming
WHERE stored.report_id = incoming.report_id AND ((:stored_columns) IS DISTINCT FROM (:incoming_columns));
