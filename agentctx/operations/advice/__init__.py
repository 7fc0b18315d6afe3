"""What to change, what that would save, and whether it did."""
