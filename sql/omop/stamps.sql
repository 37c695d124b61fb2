-- Every source row that the warehouse knows, with a stamp that changes whenever its rows in NOTE_NLP must.
-- Grain: one row a report or addendum. The stamp is null where it should have no rows.
-- Raise the format, the first value hashed, when the export comes to write something else.
WITH mentioned AS (
    SELECT DISTINCT source_report_id FROM vte.finding
    WHERE kind IN ('pe', 'dvt', 'superficial') AND assertion <> 'historical'
)

SELECT
    state.report_id AS note_id,
    label.report_id,
    CASE
        WHEN label.report_status = 'preliminary' THEN NULL
        WHEN
            mentioned.source_report_id IS NOT NULL
            -- A report with no mention of its own has a row only for a positive label that no addendum affirms.
            OR (
                state.merged_into IS NULL AND EXISTS (
                    SELECT FROM (
                        VALUES
                        ('pe', label.pe_present),
                        ('dvt', label.dvt_present),
                        ('superficial', label.superficial_thrombosis)
                    ) AS clot (kind, present)
                    WHERE clot.present AND NOT EXISTS (
                        SELECT FROM vte.finding
                        WHERE
                            finding.report_id = label.report_id AND finding.kind = clot.kind
                            AND finding.assertion IN ('present', 'possible')
                    )
                )
            )
            THEN left(md5(concat_ws(',', 1, label.text_hash, label.run_id, :compared_labels)), 12)
    END AS stamp
FROM vte.report_state AS state
LEFT JOIN vte.report_label AS label ON coalesce(state.merged_into, state.report_id) = label.report_id
LEFT JOIN mentioned ON state.report_id = mentioned.source_report_id;
