-- Episodes of new PE or DVT that began in a hospital stay, or soon after one.
-- Grain: one row an episode of vte.episodes(), with the latest stay that accounts for it.
-- An episode counts if its first exam lies in a stay, at least `present_on_admission` after it began, or at most
-- `after_discharge` after its end. Stays that overlap or touch are one stay, so a transfer restarts no clock. Clot
-- present on a readmission counts against the stay before, if that is near enough. Both windows run on the
-- hospital's wall clock, whatever the zone of the session.
-- Limits: these are candidates, from report text alone. An exam dates the finding of a clot, not its onset.
-- Preliminary and undated reports do not count, nor do stays with no admission or that end before they begin.

CREATE FUNCTION vte.hospital_associated(
    present_on_admission interval DEFAULT '2 days',
    after_discharge interval DEFAULT '90 days',
    gap interval DEFAULT '30 days',
    count_hedged boolean DEFAULT TRUE,
    count_distal_and_upper boolean DEFAULT TRUE
)
RETURNS TABLE (
    patient_id text, episode bigint, started_at timestamptz, first_report_id text, has_pe boolean, has_dvt boolean,
    timing text, stay_id text, admitted_at timestamptz, discharged_at timestamptz
)
LANGUAGE sql STABLE AS $$
-- Each step is partitioned by patient_id and started_at, so that a caller's filter on either reaches the episodes.
WITH paired AS (
    SELECT
        event.*,
        stay.stay_id,
        stay.admitted_at,
        stay.time_zone,
        coalesce(stay.discharged_at, 'infinity') AS ends_at
    FROM vte.episodes(gap, count_hedged, count_distal_and_upper) AS event
    INNER JOIN vte.stay ON event.patient_id = stay.patient_id
    -- Leaves out broken stays. In this form it is tested after the join, so few stays have their times converted, and
    -- the planner expects few rows, so it does not spend a second compiling the query.
    WHERE event.episode = CASE WHEN stay.admitted_at <= coalesce(stay.discharged_at, 'infinity') THEN event.episode END
),

marked AS (
    SELECT
        paired.*,
        coalesce(admitted_at > max(ends_at) OVER earlier, TRUE) AS from_home
    FROM paired
    WINDOW earlier AS (
        PARTITION BY patient_id, started_at ORDER BY admitted_at, stay_id
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
),

numbered AS (
    SELECT
        marked.*,
        count(*) FILTER (WHERE from_home) OVER (PARTITION BY patient_id, started_at ORDER BY admitted_at, stay_id)
            AS spell
    FROM marked
),

unbroken_stay AS (
    SELECT
        patient_id,
        started_at,
        min(episode) AS episode,
        min(first_report_id) AS first_report_id,
        bool_or(has_pe) AS has_pe,
        bool_or(has_dvt) AS has_dvt,
        min(stay_id) FILTER (WHERE from_home) AS stay_id,
        min(time_zone) FILTER (WHERE from_home) AS zone,
        min(admitted_at) AS admitted_at,
        max(ends_at) AS ends_at
    FROM numbered
    GROUP BY patient_id, started_at, spell
)

SELECT DISTINCT ON (patient_id, started_at)
    patient_id, episode, started_at, first_report_id, has_pe, has_dvt,
    CASE WHEN started_at <= ends_at THEN 'in_stay' ELSE 'after_discharge' END,
    stay_id,
    admitted_at,
    nullif(ends_at, 'infinity')
FROM unbroken_stay
WHERE CASE
    WHEN started_at <= ends_at
        THEN started_at AT TIME ZONE zone >= (admitted_at AT TIME ZONE zone) + present_on_admission
    ELSE started_at AT TIME ZONE zone <= (ends_at AT TIME ZONE zone) + after_discharge
END
ORDER BY patient_id, started_at, admitted_at DESC
$$;

COMMENT ON FUNCTION vte.hospital_associated IS
'Candidate episodes of hospital-associated VTE, for chosen windows. Has the columns of hospital_associated_vte.';

CREATE VIEW vte.hospital_associated_vte AS
SELECT * FROM vte.hospital_associated(); -- noqa: AM04

CALL vte.copy_label_comments('vte.hospital_associated_vte');
COMMENT ON VIEW vte.hospital_associated_vte IS
'Candidate episodes that began from 2 days after an admission to 90 days after discharge. Needs vte.stay.';
COMMENT ON COLUMN vte.hospital_associated_vte.episode IS 'The number of the episode in vte_episode.';
COMMENT ON COLUMN vte.hospital_associated_vte.started_at IS 'The time of its first exam.';
COMMENT ON COLUMN vte.hospital_associated_vte.first_report_id IS 'The report of that exam.';
COMMENT ON COLUMN vte.hospital_associated_vte.has_pe IS 'Whether the episode holds a new PE.';
COMMENT ON COLUMN vte.hospital_associated_vte.has_dvt IS 'Whether the episode holds a new DVT.';
COMMENT ON COLUMN vte.hospital_associated_vte.timing IS 'in_stay or after_discharge.';
COMMENT ON COLUMN vte.hospital_associated_vte.stay_id IS
'The stay that accounts for it. Of stays that overlap or touch, the first.';
COMMENT ON COLUMN vte.hospital_associated_vte.admitted_at IS 'When that stay began.';
COMMENT ON COLUMN vte.hospital_associated_vte.discharged_at IS
'When it ended, with any that overlap or touch it. Null while the patient is in hospital.';
