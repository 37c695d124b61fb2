"""The network that reads a report. `card`, `design`, `prediction` and `units` import no torch."""
