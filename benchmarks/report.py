"""The explorable report on a year of heavy use, in Chromium. Exits 1 if a target is missed.

The home folder must be a scratch one: sessions and repositories are generated in it, once.
"""

import argparse
import random
import shutil
import statistics
import sys
import time
from itertools import pairwise

import measure
from playwright.sync_api import sync_playwright

from agentctx.core import clock
from agentctx.demo import history, story
from agentctx.demo.subscription import Subscription
from agentctx.demo.writers import Action, Claude, Codex

SESSIONS, PROJECTS, FILES = 2000, 8, 400
STEPS = [
    ("filtering by agent", "agent=claude"),
    ("choosing a period", "from={start}"),
    ("opening a cause", "cause=file_reads"),
    ("the list of sessions", "page=sessions"),
    ("the commits", "page=commits"),
    ("the limits", "page=limits"),
    ("the longest session", "page=session&session={longest}"),
]
# Resolves once the address has been drawn, and the drawing has reached the screen.
DRAW = """hash => new Promise(done => {
  const painted = () => requestAnimationFrame(() => setTimeout(done));
  new MutationObserver(painted).observe(document.getElementById("view"), { childList: true });
  location.hash = hash;
})"""


class LargePlan(Subscription):
    def charge(self, at, *tokens):
        return super().charge(at, *(each // 10 for each in tokens))


def main():
    args = measure.scratch_home(argparse.ArgumentParser(description=__doc__))
    home, card = args.home, measure.Scorecard()
    if not (home / "code").exists():
        generate(home)
    file, everything = home / "report.html", ["audit", "--all", "--days", "0"]
    totals = measure.agentctx(home, *everything)["totals"]
    rows = measure.agentctx(home, "usage", "--by", "session")["rows"]
    longest = max(rows, key=lambda row: row["requests"])
    seconds, _ = measure.run(home, measure.AGENTCTX, *everything, "--report", file)
    card.add("writing it", seconds, " s", detail=f"{totals['requests']:,} requests")
    left_out = file.read_text().partition('"details":[')[2].partition("]")[0].count("null")
    detail = f"{len(rows):,} sessions, {left_out:,} of them without their requests"
    card.add("the file", file.stat().st_size / measure.MB, " MB", 10, detail)
    start = clock.iso(clock.now() - 90 * clock.DAY, clock.zone("UTC"))[:10]
    with sync_playwright() as driver:
        program, env = shutil.which("chromium"), measure.environment(home)
        browser = driver.chromium.launch(executable_path=program, args=["--no-sandbox"], env=env)
        rounds = [tour(browser, file, start=start, longest=longest["key"]) for _ in range(5)]
    names = ["from opening to the first full screen", *(f"  {name}" for name, _ in STEPS)]
    for name, times in zip(names, zip(*rounds, strict=True), strict=True):
        card.add(name, statistics.median(times), " s", 2, f"slowest {max(times):.2f} s")
    return card.missed


def tour(browser, file, **known):
    """The seconds that opening the file in a new tab takes, and then each step."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        times = [time.perf_counter()]
        page.goto(file.as_uri())
        page.wait_for_selector("#sessions a")
        times.append(time.perf_counter())
        for _, address in STEPS:
            page.evaluate(DRAW, address.format(**known))
            times.append(time.perf_counter())
    return [after - before for before, after in pairwise(times)]


def generate(home):
    dice, now = random.Random(1), clock.now()
    words = ["".join(dice.choices("etaoinshrdlucmp", k=dice.randint(3, 9))) for _ in range(3000)]
    done, plan = {}, LargePlan(now)
    for number in range(PROJECTS):
        names = (f"src/{dice.choice(words[:20])}/{dice.choice(words)}.py" for _ in range(FILES))
        path = str(home / f"code/{words[number]}")
        done[path] = story.Project(path, dict.fromkeys(names, 0), "", "", []), []
    for number in range(SESSIONS, 0, -1):
        project, sessions = done[dice.choice(list(done))]
        start = dice, now - clock.DAY - number * 365 * clock.DAY // SESSIONS, project.path
        branch = dice.choice(["main", "-".join(dice.sample(words, 2))])
        if dice.random() < 0.3:
            (writer := Codex(*start, branch, "gpt-5.4")).start(plan)
        else:
            (writer := Claude(*start, branch, "claude-opus-4-6")).start(story.SERVERS)
        writer.name(" ".join(dice.sample(words, 6)))
        sessions.append(story.Session(project, branch, list(work(writer, project, words))))
        writer.save(home)
    for project, sessions in done.values():
        history.write(home / project.path, project, sessions, now - 400 * clock.DAY)


def work(writer, project, words):
    """Write about a hundred requests, in a few sessions many more, and yield what to commit."""
    dice = writer.rng
    files = dice.sample(list(project.files), 40)
    for _ in range(1 + int(dice.lognormvariate(1.7, 1))):
        writer.wait(dice.choices([40, 900, 14 * 3600], [80, 18, 2])[0])
        writer.prompt(200, "Go on")
        edited = set()
        kinds = dice.choices(["read", "shell", "edit"], [5, 5, dice.choice([0, 3])], k=9)
        for kind in kinds:
            subject = dice.choice(files)
            if kind == "shell":
                subject = f"{dice.choice(['git', 'npm run', 'make'])} {dice.choice(words[:30])}"
            edited |= {subject} if kind == "edit" else set()
            writer.respond(Action(kind, subject, dice.randint(100, 2500)))
        writer.respond()
        if edited:
            yield story.Change(writer.at + 1000, sorted(edited))
        if isinstance(writer, Claude) and writer.context > 160_000:
            writer.compact()


if __name__ == "__main__":
    sys.exit(main())
