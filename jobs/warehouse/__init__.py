"""Schema `vte`: its migrations, its ledger of runs, and the SQL that the job sends it."""
