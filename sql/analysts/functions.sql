-- The definitions that take parameters. Grain: one row a function that returns rows.
SELECT
    proname AS name,
    pg_get_function_arguments(oid) AS parameters,
    obj_description(oid, 'pg_proc') AS purpose
FROM pg_proc
WHERE pronamespace = 'vte'::regnamespace AND proretset
ORDER BY proname;
