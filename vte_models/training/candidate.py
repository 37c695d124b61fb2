"""One encoder, set up for training: its tokenizer, the reports as it reads them, and the networks fitted on it."""

from pathlib import Path

from msgspec.structs import replace

from vte_models.errors import VteError
from vte_models.labeller import Labeller, Prepared
from vte_models.neural.design import Design, default_stems
from vte_models.neural.network import Network
from vte_models.neural.prediction import Prediction
from vte_models.neural.units import UnitCutter
from vte_models.rows import Row, reports_of
from vte_models.training.augment import augment
from vte_models.training.examples import Example, example_of
from vte_models.training.fitting import Fitter, Track, untracked
from vte_models.training.pretrained import convert, fetch
from vte_models.training.radiology_words import add_radiology_words
from vte_models.training.settings import TrainingSettings
from vte_models.training.splits import Splits
from vte_models.training.starter import fictional_examples


class Candidate:
    def __init__(
        self, name: str, settings: TrainingSettings, vocabulary: Path | None = None, track: Track = untracked
    ) -> None:
        bert, tokenizer = fetch(name, settings.layers)
        if settings.radiology_words:
            tokenizer = add_radiology_words(bert, tokenizer)
        encoder, shape = convert(bert)
        self.name = name
        self._design = Design(encoder=shape, form=settings.form, stems=default_stems())
        self.cutter = UnitCutter(tokenizer, self._design)
        self.rules = Labeller(vocabulary)
        self._fitter = Fitter(encoder, settings, track)
        self.augmented = self.fictional = 0  # how many examples of each kind the last fit added

    def prepare(self, rows: list[Row]) -> list[Prepared]:
        return self.rules.prepare_for(self.cutter, reports_of(rows))

    def fit(self, splits: Splits, settings: TrainingSettings) -> Network:
        """Learns from the training split, and stops by the validation split. The test split is never read."""
        augmented = self._examples(augment(splits.train, settings.augmentation, settings.seed))
        examples = self._examples(splits.train)
        if not examples:
            raise VteError("No training report has a sentence about clot or vessels, so there is nothing to learn.")
        fictional = fictional_examples(self.cutter, self._examples, splits, settings)
        self.augmented, self.fictional = len(augmented), len(fictional.repeated) + len(fictional.once)
        return self._fitter.fit(
            replace(self._design, head=settings.head),
            examples + augmented + fictional.repeated,
            fictional.once,
            self._examples(splits.validation),
            settings,
        )

    def predict(self, network: Network, rows: list[Row]) -> list[Prediction]:
        return self._fitter.predict(network, [report.units for report in self.prepare(rows)])

    def _examples(self, rows: list[Row]) -> list[Example]:
        """A report with no unit is left out: the network is never asked about one."""
        reports = zip(rows, self.prepare(rows), strict=True)
        return [example_of(row, report, self.cutter) for row, report in reports if report.units.tokens]
