"""Three invented weeks of one developer's work on two repositories."""

import random
from pathlib import Path
from typing import NamedTuple

from agentctx.core import clock
from agentctx.demo.scribes import Action, Claude, Codex, Scribe

DAYS = 21
COMPACT_AT = 90_000
SERVERS = {"tracker": 9_000, "browser": 26_000}  # Only the first is ever called.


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


def write(home: Path, now: int) -> None:
    """The same sessions every time, ending yesterday."""
    dice = random.Random(7)
    for day in range(DAYS, 0, -1):
        morning = now - now % clock.DAY - day * clock.DAY + 8 * 60 * clock.MINUTE
        for slot in range(0 if day % 7 in (3, 4) else dice.randint(1, 3)):
            project = dice.choices([SHOP, APP], [3, 1])[0]
            start = dice, morning + slot * 200 * clock.MINUTE, project.path
            branch = dice.choice(project.branches)
            scribe: Scribe
            if dice.random() < 0.25:
                scribe = Codex(*start, branch, "gpt-5.4")
                scribe.start()
            else:
                model = dice.choice(["claude-opus-4-6", "claude-sonnet-4-6"])
                scribe = Claude(*start, branch, model)
                scribe.start(SERVERS)
            _session(scribe, project, home)


def _session(scribe: Scribe, project: Project, home: Path) -> None:
    dice = scribe.dice
    for task in range(dice.randint(1, 5)):
        if task:
            scribe.wait(dice.choice([20, 45, 90, 150, 1500]))
        scribe.prompt(dice.randint(90, 700))
        files = dice.sample(list(project.files)[3:], 3)
        if not task:
            _orient(scribe, project, home)
        scribe.respond(Action("shell", f"rg -n {Path(files[0]).stem}", dice.randint(600, 5000)))
        for file in files:
            scribe.respond(Action("read", file, project.files[file]))
        if dice.random() < 0.85:
            _change(scribe, project, files)
        scribe.respond()
        if isinstance(scribe, Claude) and scribe.context > COMPACT_AT:
            scribe.compact()
    scribe.save(home)


def _orient(scribe: Scribe, project: Project, home: Path) -> None:
    dice = scribe.dice
    reads = [Action("read", *file) for file in project.files.items()]
    scribe.respond(*(read for read in reads[:3] if dice.random() < 0.8))
    if not isinstance(scribe, Claude):
        return
    if dice.random() < 0.4:
        scribe.respond(Action("mcp__tracker__query", "open tickets", dice.randint(2000, 9000)))
    if dice.random() < 0.35:
        helper = scribe.subagent("claude-haiku-4-5")
        helper.prompt(600)
        for read in dice.sample(reads, 5):
            helper.respond(read)
        helper.respond()
        helper.save(home)
        scribe.respond(Action("agent", "Explore", 3200))


def _change(scribe: Scribe, project: Project, files: list[str]) -> None:
    dice = scribe.dice
    for _ in range(dice.randint(1, 4)):
        for file in dice.sample(files, dice.randint(1, 2)):
            scribe.respond(Action("edit", file, 160))
        scribe.respond(Action("shell", project.test, dice.randint(500, 4500), dice.random() < 0.3))
    if dice.random() < 0.25:
        scribe.respond(Action("shell", project.noisy, dice.randint(24_000, 30_000)))
    if dice.random() < 0.1:
        for _ in range(dice.randint(3, 4)):
            scribe.respond(Action("shell", "make migrate", 2600, failed=True))
    scribe.respond(Action("shell", "git diff", dice.randint(1500, 7000)))
