"""Draws patients, exams and house styles, and yields each finished report with its labels."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count as count_from
from random import Random
from typing import Any, NamedTuple

from vte_models.errors import VteError
from vte_models.fictional import exams
from vte_models.fictional.draft import Draft
from vte_models.fictional.grammar import Grammar
from vte_models.fictional.layout import Style, house_styles, lay_out
from vte_models.fictional.truth import dvt_detail, pe_detail, report_labels


class Mix(NamedTuple):
    weights: dict[Callable[[Draft, float], None], float]
    filler: float = 1.0


MIXES = {
    "hospital": Mix(
        {exams.ctpa: 34, exams.leg_duplex: 30, exams.arm_duplex: 6, exams.vq: 4, exams.other_ct: 8, exams.unrelated: 18}
    ),
    "vte": Mix({exams.ctpa: 51, exams.leg_duplex: 37, exams.arm_duplex: 8, exams.vq: 4}),
    "ctpa": Mix({exams.ctpa: 1}),
    "unrelated": Mix({exams.unrelated: 1}),
    "training": Mix(
        {
            exams.ctpa: 25,
            exams.leg_duplex: 17,
            exams.arm_duplex: 7,
            exams.vq: 4,
            exams.other_ct: 12,
            exams.unrelated: 13,
            exams.caption: 22,
        },
        filler=0.25,
    ),
}

_USUAL_PREVALENCE = 0.12
_FIRST_DAY = datetime(2023, 1, 1, tzinfo=UTC)
_CAPTION_STYLE = Style(weight=0, headings={"findings": ""})
_grammar = cache(Grammar)


def generate(
    count: int, seed: int = 0, mix: str = "hospital", prevalence: float | None = None, evidence: bool = False
) -> Iterator[dict[str, Any]]:
    """`count` reports, the same ones for the same arguments. Ids differ between seeds.

    `prevalence` is the share of VTE exams that find what they look for. With `evidence`, each report also lists the
    sentences that assert PE or DVT: their offsets, and the labels of each sentence read alone.
    """
    if mix not in MIXES:
        raise VteError(f"There is no mix named {mix!r}. Choose from {', '.join(MIXES)}.")
    prevalence = _USUAL_PREVALENCE if prevalence is None else prevalence
    if not 0 <= prevalence <= 1:
        raise VteError("Prevalence is a share: give a number from 0 to 1.")
    random = Random(seed)
    return (
        {"report_id": f"F{seed}-{number:07d}"} | visit | _report(random, MIXES[mix], prevalence, evidence)
        for number, visit in zip(range(1, count + 1), _visits(random, seed), strict=False)
    )


def _visits(random: Random, seed: int) -> Iterator[dict[str, Any]]:
    """Exams a few days apart within a stay, and stays months apart within a patient."""
    for patient in count_from(1):
        patient_id = f"P{seed}-{patient:07d}"
        time = _FIRST_DAY + timedelta(minutes=random.randrange(540 * 24 * 60))
        for stay in range(1, random.choice((1, 1, 1, 2, 3)) + 1):
            for _ in range(random.choice((1, 1, 2, 3))):
                yield {"patient_id": patient_id, "encounter_id": f"{patient_id}-{stay}", "exam_time": time}
                time += timedelta(minutes=random.randrange(60, 4 * 24 * 60))
            time += timedelta(days=random.randrange(10, 90))


def _report(random: Random, mix: Mix, prevalence: float, evidence: bool) -> dict[str, Any]:
    write = random.choices(tuple(mix.weights), tuple(mix.weights.values()))[0]
    styles = tuple(house_styles().values())
    style = _CAPTION_STYLE if write is exams.caption else random.choices(styles, [each.weight for each in styles])[0]
    voice = style.voice | {"headed"} if style.headings.get("history") else style.voice
    draft = Draft(_grammar(), random, voice, mix.filler, has_impression=random.random() < style.impression)
    write(draft, prevalence)
    order = {section: position for position, section in enumerate(style.headings)}
    draft.lines = sorted((line for line in draft.lines if line.section in order), key=lambda line: order[line.section])
    text, starts = lay_out(draft.lines, style)
    report = {"exam_name": draft.exam_name, "text": text} | report_labels(draft)
    if write is exams.caption:
        # A legend names its modality too loosely for an exam type to be certain.
        del report["exam_type"]
    if evidence:
        report["evidence"] = [
            {"start": start, "end": start + len(line.text), "kind": line.kind}
            | (pe_detail([line]) if line.kind == "pe" else dvt_detail([line]))
            for line, start in zip(draft.lines, starts, strict=True)
            if line.kind in ("pe", "dvt")
        ]
    return report
