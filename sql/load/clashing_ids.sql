-- The places of the first two incoming rows that share an id and differ. A row that is only repeated is no clash.
select
    earlier.place as earlier_place,
    later.place as later_place
from repeats as later
inner join incoming as earlier on later.report_id = earlier.report_id
where to_jsonb(earlier) - 'place' - 'position' != to_jsonb(later) - 'place' - 'position'
order by later.position
limit 1;
