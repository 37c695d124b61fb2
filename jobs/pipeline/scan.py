"""Streams the source's ids and fingerprints into a temporary table of the warehouse."""

import os
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection

from jobs.source import Source
from jobs.source.rows import RETRACTED, SCAN_FIELDS
from jobs.warehouse.database import execute

_BLOCK = 1 << 16


def scan_source(connection: Connection, source: Source) -> int:
    """Leaves the tables `scan` and `wanted` in this session, and returns how many rows the source has."""
    execute(connection, "plan/scan")
    cursor = connection.connection.cursor()
    read_end, write_end = os.pipe()

    def send() -> None:
        with os.fdopen(write_end, "wb", _BLOCK) as pipe:
            source.write_scan(pipe)

    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send)
        try:
            with os.fdopen(read_end, "rb", 0) as pipe:
                cursor.copy_expert(f"COPY scan ({', '.join(SCAN_FIELDS)}) FROM STDIN (FORMAT csv)", pipe, _BLOCK)
        except Exception:
            # A source that fails may leave half a row in the pipe, and is then the real cause.
            if (failure := sending.exception()) and not isinstance(failure, BrokenPipeError):
                raise failure from None
            raise
        sending.result()  # a scan that broke off must never pass for a complete one

    execute(connection, "plan/bad_ids", retracted=RETRACTED)
    execute(connection, "plan/wanted", retracted=RETRACTED)
    return int(cursor.rowcount)
