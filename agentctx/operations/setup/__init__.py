"""Settings, models and sources."""
