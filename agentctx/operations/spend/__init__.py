"""What was spent and on what: usage, audits, alerts and the digest."""
