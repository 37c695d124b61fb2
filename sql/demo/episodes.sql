-- The demo's reports of new clot, grouped into episodes. Grain: one row.
SELECT
    sum(reports) AS reports_of_new_clot,
    count(*) AS episodes,
    count(DISTINCT patient_id) AS patients,
    count(*) FILTER (WHERE has_pe) AS with_pe,
    count(*) FILTER (WHERE has_dvt) AS with_dvt
FROM vte.vte_episode
WHERE first_report_id = any(:ids);
