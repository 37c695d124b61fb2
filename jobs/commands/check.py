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
    from jobs.errors import SettingsError, exit_code
    from jobs.pipeline.readiness import Readiness
    from jobs.settings import sound_settings
    from vte_models.errors import VteError

    settings, wrong = sound_settings()
    faults: list[VteError] = [SettingsError(fault) for fault in wrong]
    for fault in faults:
        print(f"FAILED  settings   {fault}")
    readiness = Readiness(settings, rules_only)
    probes = [readiness.home, readiness.warehouse, readiness.source, readiness.rules, readiness.model, readiness.java]
    for probe in [*probes, readiness.spark] if spark else probes:
        # The wrong setting may be the one that names the warehouse, and the embedded one is no stand-in for it.
        if wrong and not settings.warehouse_url and probe in (readiness.warehouse, readiness.source):
            print(f"skipped {probe.__name__:<10} until the settings are mended")
            continue
        try:
            print(f"ok      {probe.__name__:<10} {probe()}", flush=True)
        except VteError as error:
            print(f"FAILED  {probe.__name__:<10} {error}", flush=True)
            faults.append(error)
    if faults:
        raise typer.Exit(exit_code(faults[0]))
    print("Ready for `vte run" + (" --rules-only`." if rules_only else "`."))
