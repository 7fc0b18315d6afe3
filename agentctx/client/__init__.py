"""Talking to the daemon. Standard library only, so that it starts fast."""
