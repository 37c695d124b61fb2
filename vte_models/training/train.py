"""From labelled reports to a model folder: split, choose the encoder, fit, and try the result against the rules."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vte_models.errors import VteError
from vte_models.evaluation.baselines import fit_baselines
from vte_models.labeller import Labeller
from vte_models.neural.card import Card, Combination, Data, Source
from vte_models.neural.devices import default_device
from vte_models.neural.folder import write_model
from vte_models.neural.network import Network
from vte_models.rows import KINDS, Row, patient_of, reports_of
from vte_models.training.candidate import Candidate
from vte_models.training.examples import has_label, taught_columns
from vte_models.training.fitting import Track, untracked
from vte_models.training.pretrained import choose_encoders
from vte_models.training.seen import record_seen
from vte_models.training.settings import TrainingSettings
from vte_models.training.splits import Splits, split_by_patient
from vte_models.training.starter import written_reports
from vte_models.training.trial import is_won, try_against_rules, validation_score

FEWEST_PATIENTS = 20


def train(
    folder: Path,
    rows: list[Row] | None,
    source: Source,
    settings: TrainingSettings,
    vocabulary: Path | None = None,
    track: Track = untracked,
    say: Callable[[str], None] = print,
) -> Card:
    """Writes a model into the existing `folder`. With no `rows` it is the starter, which may never overrule."""
    splits = _starter_splits(settings) if rows is None else _site_splits(rows, settings, vocabulary, say)
    names, unavailable = choose_encoders(settings.encoders, say)
    candidate, network, encoder_scores = _select(names, splits, settings, vocabulary, track, say)

    taught = taught_columns(splits.train + (written_reports() if settings.fictional_tokens else []))
    combination = Combination(confidence=settings.confidence, rule_score=settings.rule_score, taught=taught)
    prepared = candidate.prepare(splits.test)
    predictions = candidate.predict(network, splits.test)
    trials = {task: try_against_rules(task, splits.test, prepared, predictions, combination) for task in KINDS}
    if rows is not None:
        combination = replace(combination, overrule_pe=is_won(trials["pe"]), overrule_dvt=is_won(trials["dvt"]))
        fit_baselines(splits.train, vocabulary).save(folder)
        record_seen(folder, splits.train + splits.validation)

    counts = {name: len(split) for name, split in splits._asdict().items()}
    card = Card(
        trained_at=datetime.now(UTC).replace(microsecond=0),
        encoder=candidate.name,
        unavailable_encoders=unavailable,
        encoder_scores=encoder_scores,
        data=Data(source=source, fictional=candidate.fictional, augmented=candidate.augmented, **counts),
        trials={task: trial for task, trial in trials.items() if trial},
        rules_version=candidate.rules.rules_version,
        combination=combination,
        training=msgspec.to_builtins(settings),
        design=network.design,
    )
    return write_model(folder, network, candidate.cutter.tokenizer, card)


def _starter_splits(settings: TrainingSettings) -> Splits:
    """The written reports are few and teach the most, so little is held back."""
    validation = 0.1 if len(settings.encoders) > 1 else 0
    return split_by_patient(written_reports(), settings.seed, validation, test=0.1)


def _site_splits(
    rows: list[Row], settings: TrainingSettings, vocabulary: Path | None, say: Callable[[str], None]
) -> Splits:
    results = Labeller(vocabulary).label(*zip(*reports_of(rows), strict=True)) if rows else []
    readable = [row for row, labels in zip(rows, results, strict=True) if not labels.reject_reason]
    usable = [row for row in readable if has_label(row)]
    if len(usable) < len(rows):
        say(f"Left out: {len(rows) - len(readable):,} unreadable reports, {len(readable) - len(usable):,} unlabelled.")
    patients = len(set(map(patient_of, usable)))
    if patients < FEWEST_PATIENTS:
        raise VteError(
            f"Training needs labelled reports of at least {FEWEST_PATIENTS} patients, and there are {patients}. "
            "Label more (several hundred do far better), or run `vte train` alone for the starter model."
        )
    splits = split_by_patient(usable, settings.seed)
    if not taught_columns(splits.train):
        raise VteError("The training reports all have the same labels. Add reports with and without PE or DVT.")
    return splits


def _select(
    names: list[str],
    splits: Splits,
    settings: TrainingSettings,
    vocabulary: Path | None,
    track: Track,
    say: Callable[[str], None],
) -> tuple[Candidate, Network, dict[str, float]]:
    """Algorithm 2 of Deng 2023 (APMS): fit on each encoder, and keep the one that does best on the validation split."""
    scores: dict[str, float] = {}
    for name in names:
        say(f"Training on {name} ({settings.device or default_device()}).")
        candidate = Candidate(name, settings, vocabulary, track)
        network = candidate.fit(splits, settings)
        if len(names) == 1:
            return candidate, network, {}
        scores[name] = round(validation_score(splits.validation, candidate.predict(network, splits.validation)), 4)
        if max(scores, key=scores.__getitem__) == name:
            best = candidate, network
    return *best, scores
