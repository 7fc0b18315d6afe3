"""How well requests are traced to prompts and skills in real transcripts.

    python benchmarks/units.py HOME

Newer versions of Claude Code mark each request with its skill. The rule for agents that do not is
tried on those sessions with the marks taken away. The home stays as it is.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from agentctx.api.units import WORDS, WordsParams
from agentctx.api.usage import USAGE, UsageParams
from agentctx.audit.units.attribution import steps
from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.operations import base, table
from agentctx.store import queries, timelines


def skills(context: base.Context) -> Counter:
    """Count requests by whether the mark and the rule name a skill, and whether they agree."""
    found = Counter()
    for session in queries.sessions(context.db, queries.Scope()):
        threads = timelines.load(context.db, session.id)
        if any(marker.kind == "serving" for marker in threads[0].markers):
            marked = steps(threads, session.agent)
            for thread in threads:
                thread.markers = [each for each in thread.markers if each.kind != "serving"]
            for told, ruled in zip(marked, steps(threads, session.agent), strict=True):
                found["marked"] += bool(told.skill)
                found["ruled"] += bool(ruled.skill)
                found["agreed"] += bool(told.skill) and told.skill == ruled.skill
    return found


def main() -> None:
    home = str(Path(sys.argv[1]).resolve())
    caller = Caller(home, home, {"HOME": home, "AGENTCTX_OFFLINE": "1"})
    with (
        tempfile.TemporaryDirectory() as scratch,
        base.opened(caller, Folders(*[Path(scratch)] * 4)) as context,
    ):
        usage = table.call_in(context, USAGE, UsageParams("prompt"))
        *prompts, rest = usage["rows"]
        words = table.call_in(context, WORDS, WordsParams([row["key"] for row in prompts]))["words"]
        found = skills(context)
    print(f"Requests with no prompt: {rest['requests']:,} of {usage['totals']['requests']:,}")
    print(f"Prompts whose words were found: {sum(map(bool, words.values())):,} of {len(words):,}")
    print(
        "Requests with a skill: {marked} marked, {ruled} by the rule, {agreed} agreed".format_map(
            found
        )
    )


if __name__ == "__main__":
    main()
