"""Pushing to the team's server, asking it, and leaving it."""
