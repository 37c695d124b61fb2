"""A read-only role that sees the labels and the definitions, but no report text."""

from collections.abc import Sequence

from sqlalchemy import Connection, text
from sqlalchemy.exc import ProgrammingError

from jobs.databases.connections import run_verbatim
from jobs.errors import InputError, SettingsError, database_cause
from jobs.warehouse.database import execute, take_write_lock
from jobs.warehouse.grants import renew_grants
from jobs.warehouse.migrate import migrations

LONGEST_NAME = 63  # bytes; PostgreSQL cuts a longer name without a word


def set_up_role(connection: Connection, role: str, members: Sequence[str] = ()) -> None:
    """All or nothing. Only making the role and adding members take more than owning the schema."""
    if not 0 < len(role.encode()) <= LONGEST_NAME or role.startswith("pg_") or role in ("public", "none"):
        raise InputError(f"PostgreSQL allows no role named {role!r}. Choose another, of up to {LONGEST_NAME} letters.")
    with connection.begin():
        take_write_lock(connection)
        _create_and_join(connection, role, members)
        if excess := execute(connection, "analysts/excess_rights", role=role).scalars().all():
            raise SettingsError(
                f"Role {role} can already read report text or change labels, in {', '.join(excess[:3])}. "
                "Revoke that right from it and from PUBLIC, or name a new role with --role."
            )
        connection.execute(text("INSERT INTO vte.analyst_role VALUES (:role) ON CONFLICT DO NOTHING"), {"role": role})
        renew_grants(connection, migrations())
        # A GRANT by someone who does not own the schema only warns.
        if not connection.scalar(text("SELECT has_schema_privilege(:role, 'vte', 'USAGE')"), {"role": role}):
            raise SettingsError(
                "The warehouse account does not own schema vte. Ask your database administrator to run this, "
                f"then repeat the command:\n  GRANT USAGE ON SCHEMA vte TO {_quoted(role)};"
            )


def _create_and_join(connection: Connection, role: str, members: Sequence[str]) -> None:
    known = set(connection.scalars(text("SELECT rolname FROM pg_roles")))
    if unknown := [member for member in members if member not in known]:
        raise InputError(f"The warehouse has no account named {unknown[0]}. Create it first, or check the spelling.")
    statements = [] if role in known else [f"CREATE ROLE {_quoted(role)} NOLOGIN;"]
    is_member = text("SELECT pg_has_role(:member, :role, 'MEMBER')")
    for member in members:
        if role not in known or not connection.scalar(is_member, {"member": member, "role": role}):
            statements.append(f"GRANT {_quoted(role)} TO {_quoted(member)};")
    try:
        for statement in statements:
            run_verbatim(connection, statement)
    except ProgrammingError as error:
        raise SettingsError(
            f"The warehouse account cannot set up the role: {database_cause(error)}. "
            "Ask your database administrator to run this, then repeat the command:\n  " + "\n  ".join(statements)
        ) from None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
