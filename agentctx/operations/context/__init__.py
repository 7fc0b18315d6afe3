"""The context folder: setting it up, syncing it, its notes and its briefs."""
