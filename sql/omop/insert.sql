-- Writes the terms of terms.sql to NOTE_NLP, with their words cut from NOTE. Ids count down from below :lowest.
-- A note is passed over unless NOTE holds the very text that was labelled, since offsets mean nothing in any other.
WITH verified AS MATERIALIZED (
    SELECT
        sent.note_id,
        sent.stamp,
        sent.version,
        sent.read_at,
        sent.terms,
        note.note_text || '' AS body  -- unpacked once, not for every term
    FROM
        json_to_recordset(:notes) AS sent (
            note_id bigint, stamp text, report_id bigint, addenda bigint[], text_hash uuid, version text,
            read_at timestamp, terms json
        )
    INNER JOIN :note AS note ON sent.note_id = note.note_id
    INNER JOIN :note AS report ON sent.report_id = report.note_id
    WHERE
        sent.text_hash = md5(convert_to(concat_ws(chr(31), report.note_text, (
            SELECT string_agg(concat_ws(chr(31), part.note_id, addendum.note_text), chr(31) ORDER BY part.place)
            FROM unnest(sent.addenda) WITH ORDINALITY AS part (note_id, place)
            INNER JOIN :note AS addendum ON part.note_id = addendum.note_id
        )), 'UTF8'))::uuid
),

written AS (
    INSERT INTO :note_nlp (
        note_nlp_id, note_id, snippet, "offset", lexical_variant, note_nlp_concept_id, nlp_system, nlp_date,
        nlp_datetime, term_exists, term_temporal, term_modifiers
    )
    SELECT
        :lowest - row_number() OVER () AS note_nlp_id,
        verified.note_id,
        substr(verified.body, snippet.start + 1, least(250, term.sentence_end - snippet.start)) AS snippet,
        term.start_offset,
        coalesce(
            term.name, substr(verified.body, term.start_offset + 1, least(250, term.end_offset - term.start_offset))
        ) AS lexical_variant,
        term.concept,
        left(:system || verified.version, 250) AS nlp_system,
        verified.read_at::date AS nlp_date,
        verified.read_at,
        term.term_exists,
        term.temporal,
        term.modifiers || ',stamp=' || verified.stamp AS term_modifiers
    FROM verified
    CROSS JOIN
        LATERAL json_to_recordset(verified.terms) AS term (
            start_offset int, end_offset int, sentence_start int, sentence_end int, name text, concept int,
            term_exists text, temporal text, modifiers text
        )
    -- Of a sentence that is too long, the part around the term.
    CROSS JOIN
        LATERAL (
            VALUES (greatest(term.sentence_start, least(term.start_offset - 100, term.sentence_end - 250)))
        ) AS snippet (start)
    RETURNING note_id
)

SELECT
    count(DISTINCT note_id) AS notes,
    count(*) AS terms
FROM written;
