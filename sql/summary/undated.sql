-- How many reports would count, had they a date to put them in a range.
SELECT count(*) FROM vte.report_label
WHERE exam_time IS NULL AND report_status <> 'preliminary';
