-- Renews the planner's statistics after a run that wrote much of the warehouse.
ANALYZE (SKIP_LOCKED) vte.report_state, vte.machine_label, vte.finding;
