"""How close `unlogged_usd` comes, on complete responses whose counts are hidden.

    python benchmarks/unlogged.py HOME [HOME ...]

Each Claude Code response that has a reason for stopping loses that reason, and its output count
becomes 1, as in the versions that do not log a response's end. What the total loses by that is
compared with what the estimate gains. The homes are copied, and stay as they are.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("agentctx")


def usage(home: Path, hide: bool) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        for path in home.glob(".claude/projects/**/*.jsonl"):
            copy = Path(scratch, path.relative_to(home))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(hidden(path.read_bytes()) if hide else path.read_bytes())
        env = {"HOME": scratch, "PATH": os.defpath, "AGENTCTX_OFFLINE": "1"}
        return json.loads(subprocess.check_output([PROGRAM, "usage", "--json"], env=env))


def hidden(data: bytes) -> bytes:
    records = [json.loads(line) for line in data.splitlines() if line.rstrip().endswith(b"}")]
    responses = [record["message"] for record in records if record.get("type") == "assistant"]
    complete = {message.get("id") for message in responses if message.get("stop_reason")}
    for message in responses:
        if message.get("id") in complete and message.get("usage", {}).get("output_tokens"):
            message["stop_reason"], message["usage"]["output_tokens"] = None, 1
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def main() -> None:
    print("| Home | Responses | Hidden | Estimated | Error |\n|---|---|---|---|---|")
    for home in map(Path, sys.argv[1:]):
        whole, cut = usage(home, hide=False), usage(home, hide=True)
        lost = whole["totals"]["cost_usd"] - cut["totals"]["cost_usd"]
        found = cut["unlogged_usd"] - whole["unlogged_usd"]
        count = cut["unlogged"]["responses"] - whole["unlogged"]["responses"]
        if lost:
            error = found / lost - 1
            print(f"| {home.name} | {count:,} | ${lost:.2f} | ${found:.2f} | {error:+.1%} |")


if __name__ == "__main__":
    main()
