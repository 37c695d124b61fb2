"""`vte explain`: one report's evidence, and why each label was given."""

import sys
from pathlib import Path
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
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as an HTML page, which only you can read.")
    ] = None,
) -> None:
    """Show a report with its evidence marked, and why each label was given."""
    from jobs.explanation.content import Explanation
    from jobs.explanation.page import write_explanation
    from jobs.explanation.terminal import print_explanation
    from jobs.models import model_in_use
    from jobs.pages import check_page_name
    from jobs.settings import load_settings
    from vte_models import Labeller
    from vte_models.errors import VteError

    if html:
        check_page_name(html)
    settings = load_settings()
    report_id = published = standing = None
    if is_id or (is_id is None and report != "-" and len(report.split()) == 1):
        from jobs.warehouse.reviews import published_label, published_report

        if not (found := published_report(settings, report)):
            raise VteError(
                "No run has seen a report with that id, or the source no longer has it. "
                "Run `vte run` first, or add --text if this is a report's text. For a file: `vte explain - < FILE`."
            )
        report_id, exam_name, parts = found["report_id"], found["exam_name"], [found["text"], *found["addenda"]]
        published, standing = published_label(settings, report_id), found["standing"]
    else:
        parts = [sys.stdin.buffer.read().decode("utf-8-sig", errors="replace") if report == "-" else report]

    model = None if rules_only else model_in_use(settings)
    labeller = Labeller.load(model.folder, settings.vocabulary) if model else Labeller(settings.vocabulary)
    [labels] = labeller.label(parts[:1], [exam_name], [parts[1:]])
    explanation = Explanation([part or "" for part in parts], labels, published, standing)
    if html:
        versions = {"Rules": labeller.rules_version, "Model": labeller.model_version}
        write_explanation(html, explanation, {"Report": report_id, "Exam": exam_name} | versions)
        print(f"Wrote {html}. It holds the report's text, so keep it private.")
    else:
        print_explanation(explanation)
