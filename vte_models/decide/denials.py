"""Whether a denial speaks of a given clot, or only of some other place, age or size."""

from vte_models.rules import Mention

# A denial with one of these leaves room for clot: "no new embolus", "no other defect", "no large thrombus".
_NARROWING = frozenset("new grown further large proximal distal chronic subacute device bland".split())
_OLD = frozenset({"chronic", "subacute", "known", "already"})
# Clot can be there without these.
_SYNDROMES = ("phlegmasia", "lemierre", "paget")
CHRONIC_BY_NATURE = frozenset({"scar", "chronic_change", "chronic_pe"})


def covers(denial: Mention, clot: Mention) -> bool:
    rule, marks, role = denial.rule, denial.statement.marks, denial.statement.head.role
    section = denial.sentence.section
    if rule.startswith("vq_"):
        return True
    if denial.assertion == "not_assessed":
        return clot.weight != "firm" and (rule == "nondiagnostic" or not clot.where.sites)
    if rule == "artefact":
        return (section == "addendum" and not _other_lobes(denial, clot)) or (
            section == "impression" and "further" not in marks
        )
    old = not clot.statement.marks.isdisjoint(_OLD) or clot.statement.head.code in CHRONIC_BY_NATURE
    if denial.statement.head.code in CHRONIC_BY_NATURE and not old:
        return False  # "no chronic thromboembolic disease"
    if denial.statement.head.phrase.startswith(_SYNDROMES) and denial.statement.head is not clot.statement.head:
        return False
    described = old or "acute" in clot.statement.marks
    if clot.weight == "weak" and clot.rule in ("named_clot", "mismatch") and not described:
        return (
            role in ("clot", "clear")
            and marks.isdisjoint(("new", "further", "chronic"))
            and not _other_side(denial, clot)
        )
    if clot.rule == "no_flow" and role == "clear":  # slow flow may not show, in a vein that compresses
        return denial.sentence is clot.sentence or clot.where.sites == denial.where.sites
    whole_exam = denial.statement.head.code == "normal_study" and denial.statement.head.words[0] != "no"
    if role == "clear" and not whole_exam and section != "addendum":
        return False
    if role == "sign" and clot.statement.head.role != "sign":
        return False
    every_age = ("acute" in marks and "chronic" in marks) or "known" in marks  # "no residual or recurrent clot"
    if not every_age and (not marks.isdisjoint(_NARROWING) or ("acute" in marks and old)):
        return False
    return _covers_side(denial, clot) and _covers_vessel(denial, clot)


def is_vague(denial: Mention) -> bool:
    """Whether unknown words stand between "no" and the clot. They may be what is denied: "no complications of"."""
    statement = denial.statement
    return denial.rule == "named_clot" and "unknown" in statement.marks and "answered" not in statement.marks


def gist(denial: Mention) -> tuple[object, ...]:
    """What `covers` weighs in a denial."""
    statement, section = denial.statement, denial.sentence.section
    if statement.head.role == "clear" and section != "addendum":
        return section, statement.head.code == "normal_study"
    marks = frozenset(statement.marks & (_NARROWING | {"acute", "known", "unknown"}))
    named = frozenset(_named(denial)) if section == "addendum" else bool(_named(denial))
    return (
        section,
        denial.rule,
        statement.head.code in CHRONIC_BY_NATURE,
        marks,
        frozenset(_sides(denial)),
        named,
        denial.where.region,
    )


def _named(denial: Mention) -> set[str]:
    return {site.vessel or site.level for site in denial.where.sites.get(denial.kind, ())} - {"", "deep"}


def _sides(mention: Mention) -> set[str]:
    return {mention.where.side, *(site.side for site in mention.where.sites.get(mention.kind, ()))} - {""}


def _other_side(denial: Mention, clot: Mention) -> bool:
    return _sides(denial) | _sides(clot) == {"left", "right"} and _sides(denial).isdisjoint(_sides(clot))


def _other_lobes(denial: Mention, clot: Mention) -> bool:
    denied, own = ({site.vessel for site in each.where.sites.get("pe", ())} - {""} for each in (denial, clot))
    return bool(denied and own) and denied.isdisjoint(own)


def _covers_side(denial: Mention, clot: Mention) -> bool:
    denied = _sides(denial)
    if not denied or "bilateral" in denied:
        return True
    own = _sides(clot)
    return own <= denied and (bool(own) or denial.sentence.section == "addendum")


def _covers_vessel(denial: Mention, clot: Mention) -> bool:
    if denial.where.region in ("proximal", "distal"):
        return False
    in_arm = {site.level == "upper" for site in clot.where.sites.get("dvt", ()) if site.level}
    if denial.where.region and in_arm == {denial.where.region == "lower"}:
        return False  # of the other limbs
    named = _named(denial)
    if denial.sentence.section != "addendum" or not named:
        return not named
    if denial.kind == "pe":  # an addendum that clears some lobe or segment does so because the report named it
        return "central" not in named and not _other_lobes(denial, clot)
    return {site.vessel for site in clot.where.sites.get(clot.kind, ())} <= named | {"", "deep"}
