"""A folder for each agent of `core/agents.py`, and what their parsers share.

| Module | Has |
|---|---|
| `paths` | `PLACES`: where the transcripts are |
| `events` | `parse`, which counts and keeps no text |
| `conversation` | `recognises` and `read`, for `handoff` and `route`, which need the text |

Each is imported on demand: most commands find nothing new to parse.
"""
