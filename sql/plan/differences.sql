-- The differences between the source and the warehouse, counted by cause.
SELECT
    count(*) FILTER (WHERE in_scope AND cause = 'new') AS new,
    count(*) FILTER (WHERE in_scope AND cause = 'changed') AS changed,
    count(*) FILTER (WHERE in_scope AND cause = 'stale') AS stale,
    count(*) FILTER (WHERE in_scope AND cause = 'withdrawn' AND NOT missing) AS retracted,
    count(*) FILTER (WHERE in_scope AND missing AND has_id) AS missing,
    count(*) FILTER (WHERE NOT in_scope AND missing AND has_id) AS missing_elsewhere
FROM changed;
