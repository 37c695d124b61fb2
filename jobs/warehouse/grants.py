"""Lets the analysts' roles read what the migrations create, and nothing else that may stand in schema `vte`."""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, text

from jobs.databases.connections import run_verbatim


def created_relations(migrations: Iterable[tuple[str, str]]) -> list[str]:
    """Named in the migrations, so never a staging table or one of the site's own, which could hold report text."""
    pattern = re.compile(r"CREATE (?:OR REPLACE )?(?:TABLE|VIEW) vte\.(\w+)")
    return sorted({"migration", *(name for _, sql in migrations for name in pattern.findall(sql))})


def renew_grants(connection: Connection, migrations: Iterable[tuple[str, str]]) -> None:
    present = set(connection.scalars(text("SELECT relname FROM pg_class WHERE relnamespace = 'vte'::regnamespace")))
    if "analyst_role" not in present:
        return
    relations = ", ".join(f"vte.{name}" for name in created_relations(migrations) if name in present)
    roles = text("SELECT quote_ident(rolname) FROM pg_roles JOIN vte.analyst_role ON name = rolname")
    for role in connection.scalars(roles).all():
        grants = f"GRANT USAGE ON SCHEMA vte TO {role}; GRANT SELECT ON {relations} TO {role}"
        run_verbatim(connection, grants)
