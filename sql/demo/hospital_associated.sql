-- The demo's episodes that began in a stay or after one. Grain: one row for each of the two.
select
    timing,
    count(*) as episodes,
    count(*) filter (where has_pe) as with_pe,
    count(*) filter (where has_dvt) as with_dvt
from vte.hospital_associated_vte
group by timing
order by timing desc;
