"""The starter's targets on labelled files: the network's own F1, what its net holds, and what review catches.

    python -m benchmarks.network_quality MODEL_FOLDER FILE...

It prints counts only, so it can score a test set without showing its texts.
"""

import sys
from pathlib import Path

from jobs.files import read_labelled
from vte_models import Labeller, Labels
from vte_models.evaluation.metrics import Confusion
from vte_models.rows import KINDS, Row, presence
from vte_models.text import Net, read_document

Scored = list[tuple[Row, Labels]]


def network_alone(scored: Scored, task: str) -> str:
    known = [(presence(row, task), labels) for row, labels in scored if presence(row, task) is not None]
    said = [getattr(labels, f"{task}_probability") >= 0.5 for _, labels in known]
    table = Confusion.of([bool(present) for present, _ in known], said)
    f1 = f"{table.f1.value:.3f} ({table.f1.low:.2f} to {table.f1.high:.2f})" if table.f1 else "-"
    return f"{task.upper()}: F1 {f1}; found {table.tp}, missed {table.fn}, false {table.fp}"


def net_coverage(scored: Scored, net: Net) -> str:
    """The files mark no evidence, so the rules' findings stand in for it where the rules found the clot."""
    held = located = unlocated = 0
    for row, labels in scored:
        spans = [sentence.span() for sentence in read_document(row["text"]).sentences(net)]
        for task in (task for task in KINDS if presence(row, task)):
            evidence = [f for f in labels.findings if f.kind == task and f.assertion in ("present", "possible")]
            located, unlocated = located + bool(evidence), unlocated + (not evidence)
            held += any(start < f.end and f.start < end for f in evidence for start, end in spans)
    return f"Net: holds the evidence of {held} of {located} positives ({unlocated} more have none that the rules saw)"


def review(scored: Scored) -> str:
    flagged = [labels for _, labels in scored if labels.needs_review]
    by_model = sum(labels.review_reason == "model_disagrees" for labels in flagged)
    wrong = [
        labels.needs_review
        for row, labels in scored
        for column in ("pe_status", "dvt_status")
        if row.get(column) not in (None, getattr(labels, column))
    ]
    return (
        f"Review: flags {len(flagged)} reports ({len(flagged) / len(scored):.1%}; {by_model} by the network alone), "
        f"and {sum(map(bool, wrong))} of {len(wrong)} wrong statuses"
    )


def main(folder: str, *files: str) -> None:
    labeller = Labeller.load(folder)
    net, sets = Net(labeller.card.design.stems), {}
    for file in files:
        rows = read_labelled(file)
        results = labeller.label([row["text"] for row in rows], [row.get("exam_name") for row in rows])
        sets[Path(file).name] = [pair for pair in zip(rows, results, strict=True) if not pair[1].reject_reason]
    if len(sets) > 1:
        sets["all"] = [pair for scored in sets.values() for pair in scored]
    for name, scored in sets.items():
        lines = [*(network_alone(scored, task) for task in KINDS), net_coverage(scored, net), review(scored)]
        print(f"{name}: {len(scored)} reports", *lines, sep="\n  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
