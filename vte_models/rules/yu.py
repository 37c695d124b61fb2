"""The 24 features of Yu 2014 (section 2.2.4), and its four logistic models with the coefficients of Table 3."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from vte_models.rules.engine import Analysis
from vte_models.rules.parser import read_statements
from vte_models.rules.places import most_proximal
from vte_models.rules.statement import Statement
from vte_models.text import Net

_FACTS = {
    "thrombus": "Clot",
    "thrombosis": "Thrombosis",
    "pe": "PE",
    "embolus": "PE",
    "embolic": "PE",
    "defect": "FillingDefect",
}
_PRESENCE = {
    "present": "YES",
    "retracted": "YES",
    "historical": "YES",
    "possible": "MAYBE",
    "absent": "NO",
    "resolved": "NO",
}
_AGES = {"acute": "Acute", "acute_on_chronic": "AcuteOnChronic", "subacute": "Subacute", "chronic": "Chronic"}
_LOCATIONS = {"central": "Main", "lobar": "Lobar", "segmental": "Segmental", "subsegmental": "Subsegmental"}
_MODIFIERS = frozenset("further large small new multiple chronic subacute known".split())
_FACT_NET = Net(["embol", "thromb", " clot", "filling", " pe "])
_TIME_NET = Net([" interval", " previous", " prior"])
_PREVIOUS_STUDY = re.compile(r"\b(?:previous|prior) (?:study|studies|exam|examination|ct|ctpa|scan)\b")

FEATURES = (
    *(
        f"{fact}.{presence}"
        for fact in ("Clot", "Thrombosis", "PE", "FillingDefect")
        for presence in ("YES", "NO", "MAYBE")
    ),
    *("PreviousStudy", "Interval", "Previous", "Acute", "Non-acute", "AcuteOnChronic", "Subacute", "Chronic"),
    *_LOCATIONS.values(),
)


@dataclass(frozen=True)
class LogisticModel:
    intercept: float
    coefficients: dict[str, float]

    def probability(self, features: Sequence[float]) -> float:
        named = dict(zip(FEATURES, features, strict=True))
        logit = self.intercept + sum(weight * named[name] for name, weight in self.coefficients.items())
        return 0.5 * (1 + math.tanh(logit / 2))


def _model(intercept: float, names: Sequence[str], *weights: float) -> LogisticModel:
    return LogisticModel(intercept, dict(zip(names, weights, strict=True)))


MODELS = {
    "presence": _model(
        -3.053,
        FEATURES,
        *(0.660, 0.011, -0.035, 0.007, 0.000, -0.018, 2.888, -2.421, 0.822, 1.433, -0.929, 0.006),
        *(0.026, -0.085, -1.645, 0.854, 0.646, 0.000, 0.143, 0.734),
        *(0.924, 1.114, 1.259, 1.680),
    ),
    "acute": _model(3.627, FEATURES[12:20], -0.104, -0.318, -1.410, 0.017, -4.407, -0.850, -4.019, -4.175),
    "central": _model(-3.541, FEATURES[20:], 4.397, 0.000, 0.000, 0.000),
    "subsegmental": _model(-2.098, FEATURES[20:], -3.812, -2.161, -3.018, 2.412),
}


def features(analysis: Analysis) -> list[int]:
    counts = dict.fromkeys(FEATURES, 0)
    for mention in analysis.mentions:
        # The paper skips what is said of the legs, pelvis and abdomen.
        if mention.kind in ("pe", "unplaced") and mention.assertion in _PRESENCE:
            levels = [site.level for site in mention.where.sites.get("pe", ()) if site.level]
            presence = _PRESENCE[mention.assertion]
            _count(counts, mention.statement, presence, previous=mention.assertion == "historical")
            if levels and presence != "NO" and mention.statement.head.code in _FACTS:
                counts[_LOCATIONS[most_proximal(levels)]] += 1
            if presence != "NO" and "non acute" in mention.sentence.text.lower().replace(
                "nonacute", "non acute"
            ).replace("-", " "):
                counts["Non-acute"] += 1
                counts["Chronic"] = max(counts["Chronic"] - 1, 0)
    for sentence in analysis.document.sentences(_FACT_NET):
        if sentence.section == "history":
            statements = read_statements(analysis.matcher.match(sentence.text.lower()))
            for statement in statements:
                if statement.head.role == "clot" and statement.state != "query":
                    presence = (
                        "MAYBE" if statement.state == "possible" else "NO" if statement.state == "absent" else "YES"
                    )
                    _count(counts, statement, presence, previous=True)
    for sentence in analysis.document.sentences(_TIME_NET):
        if sentence.section in ("findings", "impression", "addendum"):
            counts["PreviousStudy"] += len(_PREVIOUS_STUDY.findall(sentence.text.lower()))
            counts["Interval"] += sentence.text.lower().count("interval")
    return list(counts.values())


def _count(counts: dict[str, int], statement: Statement, presence: str, previous: bool) -> None:
    fact, marks = _FACTS.get(statement.head.code), statement.marks
    if fact is None or statement.head.role != "clot":
        return
    if presence == "NO":
        # "No other defect" and "no defect in the lower lobes" do not deny all clot.
        placed = any(term.kind == "place" and term.code != "any" for term in statement.places)
        counts[f"{fact}.NO"] += not placed and marks.isdisjoint(_MODIFIERS)
        return
    counts[f"{fact}.{presence}"] += 1
    counts["Previous"] += previous or "prior" in marks or "already" in marks
    for mark, name in _AGES.items():
        counts[name] += mark in marks
