"""From a report's analysis to its labels."""

from vte_models.decide.report import decide
from vte_models.rules.scored import rule_scores

__all__ = ["decide", "rule_scores"]
