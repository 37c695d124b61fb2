"""What the network says of one report."""

from itertools import accumulate
from typing import get_args

from msgspec import Struct

from vte_models.labels import Chronicity, DvtClass, PeLocation, Status

# Saved weights depend on this order: a change to it needs a new model format.
HEADS: dict[str, tuple[str, ...]] = {
    "pe_status": get_args(Status),
    "pe_chronicity": get_args(Chronicity),
    "pe_location": get_args(PeLocation),
    "dvt_status": get_args(Status),
    "dvt_class": get_args(DvtClass),
}
_ENDS = list(accumulate(map(len, HEADS.values())))
COLUMNS = {head: slice(end - len(HEADS[head]), end) for head, end in zip(HEADS, _ENDS, strict=True)}
OUTPUTS = [(head, value) for head, values in HEADS.items() for value in values]
COLUMN_OF = {output: column for column, output in enumerate(OUTPUTS)}

_SILENCE = {"not_addressed", "unclassified", "none"}
NOTHING_READ = [float(value in _SILENCE or (head, value) == ("pe_location", "unspecified")) for head, value in OUTPUTS]


class Prediction(Struct, gc=False):
    """The probability of each value of each head, in the order of `OUTPUTS`."""

    values: list[float]

    def probability(self, head: str, value: str) -> float:
        return self.values[COLUMN_OF[head, value]]

    def of_clot(self, kind: str) -> float:
        """The probability of "pe" or of "dvt"."""
        return self.probability(f"{kind}_status", "positive")

    def best(self, head: str, but: str | None = None) -> str:
        """The likeliest value of a head, other than `but`."""
        return max((value for value in HEADS[head] if value != but), key=lambda value: self.probability(head, value))
