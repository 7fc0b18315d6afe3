"""What a sample keeps of Codex's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    prefixes="rollout resp call exec",
    phrases=(
        r"Process exited with code -?\d{1,9}|Process running with session ID (\d+)|^Output:$",
        r"^Original token count: \d{1,9}|^Total output lines:|^Warning: truncated output",
        r"\A(?:exec_command|write_stdin|Script) failed|apply_patch verification failed",
        r"\A(?:failed to parse function arguments|unsupported call|patch rejected)",
        r'\A\{"output"|"exit_code": ?-?\d{1,9}|\A# AGENTS\.md instructions',
    ),
    timed_ids="turn_id",
)
