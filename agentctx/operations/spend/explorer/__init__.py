"""The report with all that is behind it, for the page that explores it."""
