-- The location, age and other detail of clot, among positive reports that are not preliminary.
-- Grain: a value of a label. A report has one location and one age for each kind of clot, and any number of features.
WITH tally AS (
    SELECT
        pe_location,
        pe_chronicity,
        pe_known,
        pe_uncertain,
        pe_present AND right_heart_strain AS strain,
        CASE WHEN dvt_extremity = 'lower' THEN 'lower_' || dvt_level ELSE dvt_extremity END AS dvt_site,
        dvt_chronicity,
        dvt_known,
        dvt_uncertain,
        dvt_present AND catheter_associated AS catheter,
        count(*)::int AS reports
    FROM vte.report_label
    WHERE (pe_present OR dvt_present) AND report_status <> 'preliminary' AND :in_range
    GROUP BY
        pe_location, pe_chronicity, pe_known, pe_uncertain, strain,
        dvt_site, dvt_chronicity, dvt_known, dvt_uncertain, catheter
)

SELECT
    detail.label,
    detail.value,
    sum(tally.reports) AS reports
FROM tally,
    LATERAL (
        VALUES
        ('pe_location', pe_location::text),
        ('pe_chronicity', pe_chronicity::text),
        ('pe_features', CASE WHEN pe_known THEN 'known' END),
        ('pe_features', CASE WHEN pe_uncertain THEN 'hedged' END),
        ('pe_features', CASE WHEN strain THEN 'strain' END),
        ('dvt_site', dvt_site),
        ('dvt_chronicity', dvt_chronicity::text),
        ('dvt_features', CASE WHEN dvt_known THEN 'known' END),
        ('dvt_features', CASE WHEN dvt_uncertain THEN 'hedged' END),
        ('dvt_features', CASE WHEN catheter THEN 'catheter' END)
    ) AS detail (label, value)
WHERE detail.value IS NOT NULL
GROUP BY detail.label, detail.value;
