"""Migrations, source queries and the statements of the job, installed as `vte_sql`."""
