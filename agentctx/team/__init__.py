"""One view of many machines, kept in the user's own PostgreSQL."""
