-- The values that a label may take, declared once for every table that holds labels.

CREATE DOMAIN vte.status AS text
CHECK (value IN ('positive', 'negative', 'indeterminate', 'not_addressed'));

CREATE DOMAIN vte.chronicity AS text
CHECK (value IN ('acute', 'subacute', 'chronic', 'acute_on_chronic', 'unclassified'));

CREATE DOMAIN vte.pe_location AS text
CHECK (value IN ('central', 'lobar', 'segmental', 'subsegmental', 'unspecified'));

CREATE DOMAIN vte.side AS text
CHECK (value IN ('left', 'right', 'bilateral', 'unspecified'));

CREATE DOMAIN vte.extremity AS text
CHECK (value IN ('upper', 'lower', 'both', 'unspecified'));

CREATE DOMAIN vte.dvt_level AS text
CHECK (value IN ('proximal', 'distal', 'unspecified'));

CREATE DOMAIN vte.dvt_class AS text
CHECK (value IN ('none', 'upper', 'lower', 'both', 'unspecified'));

CREATE DOMAIN vte.exam_type AS text
CHECK (value IN ('ctpa', 'venous_ultrasound', 'vq', 'other'));

CREATE DOMAIN vte.decided_by AS text
CHECK (value IN ('rules', 'model', 'reviewer'));

CREATE DOMAIN vte.report_status AS text
CHECK (value IN ('preliminary', 'final', 'corrected', 'amended', 'unspecified'));

CREATE DOMAIN vte.section AS text
CHECK (value IN ('exam', 'history', 'technique', 'comparison', 'findings', 'impression', 'recommendation', 'addendum'));

CREATE DOMAIN vte.finding_kind AS text
CHECK (value IN ('pe', 'dvt', 'superficial', 'other_vein', 'not_vte', 'unplaced'));

CREATE DOMAIN vte.assertion AS text
CHECK (value IN ('present', 'possible', 'absent', 'resolved', 'not_assessed', 'historical', 'retracted'));

CREATE DOMAIN vte.probability AS real
CHECK (value BETWEEN 0 AND 1);
