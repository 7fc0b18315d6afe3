"""What a project's sessions teach about running its commands."""
