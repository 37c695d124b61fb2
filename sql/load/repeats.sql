-- Sets aside the incoming rows whose id an earlier row has.
analyze incoming (report_id, position);  -- autovacuum never sees a temporary table

create temporary table repeats (like incoming) on commit drop;

with repeated as (
    select
        report_id,
        min(position) as first_position
    from incoming
    group by report_id
    having count(*) > 1
),

removed as (
    delete from incoming using repeated
    where incoming.report_id = repeated.report_id and incoming.position > repeated.first_position
    returning incoming.*
)

insert into repeats
select * from removed;  -- noqa: AM04

analyze repeats (report_id);
