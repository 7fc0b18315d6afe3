"""Git hooks: installing them beside whatever is there, and undoing that exactly."""
