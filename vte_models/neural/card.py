"""A model folder's card: what the model learnt from, how it scored, and whether it may overrule the rules."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from vte_models.errors import VteError
from vte_models.neural.design import Design

FORMAT = 1
CARD, TOKENIZER, WEIGHTS = "card.json", "tokenizer.json", "weights.safetensors"
Source = Literal["starter", "file", "reviewed"]

# For estimates only: what one slow core multiplies in float32, and the tokens that each form reads in a report.
_OPERATIONS_PER_SECOND = 85e9
_TOKENS_READ = {"sentences": 100, "report": 300}


class Data(Struct, kw_only=True):
    source: Source
    train: int
    validation: int
    test: int
    fictional: int = 0  # shipped reports and sentences that were trained on as well
    augmented: int = 0


class Score(Struct, kw_only=True):
    """One reader on one task of the test split."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    f1: float | None


class Trial(Struct, kw_only=True):
    """The test split's verdict on PE or on DVT. Patients are counted, since one patient's reports are alike."""

    scores: dict[str, Score]  # by reader: rules, network, combined
    patients_helped: int  # whose reports the combination labelled better than the rules did
    patients_harmed: int
    p_value: float


class Combination(Struct, frozen=True, kw_only=True):
    """How the network's reading is set beside the rules'."""

    overrule_pe: bool = False
    overrule_dvt: bool = False
    # Deng III.C: the rules' positive falls only if the network's negative is above this and their score is below that.
    confidence: float = 0.95
    rule_score: float = 2
    # The readers disagree if they differ on clot, or if the network gives the rules' status less than this.
    doubt: float = 0.1
    taught: tuple[str, ...] = ()  # the label columns that the network had examples of; on others it says nothing


class Card(Struct, kw_only=True):
    format: int = FORMAT
    version: str = ""  # a hash of everything that bears on a label, set when the folder is written
    trained_at: datetime
    encoder: str
    unavailable_encoders: list[str] = []  # preferred to `encoder`, but could not be had
    encoder_scores: dict[str, float] = {}  # each candidate's sum of validation metrics, where there was a choice
    data: Data
    trials: dict[str, Trial] = {}  # by task: pe, dvt
    rules_version: str = ""  # the rules that the model was tried against
    combination: Combination = Combination()
    training: dict[str, Any] = {}
    design: Design

    @property
    def is_starter(self) -> bool:
        return self.data.source == "starter"

    @property
    def reports_per_core_second(self) -> float:
        """A cautious guess at the speed on a CPU."""
        shape = self.design.encoder
        weights = shape.layers * shape.width * (4 * shape.width + 2 * shape.inner_width)
        return _OPERATIONS_PER_SECOND / (2 * weights * _TOKENS_READ[self.design.form])


class _Stamp(Struct):
    format: int


def damaged(folder: Path, fault: str) -> VteError:
    return VteError(f"{folder} is not a whole model folder: {fault}. Copy it again, or make one with `vte train`.")


def read_card(folder: Path) -> Card:
    for name in (CARD, TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            raise damaged(folder, f"it has no {name}")
    stored = (folder / CARD).read_bytes()
    try:
        if (found := msgspec.json.decode(stored, type=_Stamp).format) > FORMAT:
            raise VteError(f"The model in {folder} has format {found}, from a newer release. Upgrade vte-labeller.")
        return msgspec.json.decode(stored, type=Card)
    except msgspec.DecodeError as error:
        raise damaged(folder, f"{CARD} cannot be read ({error})") from None
