-- The notes that have rows of ours in NOTE_NLP, with the stamp that ends their term_modifiers.
SELECT
    note_id::text,
    min(right(term_modifiers, 12)) AS stamp
FROM :note_nlp
WHERE starts_with(nlp_system, :system)
GROUP BY note_id;
