"""The dashboard. It holds views only: whatever it shows or does is an operation."""
