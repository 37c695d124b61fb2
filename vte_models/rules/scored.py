"""The scored rule set of Deng 2023, section III.C: scores add up over the report, and a total above 0 is positive."""

from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from vte_models.rules.engine import Analysis
from vte_models.rules.mentions import Mention
from vte_models.wordlists import read_toml


class Secondary(Struct, forbid_unknown_fields=True):
    when: frozenset[str]
    action: Literal["cancel", "replace", "add"]
    unless: frozenset[str] = frozenset()
    score: int = 0


class Rule(Struct, forbid_unknown_fields=True):
    kinds: list[Literal["pe", "dvt"]]
    primary: list[str]
    score: int
    secondary: list[Secondary]


@cache
def _rules() -> dict[tuple[str, str], Rule]:
    rules = read_toml(Path(__file__).with_name("scored.toml"), dict[str, list[Rule]])["rule"]
    return {(kind, concept): rule for rule in rules for kind in rule.kinds for concept in rule.primary}


def rule_scores(analysis: Analysis) -> tuple[int, int]:
    """The report's totals for PE and for DVT."""
    totals, rules = {"pe": 0, "dvt": 0}, _rules()
    for mention in analysis.mentions:
        if rule := rules.get((mention.kind, mention.statement.head.code)):
            totals[mention.kind] += _score(rule, mention)
    return totals["pe"], totals["dvt"]


def _score(rule: Rule, mention: Mention) -> int:
    facts = {mention.assertion, *mention.statement.marks}
    if mention.where.side or any(site.level or site.side for site in mention.where.sites.get(mention.kind, ())):
        facts.add("placed")
    score = rule.score
    for secondary in rule.secondary:
        if not facts.isdisjoint(secondary.when) and facts.isdisjoint(secondary.unless):
            if secondary.action != "add":
                return secondary.score
            score += secondary.score
    return score
