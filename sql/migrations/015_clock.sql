-- The hospital's clock, and episodes as in 009_vte_episode.sql with their gap counted on it.
-- Added to a timestamptz, a day is that of the session's zone, so two analysts could get different episodes.

CREATE TABLE vte.clock (time_zone text NOT NULL);
CREATE UNIQUE INDEX clock_has_one_row ON vte.clock ((TRUE));
INSERT INTO vte.clock (time_zone) VALUES ('UTC');

COMMENT ON TABLE vte.clock IS 'One row: the time zone in which the definitions count days.';
COMMENT ON COLUMN vte.clock.time_zone IS 'The setting source_timezone, as the latest run or vte db stays had it.';

CREATE OR REPLACE FUNCTION vte.episodes(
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
        label.exam_time AT TIME ZONE (SELECT clock.time_zone FROM vte.clock) AS local_time,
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
        coalesce(local_time > lag(local_time) OVER in_turn + gap, TRUE) AS starts_episode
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
