"""Replays history under other settings, and prices it again.

`tracing` reduces a session to a `course`, which is stored. `replay` walks a course under a
`scenario`, at the `pricing` of each turn, and charges each reset of the context what the user's
own `habits` show. `steps` and `pruning` follow what the agent itself keeps of its history. The
agent is taken to do the same work, so every result is an estimate.
"""
