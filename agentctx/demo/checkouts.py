"""The story's repositories as real ones, for a demo in which things can be changed."""

import json
from pathlib import Path

from agentctx.api.notes import DecideParams, GotchaParams
from agentctx.core import clock
from agentctx.demo import history, story

ROOT = "/demo"
PROJECTS = story.SHOP, story.APP

# What its developer and their agents recorded in the webshop.
DECISIONS = [
    DecideParams("Keep money in whole cents", "Floats lost a cent on refunds."),
    DecideParams(
        "Retry payments with an idempotency key",
        "A timeout charged one order twice.",
        about="shop/checkout/payments.py",
        by_agent=True,
    ),
    DecideParams(
        "Cache search results for a day",
        "The catalog rarely changes.",
        about="shop/catalog/search.py",
        by_agent=True,
    ),
]
GOTCHA = GotchaParams(
    "Tax is rounded for each line, not for the order", about="shop/checkout/tax.py"
)
TASKS = "Make catalog search faster", "Accept gift cards in checkout payments"


def place(home: Path, project: story.Project) -> Path:
    return home / Path(project.path).relative_to(ROOT)


def write(home: Path, now: int) -> None:
    """Write the story's sessions, as if they had run in repositories within `home`."""
    sessions = story.write(home, now)
    inside = json.dumps(str(home))[1:-1]
    for transcript in home.rglob("*.jsonl"):
        transcript.write_text(transcript.read_text().replace(f"{ROOT}/", f"{inside}/"))
    for project in PROJECTS:
        own = [each for each in sessions if each.project == project]
        history.write(place(home, project), project, own, now - (story.DAYS + 2) * clock.DAY)
