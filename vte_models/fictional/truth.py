"""The labels that follow from what a report's sentences state. A fact that no sentence states counts for nothing."""

from collections.abc import Sequence, Set
from typing import Any

from vte_models.fictional.draft import Draft, Line

PE_LEVELS = ("central", "lobar", "segmental", "subsegmental")
LOBES = ("upper_lobe", "middle_lobe", "lower_lobe")
PROXIMAL_VEINS = ("ivc", "iliac", "common_femoral", "femoral", "profunda", "popliteal")
DISTAL_VEINS = ("tibial", "peroneal", "muscular")
UPPER_VEINS = ("svc", "brachiocephalic", "jugular", "subclavian", "axillary", "brachial", "forearm")

_AGES = ("acute", "subacute", "chronic", "acute_on_chronic")
_PROXIMAL = frozenset({*PROXIMAL_VEINS, "proximal"})
_DISTAL = frozenset({*DISTAL_VEINS, "distal"})
_LEG = _PROXIMAL | _DISTAL | {"leg"}
_ARM = frozenset({*UPPER_VEINS, "arm"})
_NO_PE = dict.fromkeys(("pe_chronicity", "pe_uncertain", "pe_known", "pe_side", "pe_location", "pe_multiple"))
_NO_DVT = dict.fromkeys(("dvt_chronicity", "dvt_uncertain", "dvt_known", "dvt_side", "dvt_extremity", "dvt_level"))


def report_labels(draft: Draft) -> dict[str, Any]:
    kinds = {line.kind for line in draft.lines}
    stated = _stated(draft.lines)
    pe_status, dvt_status = _status("pe", kinds), _status("dvt", kinds)
    limb = "leg" if draft.holds("leg_exam") else "arm" if draft.holds("arm_exam") else None
    return {
        "pe_status": pe_status,
        "pe_present": "pe" in kinds,
        **(pe_detail([line for line in draft.lines if line.kind == "pe"]) if "pe" in kinds else _NO_PE),
        "dvt_status": dvt_status,
        "dvt_present": "dvt" in kinds,
        "dvt_class": "none",
        **(dvt_detail([line for line in draft.lines if line.kind == "dvt"], limb) if "dvt" in kinds else _NO_DVT),
        "exam_type": draft.exam_type,
        "superficial_thrombosis": "superficial" in kinds,
        "catheter_associated": "catheter" in stated,
        "right_heart_strain": True if "strain" in stated else False if "no_strain" in stated else None,
        "limited": "limited" in stated or "indeterminate" in (pe_status, dvt_status),
    }


def pe_detail(lines: Sequence[Line]) -> dict[str, Any]:
    stated = _stated(lines)
    levels = [level for level in PE_LEVELS if level in stated]
    return _shared_detail("pe", lines, stated) | {
        "pe_location": levels[0] if levels else "unspecified",
        "pe_multiple": len(levels) > 1 or _side(stated) == "bilateral" or not stated.isdisjoint(("pl", "many")),
    }


def dvt_detail(lines: Sequence[Line], limb_examined: str | None = None) -> dict[str, Any]:
    stated = _stated(lines)
    if limb_examined and stated.isdisjoint(_LEG | _ARM):
        stated.add(limb_examined)
    leg, arm = bool(stated & _LEG), bool(stated & _ARM)
    extremity = "both" if leg and arm else "lower" if leg else "upper" if arm else "unspecified"
    level = "proximal" if stated & _PROXIMAL else "distal" if stated & _DISTAL else "unspecified"
    return _shared_detail("dvt", lines, stated) | {
        "dvt_extremity": extremity,
        "dvt_level": None if extremity == "upper" else level,
        "dvt_class": "none" if _chronicity(stated) == "chronic" else extremity,
    }


def _stated(lines: Sequence[Line]) -> set[str]:
    return set().union(*[line.stated for line in lines])


def _status(kind: str, kinds: Set[str]) -> str:
    if kind in kinds:
        return "positive"
    if f"{kind}_clear" in kinds:
        return "negative"
    return "indeterminate" if f"{kind}_unclear" in kinds else "not_addressed"


def _shared_detail(kind: str, lines: Sequence[Line], stated: Set[str]) -> dict[str, Any]:
    return {
        f"{kind}_chronicity": _chronicity(stated),
        f"{kind}_uncertain": all("hedged" in line.stated for line in lines),
        f"{kind}_known": "known" in stated,
        f"{kind}_side": _side(stated),
    }


def _chronicity(stated: Set[str]) -> str:
    ages = [age for age in _AGES if age in stated]
    return "acute_on_chronic" if len(ages) > 1 else ages[0] if ages else "unclassified"


def _side(stated: Set[str]) -> str:
    sides = [side for side in ("left", "right", "bilateral") if side in stated]
    return "bilateral" if len(sides) > 1 else sides[0] if sides else "unspecified"
