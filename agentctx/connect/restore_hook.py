"""Our entry among Claude Code's hooks, which runs `agentctx hook restore` after a compaction."""

from pathlib import Path

from agentctx.connect import shell_command
from agentctx.connect.entry import Document
from agentctx.connect.hook_entry import HookEntry


class RestoreHook(HookEntry):
    label = "hooks.SessionStart (after a compaction)"
    verb = "hook restore"
    group = {"matcher": "compact"}
    goes_first = True

    def __init__(self, path: Path, records: Path) -> None:
        super().__init__(path, records, "SessionStart", kind="-hook")

    def wanted(self, launcher: list[str]) -> Document:
        command = shell_command.calling(launcher, self.verb)
        return (self.current() or {"type": "command"}) | {"command": command}

    def _launcher_in(self, hook: object) -> list[str]:
        return shell_command.launcher(hook, self.verb)
