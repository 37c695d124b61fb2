"""Everything that `vte train` can be told."""

from typing import Literal

from msgspec import Struct

from vte_models.neural.design import Form, Head

Method = Literal["none", "synonyms", "swaps"]

# In order of preference. The first that can be had is used.
DEFAULT_ENCODERS = ("emilyalsentzer/Bio_ClinicalBERT", "google-bert/bert-base-cased")


class Augmentation(Struct, frozen=True, kw_only=True):
    """The parameters of Deng's Algorithm 1, with the paper's values."""

    method: Method = "none"
    reports: int = 200  # n
    replace_probability: float = 0.8
    swap_probability: float = 0.2
    min_edits: int = 30  # aug_min
    max_edits: int | None = None  # aug_max


class TrainingSettings(Struct, frozen=True, kw_only=True):
    encoders: tuple[str, ...] = ()  # several are compared by APMS; none means the first of DEFAULT_ENCODERS to be had
    form: Form = "sentences"
    head: Head = "bilstm"
    layers: int = 3  # how many of the encoder's layers are kept, from the bottom
    tuned_layers: int = 2  # how many of those are tuned, from the top
    radiology_words: bool = True  # make whole tokens of the words that BERT would break into pieces
    fictional_tokens: int = 200_000  # of made-up text to learn from, beside the written reports; 0 uses neither
    epochs: int = 4
    batch_tokens: int = 450
    encoder_rate: float = 1e-4
    classifier_rate: float = 1e-3
    augmentation: Augmentation = Augmentation()
    confidence: float = 0.95
    rule_score: float = 2
    seed: int = 0
    device: str | None = None


def paper_settings(
    encoder: str | None = None, head: Head = "bilstm", augmentation: Method = "none", seed: int = 0
) -> TrainingSettings:
    """Deng 2023: one [CLS] vector a report, from the whole encoder as it was published."""
    return TrainingSettings(
        encoders=(encoder,) if encoder else (),
        form="report",
        head=head,
        layers=24,
        tuned_layers=0,
        radiology_words=False,
        fictional_tokens=0,
        epochs=30,
        batch_tokens=4096,
        augmentation=Augmentation(method=augmentation),
        seed=seed,
    )
