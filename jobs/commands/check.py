"""`vte check`: finds what would stop a run, before a night is lost."""

from typing import Annotated

import typer


def check(
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Do not ask for a model.")] = False,
    spark: Annotated[bool, typer.Option(help="Start Spark and label a made-up report on a worker.")] = True,
) -> None:
    """Try the settings, warehouse, source query, rules, model, Java and Spark, and name what is wrong.

    It changes nothing in the warehouse or the source, and prints no patient data.
    """
    from jobs.errors import exit_code
    from jobs.pipeline.readiness import Readiness
    from jobs.settings import load_settings
    from vte_models.errors import VteError

    readiness = Readiness(load_settings(), rules_only)
    probes = [readiness.home, readiness.warehouse, readiness.source, readiness.rules, readiness.model, readiness.java]
    faults: list[VteError] = []
    for probe in [*probes, readiness.spark] if spark else probes:
        try:
            print(f"ok      {probe.__name__:<10} {probe()}", flush=True)
        except VteError as error:
            print(f"FAILED  {probe.__name__:<10} {error}", flush=True)
            faults.append(error)
    if faults:
        raise typer.Exit(exit_code(faults[0]))
    print("Ready for `vte run" + (" --rules-only`." if rules_only else "`."))
