"""Trains several variants of the network on one division of the data, for Deng's Tables I to III."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from vte_models.neural.prediction import Prediction
from vte_models.training.candidate import Candidate
from vte_models.training.fitting import Track, untracked
from vte_models.training.settings import Augmentation, TrainingSettings
from vte_models.training.splits import Splits


def predict_variants(
    splits: Splits, variants: Iterable[TrainingSettings], track: Track = untracked
) -> Iterator[list[Prediction]]:
    """Each variant's predictions for the test split. Neighbours that differ only in head or augmentation share work."""
    for shared, group in groupby(variants, lambda each: replace(each, head="bilstm", augmentation=Augmentation())):
        candidate = Candidate(shared.encoders[0], shared, track=track)
        for settings in group:
            yield candidate.predict(candidate.fit(splits, settings), splits.test)
