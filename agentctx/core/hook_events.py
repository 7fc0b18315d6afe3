"""The events that every agent with hooks calls by the same name."""

START, END = "SessionStart", "SessionEnd"
