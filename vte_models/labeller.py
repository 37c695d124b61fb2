"""The one entry point: report texts in, labels out."""

from collections.abc import Sequence
from pathlib import Path

from vte_models.decide import decide
from vte_models.labels import Labels
from vte_models.rules import RuleEngine
from vte_models.text import Rejected, read_document


class Labeller:
    model_version: str | None = None

    def __init__(self, vocabulary: Path | str | None = None) -> None:
        self._engine = RuleEngine(vocabulary)

    @property
    def rules_version(self) -> str:
        return self._engine.version

    def label(
        self,
        texts: Sequence[str | None],
        exam_names: Sequence[str | None] | None = None,
        addenda: Sequence[Sequence[str]] | None = None,
    ) -> list[Labels]:
        rows = zip(texts, exam_names or [None] * len(texts), addenda or [()] * len(texts), strict=True)
        return [self._label(*row) for row in rows]

    def _label(self, text: str | None, exam_name: str | None, addenda: Sequence[str]) -> Labels:
        try:
            return decide(self._engine.analyse(read_document(text, addenda, self._engine.headings), exam_name))
        except Rejected as rejection:
            return Labels(reject_reason=rejection.reason)
        except Exception:  # the message might quote the report, and one report must not stop the rest
            return Labels(reject_reason="labeller_error")
