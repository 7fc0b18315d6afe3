"""What the stored events mean: metrics, the ledger, findings."""
