-- The demo's episodes that began in a stay or after one. Grain: one row for each of the two.
SELECT
    timing,
    count(*) AS episodes,
    count(*) FILTER (WHERE has_pe) AS with_pe,
    count(*) FILTER (WHERE has_dvt) AS with_dvt
FROM vte.hospital_associated_vte
GROUP BY timing
ORDER BY timing DESC;
