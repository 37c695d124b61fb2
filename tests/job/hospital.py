"""A source table and the commands that label it, as the tests of the job use them."""

import json
import time

from sqlalchemy import text

PE = "FINDINGS: Acute embolus in the right lower lobar pulmonary artery.\nIMPRESSION: Acute pulmonary embolism."
NO_PE = "FINDINGS: The lungs are clear.\nIMPRESSION: No pulmonary embolism."
DVT = "FINDINGS: Occlusive thrombus in the left popliteal vein.\nIMPRESSION: Acute deep vein thrombosis."
CORRECTION = "ADDENDUM: On review there is an acute pulmonary embolus in the left lower lobar artery."

SOURCE_TABLE = """
    CREATE TABLE IF NOT EXISTS public.report (
        report_id text, patient_id text DEFAULT 'p1', encounter_id text, exam_time timestamp DEFAULT '2024-03-01 12:00',
        exam_name text, status text, addendum_to text, text text
    )
"""


class Site:
    def __init__(self, connection, vte, query):
        self.connection, self.vte, self.query = connection, vte, query
        self.sql(SOURCE_TABLE)

    def sql(self, statement, **values):
        result = self.connection.execute(text(statement), values)
        return result.all() if result.returns_rows else None

    def value(self, statement, **values):
        return self.sql(statement, **values)[0][0]

    def add(self, report_id, text=NO_PE, **columns):
        columns |= {"report_id": report_id, "text": text}
        self.sql(f"INSERT INTO report ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", **columns)

    def add_many(self, count, text=NO_PE, prefix="r"):
        """r1 is the oldest. Each patient has two reports."""
        self.sql(
            "INSERT INTO report (report_id, patient_id, exam_time, text) "
            "SELECT :prefix || n, 'p' || (n + 1) / 2, date '2024-01-01' + n - 1, :text "
            "FROM generate_series(1, :count) n",
            prefix=prefix,
            text=text,
            count=count,
        )

    def edit(self, report_id, **columns):
        assignments = ", ".join(f"{column} = :{column}" for column in columns)
        self.sql(f"UPDATE report SET {assignments} WHERE report_id = :id", id=report_id, **columns)

    def delete(self, *report_ids):
        self.sql("DELETE FROM report WHERE report_id = ANY(:ids)", ids=list(report_ids))

    def succeed(self, *arguments, **variables):
        result = self.vte(*arguments, **variables)
        assert result.returncode == 0, result.stderr
        return result

    def run(self, *options, command="run", **variables):
        """Returns the run's row of the ledger."""
        self.succeed(command, "--rules-only", *options, **variables)
        return self.last_run()

    def backfill(self, *options, **variables):
        return self.run(*options, command="backfill", **variables)

    def plan(self, *options, **variables):
        return json.loads(self.succeed("stage", "plan", "--rules-only", *options, **variables).stdout)["run_id"]

    def stages(self, run_id, *stages, **variables):
        for stage in stages:
            self.succeed("stage", stage, run_id, **variables)

    def last_run(self):
        return self.sql("SELECT * FROM vte.run ORDER BY run_id DESC LIMIT 1")[0]

    def labels(self, column="pe_status"):
        return dict(self.sql(f"SELECT report_id, {column} FROM vte.report_label"))

    def states(self):
        return dict(self.sql("SELECT report_id, concat_ws(' ', state, reason, merged_into) FROM vte.report_state"))

    def history(self):
        return self.sql("SELECT report_id, change, pe_status FROM vte.label_history ORDER BY replaced_by, report_id")

    def failed_checks(self):
        latest = "(SELECT max(run_id) FROM vte.run)"
        return {
            name for (name,) in self.sql(f"SELECT name FROM vte.quality_check WHERE run_id = {latest} AND NOT passed")
        }

    def contents(self):
        """Everything published, but for which run did it."""
        queries = {
            "labels": "SELECT to_jsonb(t) - 'run_id' FROM vte.machine_label t ORDER BY report_id",
            "findings": "SELECT to_jsonb(t) FROM vte.finding t ORDER BY report_id, number",
            "states": "SELECT to_jsonb(t) - 'run_id' - 'scored_by' FROM vte.report_state t "
            "WHERE state <> 'withdrawn' ORDER BY report_id",
        }
        return {name: [row for (row,) in self.sql(query)] for name, query in queries.items()}

    def leftovers(self):
        """Staging tables, open runs and locks. A session takes a moment to end after its client has gone."""
        query = (
            "SELECT tablename FROM pg_tables WHERE tablename LIKE 'staging%' "
            "UNION ALL SELECT 'run ' || run_id FROM vte.run WHERE status = 'running' "
            "UNION ALL SELECT 'lock ' || objid FROM pg_locks JOIN pg_database d ON d.oid = database "
            "WHERE locktype = 'advisory' AND datname = current_database()"
        )
        wait_until(lambda: not self.sql(query), seconds=5)
        return self.sql(query)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met
