-- The roles that read the labels, kept so that each upgrade can grant them what it adds.

CREATE TABLE vte.analyst_role (name text PRIMARY KEY);

COMMENT ON TABLE vte.analyst_role IS 'The read-only roles set up with vte db analysts.';
COMMENT ON COLUMN vte.analyst_role.name IS 'The name of the role.';
