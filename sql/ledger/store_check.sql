-- Records the result of a quality check. A batch that is checked again keeps the later result.
INSERT INTO vte.quality_check (run_id, batch, name, severity, passed, detail)
VALUES (:run_id, :batch, :name, :severity, :passed, :detail)
ON CONFLICT (run_id, batch, name) DO UPDATE SET passed = excluded.passed, detail = excluded.detail;
