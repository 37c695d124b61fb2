"""The label types, declared once. `docs/labels.md` says what each value means."""

from typing import Literal

from msgspec import Struct

Status = Literal["positive", "negative", "indeterminate", "not_addressed"]
Chronicity = Literal["acute", "subacute", "chronic", "acute_on_chronic", "unclassified"]
PeLocation = Literal["central", "lobar", "segmental", "subsegmental", "unspecified"]
Side = Literal["left", "right", "bilateral", "unspecified"]
Extremity = Literal["upper", "lower", "both", "unspecified"]
DvtLevel = Literal["proximal", "distal", "unspecified"]
DvtClass = Literal["none", "upper", "lower", "both", "unspecified"]
ExamType = Literal["ctpa", "venous_ultrasound", "vq", "other"]
DecidedBy = Literal["rules", "model", "reviewer"]
ReviewReason = Literal[
    "hedged", "indeterminate", "contradiction", "unplaced_clot", "model_disagrees", "model_overruled", "other_patient"
]
RejectReason = Literal["empty_text", "too_long", "nul_byte", "unreadable", "scanned_stub", "labeller_error"]

Section = Literal["exam", "history", "technique", "comparison", "findings", "impression", "recommendation", "addendum"]
FindingKind = Literal["pe", "dvt", "superficial", "other_vein", "not_vte", "unplaced"]
Assertion = Literal["present", "possible", "absent", "resolved", "not_assessed", "historical", "retracted"]


class Finding(Struct, gc=False):
    """One statement about clot. It holds offsets and vocabulary codes, never the report's own words."""

    part: int  # 0 for the report's text, n for its nth addendum
    start: int  # the words that name the clot, as offsets in characters into that part as the source stores it
    end: int
    sentence_start: int  # the sentence around them, likewise
    sentence_end: int
    section: Section
    kind: FindingKind
    assertion: Assertion
    rule: str
    cue: str | None = None  # the vocabulary phrase that settled the assertion
    vessel: str | None = None
    level: str | None = None  # a PeLocation, or "proximal", "distal" or "upper" for a deep vein
    side: Side = "unspecified"
    chronicity: Chronicity = "unclassified"
    known: bool = False


class Labels(Struct, kw_only=True, gc=False):
    """One report's labels. A rejected report has a `reject_reason`, and every label is None."""

    pe_status: Status | None = None
    pe_present: bool | None = None
    pe_chronicity: Chronicity | None = None
    pe_uncertain: bool | None = None
    pe_known: bool | None = None
    pe_location: PeLocation | None = None
    pe_side: Side | None = None
    pe_multiple: bool | None = None
    dvt_status: Status | None = None
    dvt_present: bool | None = None
    dvt_chronicity: Chronicity | None = None
    dvt_uncertain: bool | None = None
    dvt_known: bool | None = None
    dvt_side: Side | None = None
    dvt_extremity: Extremity | None = None
    dvt_level: DvtLevel | None = None
    dvt_class: DvtClass | None = None
    exam_type: ExamType | None = None
    superficial_thrombosis: bool | None = None
    catheter_associated: bool | None = None
    right_heart_strain: bool | None = None
    limited: bool | None = None
    needs_review: bool | None = None
    review_reason: str | None = None  # ReviewReason codes joined by commas; None when no review is needed
    pe_probability: float | None = None
    dvt_probability: float | None = None
    decided_by: DecidedBy | None = None

    reject_reason: RejectReason | None = None
    findings: tuple[Finding, ...] = ()
    unknown_headings: int = 0  # how many headings above a finding the vocabulary lacks; a rise means a new template


LABEL_COLUMNS = Labels.__struct_fields__[: Labels.__struct_fields__.index("reject_reason")]
# Every new model shifts the probabilities a little, which is no change of label.
COMPARED_LABELS = tuple(column for column in LABEL_COLUMNS if not column.endswith("_probability"))
# These describe a clot, and so are null where there is none.
DETAIL_COLUMNS = {
    "pe": ("pe_chronicity", "pe_uncertain", "pe_known", "pe_location", "pe_side", "pe_multiple"),
    "dvt": ("dvt_chronicity", "dvt_uncertain", "dvt_known", "dvt_side", "dvt_extremity", "dvt_level"),
}
