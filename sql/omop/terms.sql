-- What NOTE_NLP should say of some reports and their addenda, without their text.
-- Grain: one row a term, in reading order within its note.
-- A present term is Y only where report_label is positive, so whoever overrules the rules is followed.
WITH verdict AS (
    SELECT
        label.report_id,
        label.decided_by,
        clot.*
    FROM vte.report_label AS label
    CROSS JOIN
        LATERAL (
            VALUES
            (
                'pe', 'pulmonary embolism', 440417, 44782732, label.pe_status,
                label.pe_uncertain, label.pe_chronicity, label.pe_known, label.pe_side, label.pe_location
            ),
            (
                'dvt', 'deep vein thrombosis', 4133004, 36712971, label.dvt_status,
                label.dvt_uncertain, label.dvt_chronicity, label.dvt_known, label.dvt_side,
                CASE WHEN label.dvt_extremity = 'upper' THEN 'upper' ELSE label.dvt_level END
            ),
            (
                'superficial', 'superficial thrombosis', 4085025, 4085025,
                CASE WHEN label.superficial_thrombosis THEN 'positive' ELSE 'negative' END, NULL, NULL, NULL, NULL, NULL
            )
        ) AS clot (kind, name, concept, chronic_concept, status, uncertain, chronicity, known, side, level)
    WHERE label.report_id = any(:reports)
),

mention AS (
    SELECT
        finding.*,
        finding.assertion IN ('present', 'possible') AS affirms,
        bool_or(finding.assertion IN ('present', 'possible')) OVER (PARTITION BY finding.report_id, finding.kind)
            AS affirmed
    FROM vte.finding
    WHERE finding.report_id = any(:reports) AND finding.assertion <> 'historical'
),

judged AS (
    SELECT
        mention.*,
        verdict.decided_by,
        verdict.concept,
        verdict.chronic_concept,
        verdict.name,
        verdict.uncertain,
        verdict.chronicity AS label_chronicity,
        verdict.known AS label_known,
        verdict.side AS label_side,
        verdict.level AS label_level,
        mention.affirms AND verdict.status = 'positive' AND verdict.decided_by = 'reviewer'
        AND verdict.kind <> 'superficial' AS takes_label,
        CASE
            WHEN mention.assertion = 'resolved' THEN 'Y' -- the CDM's flag means "has or had"
            WHEN mention.assertion = 'not_assessed' THEN NULL
            WHEN verdict.status = 'negative' THEN 'N'
            WHEN verdict.status = 'positive' AND mention.affirms THEN 'Y'
            WHEN verdict.status = 'positive' AND mention.affirmed THEN 'N'
        END AS term_exists
    FROM mention
    INNER JOIN verdict ON mention.report_id = verdict.report_id AND mention.kind = verdict.kind
),

term AS (
    SELECT
        source_report_id AS note_id,
        number,
        start_offset,
        end_offset,
        sentence_start,
        sentence_end,
        name,
        concept,
        chronic_concept,
        term_exists,
        decided_by,
        section::text,
        assertion::text,
        CASE WHEN takes_label THEN uncertain ELSE assertion = 'possible' END AS uncertain,
        CASE WHEN takes_label THEN label_chronicity ELSE chronicity END AS chronicity,
        CASE WHEN takes_label THEN label_known ELSE known END AS known,
        CASE WHEN takes_label THEN label_side ELSE side END AS side,
        CASE WHEN takes_label THEN label_level ELSE level END AS level,
        CASE WHEN NOT takes_label THEN vessel END AS vessel
    FROM judged
    UNION ALL
    -- A positive label that no sentence affirms has a row of its own, with no place in the text.
    SELECT
        report_id AS note_id,
        0 AS number,
        NULL AS start_offset,
        NULL AS end_offset,
        NULL AS sentence_start,
        NULL AS sentence_end,
        name,
        concept,
        chronic_concept,
        'Y' AS term_exists,
        decided_by,
        NULL AS section,
        NULL AS assertion,
        uncertain,
        chronicity,
        known,
        side,
        level,
        NULL AS vessel
    FROM verdict
    WHERE
        status = 'positive' AND NOT EXISTS (
            SELECT FROM mention
            WHERE mention.report_id = verdict.report_id AND mention.kind = verdict.kind AND mention.affirms
        )
)

SELECT
    note_id,
    start_offset,
    end_offset,
    sentence_start,
    sentence_end,
    CASE WHEN start_offset IS NULL THEN name END AS name,
    CASE WHEN term_exists = 'Y' AND chronicity = 'chronic' THEN chronic_concept ELSE concept END AS concept,
    term_exists,
    CASE WHEN assertion = 'resolved' THEN 'past' ELSE 'present' END AS temporal,
    concat_ws(
        ',', 'assertion=' || assertion, 'section=' || section, CASE WHEN uncertain THEN 'uncertain=true' END,
        'chronicity=' || nullif(chronicity, 'unclassified'), CASE WHEN known THEN 'known=true' END,
        'side=' || nullif(side, 'unspecified'), 'level=' || nullif(level, 'unspecified'),
        'vessel=' || vessel, 'decided_by=' || decided_by
    ) AS modifiers
FROM term
ORDER BY note_id COLLATE "C", number, concept;
