"""The long-running process: lock, watch, listen."""
