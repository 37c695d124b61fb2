"""Follows a page's blocks as a reader would, in the working folder and on the warehouse that the settings name."""

import doctest
import io
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs.databases.connections import connect, warehouse_url
from jobs.settings import load_settings
from tests.docs.blocks import commands
from tests.docs.hospital import fill_in

EXAMPLE_URL = re.compile(r"postgresql://\S+@warehouse\.example\.org/research")


@dataclass
class Reader:
    url: str  # stands in for the manual's example
    vte: Any
    monkeypatch: Any

    def follow(self, block):
        text = EXAMPLE_URL.sub(self.url, block.text).replace("/opt/vte", shlex.quote(sys.prefix))
        assert "example.org" not in text, f"{block.place} names a host that the tests do not have"
        if block.file:
            block.file.parent.mkdir(exist_ok=True)
            block.file.write_text(text)
            load_settings()
        else:
            {"sh": self.shell, "sql": self.sql, "python": self.python, "pycon": self.pycon}[block.language](text)

    def shell(self, text):
        """`vte` runs in this process, to share one Spark session. Anything else goes to bash."""
        for command in commands(text):
            match shlex.split(command, comments=True):
                case ["export", assignment]:
                    self.monkeypatch.setenv(*assignment.split("=", 1))
                    continue
                case ["vte", "review", "import", workbook, *options]:
                    fill_in(Path(workbook))
                    ran = self.vte("review", "import", workbook, *options)
                case ["vte", *arguments, "<", file]:
                    self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(file).read_bytes())))
                    ran = self.vte(*arguments)
                case ["vte", *arguments] if arguments[:2] != ["db", "psql"]:  # which would replace this process
                    ran = self.vte(*arguments)
                case _:
                    ran = subprocess.run(["bash", "-c", command], input="", capture_output=True, text=True)
            assert ran.returncode == 0, f"{command}\n{ran.stdout}{ran.stderr}"

    def sql(self, text):
        with connect(warehouse_url(load_settings())) as connection, connection.begin():
            result = connection.exec_driver_sql(text, execution_options={"no_parameters": True})
            assert result.rowcount, "it finds or changes no row"
            if result.returns_rows:
                assert all(any(column) for column in zip(*result, strict=True)), "a column shows nothing"

    def python(self, text):
        exec(text, {})

    def pycon(self, text):
        failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", None, 0))
        assert attempted and not failed
