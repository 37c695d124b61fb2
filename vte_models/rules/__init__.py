"""The rule engine: one analysis of a report, on which our decision, Yu's models and the scored rule set all draw."""

from vte_models.rules.engine import Analysis, RuleEngine
from vte_models.rules.mentions import Mention

__all__ = ["Analysis", "Mention", "RuleEngine"]
