-- Whether this account has the rights that a run needs.
SELECT
    current_setting('transaction_read_only') = 'off'
    AND has_database_privilege(current_database(), 'TEMP')
    AND coalesce(
        has_schema_privilege(to_regnamespace('vte'), 'CREATE'), has_database_privilege(current_database(), 'CREATE')
    ) AS may_write;
