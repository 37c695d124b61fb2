-- The share of the demo's CT pulmonary angiograms that show PE. Grain: one row a year.
select
    extract(year from month) as year,
    sum(exams) as exams,
    sum(positive) as positive,
    round(sum(positive) / sum(exams), 2) as yield
from vte.ctpa_yield
group by year
order by year;
