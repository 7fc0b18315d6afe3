"""Cost by unit of work: by prompt, skill, subagent and tool."""
