"""What the guard's hook knows without the store. Standard library only: it runs on every prompt."""
