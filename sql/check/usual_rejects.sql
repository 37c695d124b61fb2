-- The share of the warehouse's reports that are rejected. A handful of reports sets no precedent.
SELECT count(*) FILTER (WHERE state = 'rejected') / greatest(count(*), 100)::float AS share
FROM vte.report_state
WHERE state <> 'withdrawn';
