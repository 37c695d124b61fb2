-- Removes our rows for some notes, and never another system's.
DELETE FROM :note_nlp
WHERE starts_with(nlp_system, :system) AND note_id IN (SELECT unnest(cast(:notes AS bigint[])));
