"""What the guard's hook needs the store for."""
