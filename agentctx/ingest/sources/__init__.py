"""A folder for each agent of `core/agents.py`, and what their parsers share.

| Module | Has |
|---|---|
| `paths` | `PLACES`: where the transcripts are |
| `records` | The records' structs, and `TOOLS`: the agent's own names for its tools |
| `events` | `parse`, which counts and keeps no text |
| `conversation` | Optional: `recognises` and `read`, for `handoff` and `route`, which need text |

Each is imported on demand: most commands find nothing new to parse.
"""
