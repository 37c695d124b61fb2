"""Cuts a report into the units that the encoder reads, as token ids."""

from __future__ import annotations

from array import array
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from msgspec import Struct

from vte_models.labels import ExamType, Section
from vte_models.neural.card import TOKENIZER, damaged
from vte_models.neural.design import Design
from vte_models.text import Document, Net, Sentence

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SECTIONS: dict[str, int] = {section: number for number, section in enumerate(get_args(Section))}
TOKEN_BYTES = 4
# Unpunctuated dictation makes very long sentences. They are read in overlapping windows, so nothing is cut off.
WINDOW = 126
OVERLAP = 24


class Units(Struct, array_like=True, gc=False):
    """One report's units in reading order. Token ids are packed as int32 bytes, which are cheap to hash and ship."""

    tokens: list[bytes] = []
    sections: bytes = b""

    @property
    def size(self) -> int:
        """In tokens."""
        return sum(map(len, self.tokens)) // TOKEN_BYTES


def sentence_text(sentence: Sentence) -> str:
    """A sentence with the sub-heading that carries over to it: "Clear." alone says nothing."""
    if sentence.heading and not sentence.text.lower().startswith(sentence.heading):
        return f"{sentence.heading}: {sentence.text}"
    return sentence.text


class UnitCutter:
    def __init__(self, tokenizer: Tokenizer, design: Design) -> None:
        self.tokenizer = tokenizer
        self._design = design
        self._net = Net(design.stems)
        self._first, self._last = tokenizer.encode("").ids

    def cut(self, document: Document, exam_type: ExamType | None) -> Units:
        if self._design.form == "report":
            return self._whole(document.text, exam_type)
        caught = self.sentence_units(document)
        return Units([unit for _, unit in caught], bytes(SECTIONS[sentence.section] for sentence, _ in caught))

    def sentence_units(self, document: Document) -> list[tuple[Sentence, bytes]]:
        """Each unit of the sentence form, with the sentence that it came from."""
        caught = []
        for sentence in document.sentences(self._net):
            ids = self._ids(sentence_text(sentence))
            starts = range(0, max(len(ids) - OVERLAP, 1), WINDOW - OVERLAP)
            caught += [(sentence, self._pack(ids[start : start + WINDOW])) for start in starts]
        return caught

    def _whole(self, text: str, exam_type: ExamType | None) -> Units:
        ids, design = self._ids(text), self._design
        # Deng keeps the start of an ultrasound report, and the end of a CT report, where its conclusion is.
        kept = ids[: design.ultrasound_tokens - 2] if exam_type == "venous_ultrasound" else ids[2 - design.ct_tokens :]
        return Units([self._pack(kept)], bytes([SECTIONS["findings"]]))

    def _ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def _pack(self, ids: list[int]) -> bytes:
        return array("i", [self._first, *ids, self._last]).tobytes()


def load_cutter(folder: Path, design: Design) -> UnitCutter:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
    except ValueError:
        raise damaged(folder, f"{TOKENIZER} cannot be read") from None
    return UnitCutter(tokenizer, design)
