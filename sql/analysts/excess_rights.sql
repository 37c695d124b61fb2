-- The tables on which a role has more than an analyst may: it reads report text there, or changes labels.
SELECT relation.oid::regclass::text AS name
FROM pg_class AS relation
INNER JOIN pg_namespace AS home ON relation.relnamespace = home.oid
WHERE
    relation.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND CASE
        WHEN home.nspname = 'vte' THEN has_table_privilege(:role, relation.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')
        WHEN home.nspname = 'vte_source' OR relation.relname IN ('note', 'note_nlp')
            THEN has_any_column_privilege(:role, relation.oid, 'SELECT')
    END
ORDER BY name;
