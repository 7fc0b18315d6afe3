"""Three invented weeks of one developer's work on two repositories."""

import random
from pathlib import Path
from typing import NamedTuple

from agentctx.core import clock
from agentctx.demo.subscription import Subscription
from agentctx.demo.writers import Action, Claude, Codex, TranscriptWriter

DAYS = 21
COMPACT_AT = 90_000
SERVERS = {"tracker": 9_000, "browser": 26_000}  # Only the first is ever called.
WORK = (  # The start of a session's title, and a prompt.
    ("Fix the failing test of", "One test fails since the merge. Find out why, and fix it."),
    ("Speed up", "This is too slow with many rows. Make it quicker."),
    ("Add input checks to", "Refuse empty and oversized input, with tests."),
    ("Review the change to", "Go through my last change, and mend what you find."),
)


class Project(NamedTuple):
    path: str
    files: dict[str, int]  # With their sizes. Most sessions begin by reading the first three.
    test: str
    noisy: str
    branches: list[str]


SHOP = Project(
    "/demo/webshop",
    {
        "shop/models.py": 34_000,
        "shop/settings.py": 7_200,
        "shop/urls.py": 4_100,
        "shop/checkout/views.py": 17_500,
        "shop/checkout/payments.py": 12_800,
        "shop/checkout/tax.py": 6_300,
        "shop/catalog/search.py": 9_900,
        "shop/catalog/views.py": 11_200,
        "shop/accounts/sessions.py": 5_400,
        "tests/test_checkout.py": 14_600,
        "tests/test_search.py": 8_100,
    },
    "pytest -x",
    "docker compose logs web",
    ["main", "gift-cards", "faster-search"],
)
APP = Project(
    "/demo/courier-app",
    {
        "src/App.tsx": 8_800,
        "src/api/client.ts": 13_400,
        "package.json": 2_900,
        "src/screens/Route.tsx": 15_100,
        "src/screens/Scan.tsx": 7_700,
        "src/state/parcels.ts": 9_300,
    },
    "npm test",
    "npm run build",
    ["main", "offline-scans"],
)


class Change(NamedTuple):
    """The files that one prompt edited, and when it was done."""

    at: int
    files: list[str]


class Session(NamedTuple):
    project: Project
    branch: str
    changes: list[Change]


def write(home: Path, now: int) -> list[Session]:
    """Write the same transcripts every time, ending yesterday, and return what they changed."""
    rng, sessions, subscription = random.Random(7), [], Subscription(now)
    for day in range(DAYS, 0, -1):
        morning = now - now % clock.DAY - day * clock.DAY + 8 * 60 * clock.MINUTE
        for slot in range(0 if day % 7 in (3, 4) else rng.randint(1, 3)):
            project = rng.choices([SHOP, APP], [3, 1])[0]
            start = rng, morning + slot * 200 * clock.MINUTE, project.path
            branch = rng.choice(project.branches)
            writer: TranscriptWriter
            if rng.random() < 0.25:
                writer = Codex(*start, branch, "gpt-5.4")
                writer.start(subscription)
            else:
                model = rng.choice(["claude-opus-4-6", "claude-sonnet-4-6"])
                writer = Claude(*start, branch, model)
                writer.start(SERVERS)
            sessions.append(Session(project, branch, _session(writer, project, home)))
    return sessions


def _session(writer: TranscriptWriter, project: Project, home: Path) -> list[Change]:
    rng, changes = writer.rng, []
    for task in range(rng.randint(1, 5)):
        if task:
            writer.wait(rng.choice([20, 45, 90, 150, 1500]))
        work, words = WORK[(int(writer.id[0], 16) + task) % len(WORK)]
        writer.prompt(rng.randint(90, 700), words)
        files = rng.sample(list(project.files)[3:], 3)
        if not task:
            writer.name(f"{work} {Path(files[0]).name}")
            _orient(writer, project, home)
        writer.respond(Action("shell", f"rg -n {Path(files[0]).stem}", rng.randint(600, 5000)))
        for file in files:
            writer.respond(Action("read", file, project.files[file]))
        if rng.random() < 0.85:
            edited = _change(writer, project, files)
            changes.append(Change(writer.at, edited))
        writer.respond()
        writer.skill = ""
        if isinstance(writer, Claude) and writer.context > COMPACT_AT:
            writer.compact()
    writer.save(home)
    return changes


def _orient(writer: TranscriptWriter, project: Project, home: Path) -> None:
    rng = writer.rng
    reads = [Action("read", *file) for file in project.files.items()]
    writer.respond(*(read for read in reads[:3] if rng.random() < 0.8))
    if not isinstance(writer, Claude):
        return
    if rng.random() < 0.4:
        writer.respond(Action("mcp__tracker__query", "open tickets", rng.randint(2000, 9000)))
    if rng.random() < 0.35:
        helper = writer.subagent("claude-haiku-4-5")
        helper.prompt(600, "Find out how the parts fit together.")
        for read in rng.sample(reads, 5):
            helper.respond(read)
        helper.respond()
        helper.save(home)
        writer.respond(Action("agent", "Explore", 3200))


def _change(writer: TranscriptWriter, project: Project, files: list[str]) -> list[str]:
    rng, edited = writer.rng, set()
    for _ in range(rng.randint(1, 4)):
        for file in rng.sample(files, rng.randint(1, 2)):
            writer.respond(Action("edit", file, 160))
            edited.add(file)
        writer.respond(Action("shell", project.test, rng.randint(500, 4500), rng.random() < 0.3))
    if rng.random() < 0.25:
        writer.respond(Action("shell", project.noisy, rng.randint(24_000, 30_000)))
    if rng.random() < 0.1:
        writer.skill = "migrate"
        for _ in range(rng.randint(3, 4)):
            writer.respond(Action("shell", "make migrate", 2600, failed=True))
    writer.skill = "code-review"
    writer.respond(Action("shell", "git diff", rng.randint(1500, 7000)))
    return sorted(edited)
