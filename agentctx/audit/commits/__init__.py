"""Links commits and pull requests to sessions, from the transcripts and git alone."""
