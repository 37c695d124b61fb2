"""One report with its evidence marked, its findings and the reason for each label: in the terminal, or as a page."""
