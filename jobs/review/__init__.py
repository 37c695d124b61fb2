"""Human review: drawing reports into a spreadsheet, taking the answers back, and measuring the labels by them."""
