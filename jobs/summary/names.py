"""The summary's words for the codes in the warehouse, in the order that it shows them."""

EXAMS = {"ctpa": "CTPA", "venous_ultrasound": "Venous ultrasound", "vq": "V/Q", "other": "Other"}
PE_LOCATIONS = {
    "central": "Central",
    "lobar": "Lobar",
    "segmental": "Segmental",
    "subsegmental": "Subsegmental only",
    "unspecified": "Not stated",
}
DVT_SITES = {
    "lower_proximal": "Leg, proximal",
    "lower_distal": "Leg, distal only",
    "lower_unspecified": "Leg, no level",
    "upper": "Arm or neck",
    "both": "Leg and arm",
    "unspecified": "Not stated",
}
AGES = {
    "acute": "Acute",
    "subacute": "Subacute",
    "acute_on_chronic": "Acute on chronic",
    "chronic": "Chronic",
    "unclassified": "Not stated",
}
_FEATURES = {"known": "All seen before", "hedged": "All hedged"}
PE_FEATURES = _FEATURES | {"strain": "Right heart strain"}
DVT_FEATURES = _FEATURES | {"catheter": "On a catheter"}
MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "f1": "F1",
}
REVIEW_REASONS = {
    "hedged": "Hedged clot",
    "indeterminate": "Indeterminate exam",
    "contradiction": "Report contradicts itself",
    "unplaced_clot": "Clot could not be placed",
    "model_disagrees": "Model disagrees with rules",
    "model_overruled": "Model overruled rules",
    "other_patient": "Addendum of another patient",
    "text_changed": "Text changed since review",
}
REJECT_REASONS = {
    "empty_text": "No text",
    "scanned_stub": "Only points to a scan",
    "unreadable": "Unreadable text",
    "nul_byte": "NUL byte in the text",
    "too_long": "Text too long",
    "labeller_error": "Labeller failed",
    "missing_report_id": "No report id",
    "duplicate_report_id": "Repeated report id",
    "missing_patient_id": "No patient id",
    "rejected_addendum": "Unusable addendum",
    "unrecognised_status": "Unknown status",
    "unreadable_exam_time": "Unreadable exam time",
}
