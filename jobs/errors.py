"""The kinds of failure, their exit codes, and how to describe one without quoting patient data."""

import traceback

from vte_models.errors import VteError


class InputError(VteError):
    """A file or an argument cannot be used as it is."""


class SettingsError(VteError):
    """A setting is wrong, or something a run needs (Java, a model, a source query that works) is missing."""


class UnavailableError(VteError):
    """A database or Spark could not be reached or went away. The same command may work later."""


class SparkUnavailableError(UnavailableError):
    """A process has one Spark session, which has already retried its tasks, so only a new command can try again."""


class QualityError(VteError):
    """A quality check failed, so the batch was not published."""


class ConfirmationError(VteError):
    """The run would do something drastic, and waits for an operator's word."""


UNEXPECTED = 1
BAD_INPUT = 3  # InputError and any other VteError; 2 is taken by a wrong command line
EXIT_CODES = {SettingsError: 4, UnavailableError: 5, QualityError: 6, ConfirmationError: 7}

# Faults in a login or in a statement's own words. Other messages may quote a row.
_QUOTABLE_SQLSTATES = ("08", "0A", "25", "28", "3D", "3F", "40", "42", "53", "55", "57")
_QUOTABLE_MYSQL_ERRORS = {1044, 1045, 1049, 1054, 1060, 1064, 1142, 1143, 1146, 1305, 2002, 2003, 2006, 2013}


def exit_code(error: VteError) -> int:
    return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), BAD_INPUT)


def database_cause(error: BaseException) -> str:
    """What a database said went wrong (through SQLAlchemy or a driver), as far as that cannot hold row values."""
    error = getattr(error, "orig", None) or error
    driver, kind = type(error).__module__.partition(".")[0], type(error).__name__
    if driver == "psycopg2":
        sqlstate = getattr(error, "pgcode", None)
        if sqlstate is None and is_connection_lost(error) or (sqlstate or "").startswith(_QUOTABLE_SQLSTATES):
            return str(error).strip().partition("\n")[0]
        return f"{kind} (SQLSTATE {sqlstate})" if sqlstate else kind
    if driver in ("pymysql", "MySQLdb") and error.args and isinstance(error.args[0], int):
        return str(error.args[-1]) if error.args[0] in _QUOTABLE_MYSQL_ERRORS else f"{kind} (error {error.args[0]})"
    return kind


def is_connection_lost(error: BaseException) -> bool:
    """Whether PostgreSQL or the way to it failed, rather than the statement."""
    error = getattr(error, "orig", None) or error
    kinds = [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "psycopg2"]
    # A server that dies in mid-statement sends no SQLSTATE, and the driver then raises its plainest error.
    cut_off = kinds[:1] == ["DatabaseError"] and getattr(error, "pgcode", None) is None
    return cut_off or "OperationalError" in kinds or "InterfaceError" in kinds


def safe_traceback(error: BaseException) -> str:
    """Where an exception and its causes arose. Their messages are left out, since any of them may quote a report."""
    blocks: list[str] = []
    link: BaseException | None = error
    while link is not None and len(blocks) < 5:
        kind = f"{type(link).__module__}.{type(link).__qualname__}".removeprefix("builtins.")
        if isinstance(link, OSError) and link.errno and link.strerror:
            kind += f": {link.strerror}"
        elif isinstance(link, ModuleNotFoundError):
            kind += f": {link.name}"
        blocks.append("".join(traceback.format_tb(link.__traceback__)) + kind)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return "\n\nwhich led to:\n".join(reversed(blocks))
