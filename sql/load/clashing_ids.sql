-- The places of the first two incoming rows that share an id and differ. A row that is only repeated is no clash.
with repeated as (
    select
        report_id,
        min(position) as first_position
    from incoming
    group by report_id
    having count(*) > 1
)

select
    earlier.place as earlier_place,
    later.place as later_place
from repeated
inner join incoming as earlier on repeated.first_position = earlier.position
inner join incoming as later on repeated.report_id = later.report_id
where to_jsonb(earlier) - 'place' - 'position' != to_jsonb(later) - 'place' - 'position'
order by later.position
limit 1;
