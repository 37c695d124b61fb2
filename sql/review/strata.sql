-- Up to :most reports of each stratum, in an order that the seed alone decides, with the stratum's size.
-- Reports already reviewed stay in: they are the hard ones, and leaving them out would flatter the machine.
WITH frame AS (
    SELECT
        label.report_id,
        label.text_hash,
        label.pe_present,
        label.dvt_present,
        hashtextextended(label.report_id, :seed) AS lot,
        CASE
            WHEN label.pe_present THEN 'pe'
            WHEN label.dvt_present THEN 'dvt'
            WHEN label.needs_review THEN 'flagged'
            WHEN label.pe_status <> 'not_addressed' OR label.dvt_status <> 'not_addressed' THEN 'negative'
            ELSE 'not_addressed'
        END AS stratum
    FROM vte.machine_label AS label
    WHERE label.report_status <> 'preliminary' AND :in_scope AND label.exam_type = any(:exam_types)
),

size AS (
    SELECT
        stratum,
        count(*) AS population
    FROM frame
    GROUP BY stratum
)

SELECT
    drawn.*, -- noqa: AM04
    size.population
FROM size
CROSS JOIN
    LATERAL (
        SELECT frame.* FROM frame
        WHERE frame.stratum = size.stratum
        ORDER BY frame.lot, frame.report_id
        LIMIT :most
    ) AS drawn
ORDER BY drawn.stratum, drawn.lot, drawn.report_id;
