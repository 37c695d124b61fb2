"""The one entry point: report texts in, labels out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import msgspec

from vte_models.batches import batched
from vte_models.decide import decide, rule_scores
from vte_models.decide.combine import combine
from vte_models.errors import VteError
from vte_models.labels import Labels
from vte_models.neural.card import read_card
from vte_models.neural.prediction import NOTHING_READ, Prediction
from vte_models.neural.units import UnitCutter, Units, load_cutter
from vte_models.processes import spread
from vte_models.rows import Report
from vte_models.rules import Analysis, RuleEngine
from vte_models.text import Rejected, read_document

if TYPE_CHECKING:
    from vte_models.neural.predictor import Predictor

Texts = Iterable[str | None]
Addenda = Iterable[Sequence[str]]
Result = TypeVar("Result")
Finish = Callable[[Analysis], Result]
Reject = Callable[[Labels], Result]

READ_TOGETHER = 256
CHUNK = 1024  # reports that go through the network together
WORTH_SPREADING = 12 * CHUNK  # fewer are done before other processes could start
WORTH_FEEDING_A_GPU = 4 * CHUNK


class Prepared(msgspec.Struct, array_like=True, gc=False):
    """A report after the text work and the rules. Its units spell out patient text."""

    labels: Labels
    rule_scores: tuple[float, float] = (0, 0)
    units: Units = msgspec.field(default_factory=Units)


class AnyPredictor(Protocol):
    def predict(self, reports: list[Units]) -> list[Prediction]: ...


class Labeller:
    """`Labeller()` labels by the rules alone, and `Labeller.load(folder)` adds a trained model."""

    model_version: str | None = None

    def __init__(self, vocabulary: Path | str | None = None, *, threads: int | None = None) -> None:
        """A long list is read on all cores, or on `threads` of them."""
        self._vocabulary, self._threads = vocabulary and Path(vocabulary).absolute(), threads
        self._engine = RuleEngine(vocabulary)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process builds its own, once, from the same files."""
        return _rebuilt, (type(self), self._arguments(), self._threads, self.rules_version, self.model_version)

    def _arguments(self) -> tuple[Any, ...]:
        return (self._vocabulary,)

    @staticmethod
    def load(
        folder: Path | str,
        vocabulary: Path | str | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
        reuse: bool = True,
        predictor: AnyPredictor | None = None,
    ) -> ModelLabeller:
        """Torch is loaded when a sentence first needs it, and never if a `predictor` runs the network elsewhere.

        `device` is a GPU where there is one. `threads` limits the cores used. With `reuse`, a sentence that recurs
        is encoded once.
        """
        return ModelLabeller(Path(folder), vocabulary, device, reuse, predictor, threads=threads)

    @property
    def rules_version(self) -> str:
        return self._engine.version

    def label(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Labels]:
        """One result for each text. A report that cannot be read has a `reject_reason`, and stops no other."""
        return self.read_all(_reports(texts, exam_names, addenda), decide, _as_it_is, Labels)

    def prepare_for(self, cutter: UnitCutter, reports: Iterable[Report]) -> list[Prepared]:
        """The rules' reading of each (text, exam name, addenda), with the units that `cutter` takes from it."""

        def prepare(analysis: Analysis) -> Prepared:
            return Prepared(decide(analysis), rule_scores(analysis), cutter.cut(analysis.document, analysis.exam_type))

        return self._read(list(reports), prepare, Prepared)

    def read_all(
        self, reports: list[Report], finish: Finish[Result], reject: Reject[Result], result: type[Result]
    ) -> list[Result]:
        """What `finish` makes of each report's analysis, or `reject` of a rejected report's labels."""
        read = partial(self._read, finish=finish, reject=reject)
        if len(reports) < WORTH_SPREADING:
            return read(reports)
        return list(spread(read, reports, result, CHUNK, self._threads))

    def _read(self, reports: list[Report], finish: Finish[Result], reject: Reject[Result]) -> list[Result]:
        """Reads reports a few hundred at a time, which is faster, and halves a group until a bad one stands alone."""
        if len(reports) <= READ_TOGETHER:
            try:
                documents = [read_document(text, addenda, self._engine.headings) for text, _, addenda in reports]
                return list(map(finish, self._engine.analyse_each(documents, [report[1] for report in reports])))
            except MemoryError:  # the machine's fault, which must not become the report's lasting rejection
                raise
            except Exception as error:
                if len(reports) == 1:
                    return [reject(_rejected(error))]
        half = len(reports) // 2
        return self._read(reports[:half], finish, reject) + self._read(reports[half:], finish, reject)


class ModelLabeller(Labeller):
    def __init__(
        self,
        folder: Path,
        vocabulary: Path | str | None,
        device: str | None,
        reuse: bool,
        predictor: AnyPredictor | None,
        *,
        threads: int | None,
    ) -> None:
        super().__init__(vocabulary, threads=threads)
        self.folder = folder.resolve()
        self.card = read_card(self.folder)
        self.model_version = self.card.version
        self.cutter = load_cutter(self.folder, self.card.design)
        self._device, self._reuse, self._remote = device, reuse, predictor

    def _arguments(self) -> tuple[Any, ...]:
        return self.folder, self._vocabulary, self._device, self._reuse, self._remote

    @cached_property
    def predictor(self) -> Predictor:
        from vte_models.neural.devices import share_cores

        share_cores()
        from vte_models.neural.folder import load_predictor

        return load_predictor(self.folder, self._device, self._threads, self._reuse)

    def label(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Labels]:
        reports = _reports(texts, exam_names, addenda)
        predictions: Iterable[list[Prediction]]
        if not self._remote and len(reports) > CHUNK and self.predictor.device.type != "cpu":
            # A GPU reads faster than many cores can prepare. Small tasks let it start sooner, and a core feeds it.
            cores = self._threads if len(reports) >= WORTH_FEEDING_A_GPU else 1
            prepared, to_read = tee(batched(spread(self._prepare, reports, Prepared, CHUNK // 8, cores, 1), CHUNK))
            predictions = self.predictor.predict_each([report.units for report in chunk] for chunk in to_read)
        else:
            prepared, to_read = tee(map(self._prepare, batched(reports, CHUNK)))
            predictions = map(self.predict, to_read)
        return [
            combine(report.labels, report.rule_scores, prediction, self.card.combination)
            for chunk_predictions, chunk in zip(predictions, prepared, strict=True)
            for report, prediction in zip(chunk, chunk_predictions, strict=True)
        ]

    def prepare(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Prepared]:
        """All the work that needs no torch."""
        return self._prepare(_reports(texts, exam_names, addenda))

    def _prepare(self, reports: list[Report]) -> list[Prepared]:
        return self.prepare_for(self.cutter, reports)

    def predict(self, prepared: Sequence[Prepared]) -> list[Prediction]:
        """The network's own reading, before it meets the rules'."""
        if not any(report.units.tokens for report in prepared):  # spares loading torch
            return [Prediction(NOTHING_READ)] * len(prepared)
        return (self._remote or self.predictor).predict([report.units for report in prepared])


def _reports(texts: Texts, exam_names: Texts | None, addenda: Addenda | None) -> list[Report]:
    if isinstance(texts, str | bytes) or isinstance(exam_names, str):
        raise VteError("Give a list with one item for each report. For a single report, write label([text]).")
    texts = _strings(texts)
    names = [None] * len(texts) if exam_names is None else _strings(exam_names)
    additions = [()] * len(texts) if addenda is None else [() if each is None else each for each in addenda]
    if any(isinstance(each, str) for each in additions):
        raise VteError("Give a list of addenda for each report, as in addenda=[[first, second], []].")
    if not len(texts) == len(names) == len(additions):
        raise VteError(f"There are {len(texts)} texts, so exam_names and addenda need as many items, or must be None.")
    return list(zip(texts, names, additions, strict=True))


def _strings(values: Texts) -> list[str | None]:
    """A data frame marks a missing value with NaN or NA."""
    return [value if isinstance(value, str | bytes) else None for value in values]


def _rejected(error: Exception) -> Labels:
    """Any other fault is not passed on: its message might quote the report, and one report must not stop the rest."""
    return Labels(reject_reason=error.reason if isinstance(error, Rejected) else "labeller_error")


def _as_it_is(labels: Labels) -> Labels:
    return labels


@lru_cache(maxsize=2)
def _rebuilt(kind: type[Labeller], arguments: tuple[Any, ...], threads: int | None, *versions: str | None) -> Labeller:
    labeller = kind(*arguments, threads=threads)
    if (labeller.rules_version, labeller.model_version) != versions:
        raise VteError("The model or the vocabulary changed on disk after it was loaded. Load the labeller again.")
    return labeller
