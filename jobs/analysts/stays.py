"""Puts a site's own query behind the view `vte.stay`."""

from typing import Any

from psycopg2.extensions import PYDATE, PYDATETIME, PYDATETIMETZ
from sqlalchemy import Connection, Row
from sqlalchemy.exc import DBAPIError

from jobs.databases.connections import run_verbatim
from jobs.errors import SettingsError, database_cause, is_connection_lost
from jobs.source.query import SiteQuery, parse_query
from jobs.warehouse.database import execute, set_clock, take_write_lock
from jobs.warehouse.grants import renew_grants
from jobs.warehouse.migrate import migrations

TIMES = ("admitted_at", "discharged_at")
COLUMNS = ("stay_id", "patient_id", *TIMES)


def define_stays(connection: Connection, sql: str, zone: str) -> Row[Any]:
    """Returns counts of the stays. Every row is read once, and a failure leaves the view as it was."""
    query = parse_query(sql, "postgresql", "stay query")
    try:
        with connection.begin():
            take_write_lock(connection)
            columns = ", ".join(["stay_id", "patient_id", *_instants(connection, query)])
            stays = SiteQuery("", query.body.replace(":", "\\:")).select(columns)  # its colons are no parameters
            execute(connection, "analysts/define_stay", {"stays": stays}, zone=zone)
            set_clock(connection, zone)
            renew_grants(connection, migrations())
            return execute(connection, "analysts/count_stays").one()
    except DBAPIError as error:
        if is_connection_lost(error):
            raise
        raise SettingsError(
            f"The stay query failed: {database_cause(error)}. It runs in the warehouse, under the warehouse account. "
            "Name its tables with their schema, and run it by hand to see the full message."
        ) from None


def _instants(connection: Connection, query: SiteQuery) -> list[str]:
    """The SQL for each time. One without a zone is on the hospital's clock, not on that of whoever reads the view."""
    probe = run_verbatim(connection, f"{query.select('*')} LIMIT 0")
    types = {column[0]: column[1] for column in probe.cursor.description}
    if missing := [name for name in COLUMNS if name not in types]:
        raise SettingsError(
            f"The stay query lacks {', '.join(missing)}; it returns {', '.join(types)}. Name its columns with AS."
        )
    instants = []
    for name in TIMES:
        if types[name] in PYDATETIMETZ.values:
            instants.append(name)
        elif types[name] in PYDATE.values + PYDATETIME.values:
            instants.append(f"{name}::timestamp AT TIME ZONE :zone AS {name}")
        else:
            raise SettingsError(f"The stay query's {name} is neither a date nor a timestamp. Cast it to one.")
    return instants
