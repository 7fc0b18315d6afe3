"""Backing up, merging, rescuing and forgetting history."""
