-- The runs that may have read the source later than this one did: those whose scan ended after it began.
SELECT later.run_id
FROM vte.run AS later
INNER JOIN vte.run AS this ON later.scanned_at >= this.started_at AND later.run_id <> this.run_id
WHERE this.run_id = :run_id;
