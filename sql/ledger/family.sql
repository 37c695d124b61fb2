-- The report that an id belongs to: itself, or the parent of an addendum.
SELECT coalesce(merged_into, report_id) FROM vte.report_state
WHERE report_id = :report_id;
