"""Live alerts: rules over a session's timelines, and when their findings are announced."""
