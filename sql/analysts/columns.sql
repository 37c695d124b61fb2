-- The data dictionary. Grain: one row a column of the named tables and views, views first.
SELECT
    relation.relname AS relation,
    CASE relation.relkind WHEN 'v' THEN 'View' ELSE 'Table' END AS kind,
    obj_description(relation.oid, 'pg_class') AS purpose,
    field.attname AS name,
    format_type(coalesce(nullif(declared.typbasetype, 0), declared.oid), NULL) AS type,
    col_description(relation.oid, field.attnum) AS meaning
FROM pg_class AS relation
INNER JOIN pg_attribute AS field ON relation.oid = field.attrelid AND field.attnum > 0 AND NOT field.attisdropped
INNER JOIN pg_type AS declared ON field.atttypid = declared.oid
WHERE relation.relnamespace = 'vte'::regnamespace AND relation.relname = any(:names)
ORDER BY relation.relkind DESC, relation.relname ASC, field.attnum ASC;
