"""Whether a fix worked: `realised` replays a setting in reverse, and `observed` compares days."""
