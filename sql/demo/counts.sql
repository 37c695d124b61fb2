-- How the demo's reports were labelled. Grain: one row for PE and one for DVT.
select
    verdict.label,
    count(*) filter (where verdict.status = 'positive') as positive,
    count(*) filter (where verdict.status = 'negative') as negative,
    count(*) filter (where verdict.status = 'indeterminate') as indeterminate,
    count(*) filter (where verdict.status = 'not_addressed') as not_addressed
from vte.report_label
cross join lateral (values ('PE', report_label.pe_status), ('DVT', report_label.dvt_status)) as verdict (label, status)
where report_label.report_id = any(:ids)
group by verdict.label
order by verdict.label desc;
