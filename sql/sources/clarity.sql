-- AN UNCONFIRMED EXAMPLE for tables in the manner of Epic Clarity, copied into PostgreSQL. It has never met a real
-- Clarity database: have your Clarity analyst confirm each column and category number.
-- Grain: one row an imaging order that has text. Narrative and impression are stored one row a line.
select
    orders.order_proc_id as report_id,
    orders.pat_id as patient_id,
    orders.pat_enc_csn_id as encounter_id,
    coalesce(orders.proc_bgn_time, orders.order_time) as exam_time,
    orders.description as exam_name,
    case
        when orders.order_status_c = 4 then 'cancelled'
        when orders.radiology_status_c = 99 then 'final'
        else 'preliminary'
    end as status,
    -- Nothing in the tables marks where the impression begins, and it outranks the findings, so it gets a heading.
    concat_ws(chr(10) || chr(10), narrative.text, 'IMPRESSION:' || chr(10) || impression.text) as text
from order_proc as orders
cross join
    lateral (
        select string_agg(coalesce(lines.narrative, ''), chr(10) order by lines.line) as text
        from order_narrative as lines
        where lines.order_proc_id = orders.order_proc_id
    ) as narrative
cross join
    lateral (
        select string_agg(coalesce(lines.impression, ''), chr(10) order by lines.line) as text
        from order_impression as lines
        where lines.order_proc_id = orders.order_proc_id
    ) as impression
where
    orders.order_type_c = 5  -- imaging
    and coalesce(narrative.text, impression.text) is not null;
