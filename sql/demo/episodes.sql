-- The demo's reports of new clot, grouped into episodes. Grain: one row.
select
    sum(reports) as reports_of_new_clot,
    count(*) as episodes,
    count(distinct patient_id) as patients,
    count(*) filter (where has_pe) as with_pe,
    count(*) filter (where has_dvt) as with_dvt
from vte.vte_episode
where first_report_id = any(:ids);
