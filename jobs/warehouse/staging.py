"""The tables in which a run keeps its plan and its unpublished scores. They go when the run ends."""

from sqlalchemy import Connection, text


def staging_tables(run_id: int, batch: int = 0) -> dict[str, str]:
    prefix = f"vte.staging_{run_id:d}"
    return {"plan": f"{prefix}_plan"} | {name: f"{prefix}_{batch:d}_{name}" for name in ("parts", "labels", "findings")}


def drop_staging(connection: Connection, run_id: int, batch: int | None = None) -> None:
    """Drops them in the order that a task locks them, in case one is still writing."""
    prefix = f"staging_{run_id:d}_" + (f"{batch:d}_" if batch else "")
    tables = connection.scalars(
        text(
            "SELECT oid::regclass::text FROM pg_class "
            "WHERE relnamespace = 'vte'::regnamespace AND relkind = 'r' AND starts_with(relname, :prefix) ORDER BY oid"
        ),
        {"prefix": prefix},
    )
    for table in tables.all():
        connection.execute(text(f"DROP TABLE IF EXISTS {table}"))
