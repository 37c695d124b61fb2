-- Replaces the label and the findings of each report together. A kept label takes only the new metadata.

DELETE FROM vte.finding USING displaced
WHERE finding.report_id = displaced.report_id AND NOT displaced.kept;

DELETE FROM vte.machine_label USING displaced
WHERE machine_label.report_id = displaced.report_id AND NOT displaced.kept;

UPDATE vte.machine_label SET (:metadata) = (:staged_metadata)
FROM displaced
INNER JOIN :labels AS staged ON displaced.report_id = staged.report_id
WHERE machine_label.report_id = displaced.report_id AND displaced.kept;

INSERT INTO vte.machine_label (report_id, :metadata, :label_columns, text_hash, run_id)
SELECT
    staged.report_id,
    :metadata,
    :label_columns,
    staged.text_hash,
    :run_id
FROM :labels AS staged
WHERE staged.state = 'labelled' AND NOT EXISTS (
    SELECT 1 FROM unwritten
    WHERE unwritten.report_id = staged.report_id
);

INSERT INTO vte.finding (
    report_id, number, source_report_id, start_offset, end_offset, sentence_start, sentence_end, section, kind,
    assertion, rule, cue, vessel, level, side, chronicity, known
)
SELECT
    staged.report_id,
    staged.number,
    staged.source_report_id,
    staged.start_offset,
    staged.end_offset,
    staged.sentence_start,
    staged.sentence_end,
    staged.section,
    staged.kind,
    staged.assertion,
    staged.rule,
    staged.cue,
    staged.vessel,
    staged.level,
    staged.side,
    staged.chronicity,
    staged.known
FROM :findings AS staged
WHERE NOT EXISTS (
    SELECT 1 FROM unwritten
    WHERE unwritten.report_id = staged.report_id
);
