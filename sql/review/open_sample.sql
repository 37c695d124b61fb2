INSERT INTO vte.review_sample (scope, seed) VALUES (:scope, :seed)
RETURNING sample_id;
