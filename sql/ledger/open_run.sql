-- Starts a run, pinning its versions.
INSERT INTO vte.run (
    kind, scope, staged, accept_rejects, source_hash, rules_version, rules_since, model_version, model_since
)
VALUES (
    :kind, :scope, :staged, :accept_rejects, :source_hash, :rules_version, :rules_since, :model_version, :model_since
)
RETURNING run_id;
