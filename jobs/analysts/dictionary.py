"""The data dictionary, written from the comments in the warehouse."""

import re
from itertools import groupby

from sqlalchemy import Connection

from jobs.warehouse.database import execute
from jobs.warehouse.grants import created_relations
from jobs.warehouse.migrate import migrations


def data_dictionary(connection: Connection) -> str:
    """As Markdown."""
    lines = ["# Data dictionary", "", "Schema `vte`, as `vte db dictionary` writes it from the column comments."]
    columns = execute(connection, "analysts/columns", names=created_relations(migrations()))
    for (relation, kind, purpose), rows in groupby(columns, key=lambda row: row[:3]):
        lines += ["", f"## {relation}", "", f"{kind}. {purpose}", "", "| column | type | meaning |"]
        lines.append("| --- | --- | --- |")
        lines += [f"| `{row.name}` | {row.type} | {_cell(row.meaning)} |" for row in rows]
    lines += ["", "## Functions", "", "| function | parameters | meaning |", "| --- | --- | --- |"]
    for name, parameters, purpose in execute(connection, "analysts/functions"):
        defaults = re.sub(r"::\w+", "", parameters)
        lines.append(f"| `{name}` | `{defaults}` | {_cell(purpose)} |")
    return "\n".join(lines)


def _cell(comment: str | None) -> str:
    return " ".join((comment or "").split()).replace("|", "\\|")
