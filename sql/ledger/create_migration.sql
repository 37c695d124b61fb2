-- The record of migrations, which must exist before the first of them.
CREATE TABLE IF NOT EXISTS vte.migration (
    version integer PRIMARY KEY,
    name text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

COMMENT ON TABLE vte.migration IS 'The migrations applied to this schema. The highest version is that of the schema.';
COMMENT ON COLUMN vte.migration.version IS 'The version that the migration brought the schema to.';
COMMENT ON COLUMN vte.migration.name IS 'The name of its file.';
COMMENT ON COLUMN vte.migration.applied_at IS 'When it was applied.';
