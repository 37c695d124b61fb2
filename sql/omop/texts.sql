-- The texts of some notes of the CDM.
SELECT
    note_id::text,
    coalesce(note_text, '') AS note_text
FROM :note
WHERE note_id IN (SELECT unnest(cast(:notes AS bigint[])));
