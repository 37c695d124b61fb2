-- One report's current label, as analysts see it.
SELECT * FROM vte.report_label -- noqa: AM04
WHERE report_id = :report_id;
