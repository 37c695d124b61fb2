-- Replaces the stored reports that differ from the incoming ones. A column that the file lacks keeps its stored value.
update vte_source.report as stored
set (:columns) = row(:incoming_columns)
from incoming
where stored.report_id = incoming.report_id and row(:stored_columns) is distinct from row(:incoming_columns);
