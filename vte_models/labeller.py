"""The one entry point: report texts in, labels out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import msgspec

from vte_models.batches import batched
from vte_models.decide import decide, rule_scores
from vte_models.decide.combine import combine
from vte_models.errors import VteError
from vte_models.labels import Labels
from vte_models.neural.card import read_card
from vte_models.neural.prediction import Prediction
from vte_models.neural.units import UnitCutter, Units, load_cutter
from vte_models.rules import Analysis, RuleEngine
from vte_models.text import Rejected, read_document

if TYPE_CHECKING:
    from vte_models.neural.predictor import Predictor

Texts = Iterable[str | None]
Addenda = Iterable[Sequence[str]]
Report = tuple[str | None, str | None, Sequence[str]]
Result = TypeVar("Result")

READ_TOGETHER = 256
CHUNK = 1024  # reports that go through the network together
WORTH_SPREADING = 4 * CHUNK  # fewer are done before other processes could start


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

    def __init__(self, vocabulary: Path | str | None = None) -> None:
        self._vocabulary = vocabulary
        self._engine = RuleEngine(vocabulary)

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
        """Torch and the weights are loaded at first use, and never if a `predictor` runs the network elsewhere.

        `device` is a GPU where there is one. `threads` limits the cores used. With `reuse`, a sentence that recurs
        is encoded once.
        """
        return ModelLabeller(Path(folder), vocabulary, device, threads, reuse, predictor)

    @property
    def rules_version(self) -> str:
        return self._engine.version

    def label(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Labels]:
        """One result for each text. A report that cannot be read has a `reject_reason`, and stops no other."""
        return self.read(_reports(texts, exam_names, addenda), decide, lambda rejected: rejected)

    def prepare_for(self, cutter: UnitCutter, reports: Iterable[Report]) -> list[Prepared]:
        """The rules' reading of each (text, exam name, addenda), with the units that `cutter` takes from it."""

        def prepare(analysis: Analysis) -> Prepared:
            return Prepared(decide(analysis), rule_scores(analysis), cutter.cut(analysis.document, analysis.exam_type))

        return self.read(list(reports), prepare, Prepared)

    def read(
        self, reports: list[Report], finish: Callable[[Analysis], Result], reject: Callable[[Labels], Result]
    ) -> list[Result]:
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
        return self.read(reports[:half], finish, reject) + self.read(reports[half:], finish, reject)


class ModelLabeller(Labeller):
    def __init__(
        self,
        folder: Path,
        vocabulary: Path | str | None,
        device: str | None,
        threads: int | None,
        reuse: bool,
        predictor: AnyPredictor | None,
    ) -> None:
        super().__init__(vocabulary)
        self.folder = folder.resolve()
        self.card = read_card(self.folder)
        self.model_version = self.card.version
        self.cutter = load_cutter(self.folder, self.card.design)
        self._device, self._threads, self._reuse, self._remote = device, threads, reuse, predictor

    @cached_property
    def predictor(self) -> Predictor:
        from vte_models.neural.folder import load_predictor

        return load_predictor(self.folder, self._device, self._threads, self._reuse)

    def label(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Labels]:
        reports = _reports(texts, exam_names, addenda)
        if not self._remote and len(reports) >= WORTH_SPREADING and self.predictor.device.type != "cpu":
            prepared, to_read = tee(batched(self._prepare_in_processes(reports), CHUNK))
        else:
            prepared, to_read = tee(self.prepare_for(self.cutter, chunk) for chunk in batched(reports, CHUNK))
        units = ([report.units for report in chunk] for chunk in to_read)
        predictions = map(self._remote.predict, units) if self._remote else self.predictor.predict_each(units)
        return [
            combine(report.labels, report.rule_scores, prediction, self.card.combination)
            for chunk_predictions, chunk in zip(predictions, prepared, strict=True)
            for report, prediction in zip(chunk, chunk_predictions, strict=True)
        ]

    def prepare(self, texts: Texts, exam_names: Texts | None = None, addenda: Addenda | None = None) -> list[Prepared]:
        """All the work that needs no torch."""
        return self.prepare_for(self.cutter, _reports(texts, exam_names, addenda))

    def predict(self, prepared: Sequence[Prepared]) -> list[Prediction]:
        """The network's own reading, before it meets the rules'."""
        return (self._remote or self.predictor).predict([report.units for report in prepared])

    def _prepare_in_processes(self, reports: list[Report]) -> Iterable[Prepared]:
        """A GPU reads faster than many cores can prepare. Unlike multiprocessing, joblib needs no `__main__` guard."""
        from joblib import Parallel, cpu_count, delayed

        # One core is left to feed the GPU.
        cores = max((self._threads or cpu_count()) - 1, 1)
        source = (self.folder, self._vocabulary, self.model_version, self.rules_version)
        # Small tasks let the GPU start sooner, and leave it less to do after the last one.
        work = (delayed(_prepare_packed)(source, task) for task in batched(reports, CHUNK // 8))
        packed = Parallel(cores, return_as="generator", batch_size=1, max_nbytes=None)(work)
        return chain.from_iterable(map(msgspec.msgpack.Decoder(list[Prepared]).decode, packed))


def reports_of(rows: Iterable[Mapping[str, Any]]) -> list[Report]:
    return [(row["text"], row.get("exam_name"), row.get("addenda") or ()) for row in rows]


def _reports(texts: Texts, exam_names: Texts | None, addenda: Addenda | None) -> list[Report]:
    if isinstance(texts, str | bytes) or isinstance(exam_names, str):
        raise VteError("Give a list with one item for each report. For a single report, write label([text]).")
    texts = list(texts)
    names = [None] * len(texts) if exam_names is None else list(exam_names)
    additions = [()] * len(texts) if addenda is None else list(addenda)
    if not len(texts) == len(names) == len(additions):
        raise VteError(f"There are {len(texts)} texts, so exam_names and addenda need as many items, or must be None.")
    return list(zip(texts, names, additions, strict=True))


def _rejected(error: Exception) -> Labels:
    """Any other fault is not passed on: its message might quote the report, and one report must not stop the rest."""
    return Labels(reject_reason=error.reason if isinstance(error, Rejected) else "labeller_error")


@cache
def _worker_labeller(folder: Path, vocabulary: Path | str | None, *versions: str | None) -> ModelLabeller:
    labeller = Labeller.load(folder, vocabulary)
    if (labeller.model_version, labeller.rules_version) != versions:
        raise VteError("The model or the vocabulary changed on disk after it was loaded. Load the labeller again.")
    return labeller


def _prepare_packed(source: tuple, chunk: list[Report]) -> bytes:
    labeller = _worker_labeller(*source)
    return msgspec.msgpack.encode(labeller.prepare_for(labeller.cutter, chunk))
