-- A patient's new events of venous thromboembolism.
-- Grain: one row an episode. Repeat imaging joins the episode before it.
-- An event is a report of PE or DVT that is neither known nor chronic alone. It starts an episode unless another
-- event lies within `gap` before it.
-- Limits: these are candidates, from report text alone. Preliminary and undated reports do not count.

CREATE FUNCTION vte.episodes(
    gap interval DEFAULT '30 days', count_hedged boolean DEFAULT TRUE, count_distal_and_upper boolean DEFAULT TRUE
)
RETURNS TABLE (
    patient_id text, episode bigint, started_at timestamptz, first_report_id text, last_exam_at timestamptz,
    reports bigint, has_pe boolean, has_dvt boolean
)
LANGUAGE sql STABLE AS $$
WITH new_clot AS (
    SELECT
        label.patient_id,
        label.report_id,
        label.exam_time,
        label.pe_present AND NOT label.pe_known AND label.pe_chronicity <> 'chronic'
            AND (count_hedged OR NOT label.pe_uncertain) AS pe,
        label.dvt_present AND NOT label.dvt_known AND label.dvt_chronicity <> 'chronic'
            AND (count_hedged OR NOT label.dvt_uncertain)
            AND (count_distal_and_upper OR label.dvt_level IS NOT DISTINCT FROM 'proximal') AS dvt
    FROM vte.report_label AS label
    WHERE label.report_status <> 'preliminary' AND label.exam_time IS NOT NULL
),

event AS (
    SELECT
        new_clot.*,
        coalesce(exam_time > lag(exam_time) OVER in_turn + gap, TRUE) AS starts_episode
    FROM new_clot
    WHERE pe OR dvt
    WINDOW in_turn AS (PARTITION BY new_clot.patient_id ORDER BY exam_time, report_id)
),

numbered AS (
    SELECT
        event.*,
        count(*) FILTER (WHERE starts_episode) OVER (PARTITION BY event.patient_id ORDER BY exam_time, report_id)
            AS number
    FROM event
)

SELECT
    numbered.patient_id,
    number,
    min(exam_time),
    min(report_id) FILTER (WHERE starts_episode),
    max(exam_time),
    count(*),
    bool_or(pe),
    bool_or(dvt)
FROM numbered
GROUP BY numbered.patient_id, number
$$;

COMMENT ON FUNCTION vte.episodes IS 'Candidate episodes of new PE or DVT, for a chosen gap and kinds of clot.';

CREATE VIEW vte.vte_episode AS
SELECT * FROM vte.episodes(); -- noqa: AM04

CALL vte.copy_label_comments('vte.vte_episode');
COMMENT ON VIEW vte.vte_episode IS 'Candidate episodes of new PE or DVT, more than 30 days apart. See vte.episodes().';
COMMENT ON COLUMN vte.vte_episode.episode IS 'The number of the episode for this patient, from 1.';
COMMENT ON COLUMN vte.vte_episode.started_at IS 'The time of its first exam.';
COMMENT ON COLUMN vte.vte_episode.first_report_id IS 'The report of that exam.';
COMMENT ON COLUMN vte.vte_episode.last_exam_at IS 'The time of its last exam with new clot.';
COMMENT ON COLUMN vte.vte_episode.reports IS 'How many reports of new clot it holds.';
COMMENT ON COLUMN vte.vte_episode.has_pe IS 'Whether any of them reports a new PE.';
COMMENT ON COLUMN vte.vte_episode.has_dvt IS 'Whether any of them reports a new DVT.';
