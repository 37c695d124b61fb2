"""`vte explain`: one report's evidence, and why each label was given."""

import sys
from typing import Annotated

import typer


def explain(
    report: Annotated[
        str, typer.Argument(help="A report's id in the warehouse, its text in quotes, or - for text on standard input.")
    ],
    is_id: Annotated[
        bool | None, typer.Option("--id/--text", help="Which it is. By default, anything with a space in it is text.")
    ] = None,
    exam_name: Annotated[str | None, typer.Option(help="The exam's name, to go with a text.")] = None,
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Leave out the model, if there is one.")] = False,
) -> None:
    """Show a report with its evidence marked, and why each label was given."""
    from jobs.explanation import print_explanation
    from jobs.models import model_in_use
    from jobs.settings import load_settings
    from vte_models import Labeller
    from vte_models.errors import VteError

    settings = load_settings()
    published = None
    if is_id or (is_id is None and report != "-" and len(report.split()) == 1):
        from jobs.warehouse.reviews import published_label, published_report

        if not (found := published_report(settings, report)):
            raise VteError(
                "No run has seen a report with that id, or the source no longer has it. "
                "Run `vte run` first, or add --text if this is a report's text. For a file: `vte explain - < FILE`."
            )
        parts, exam_name = [found["text"], *found["addenda"]], found["exam_name"]
        published = published_label(settings, found["report_id"])
    else:
        parts = [sys.stdin.read() if report == "-" else report]

    model = None if rules_only else model_in_use(settings)
    labeller = Labeller.load(model.folder, settings.vocabulary) if model else Labeller(settings.vocabulary)
    [labels] = labeller.label(parts[:1], [exam_name], [parts[1:]])
    print_explanation([part or "" for part in parts], labels, published)
