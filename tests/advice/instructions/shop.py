"""A repository with a large instruction file, and sessions that never touch its billing."""

from tests.support.long_sessions import days_ago
from tests.support.project import Project
from tests.support.transcripts import Claude, Codex

FILES = ["billing/tax.py", "billing/refunds.py", "billing/plans.py", "mail/send.py", "lint.toml"]
FILES += [f"web/page{number}.py" for number in range(12)]
POLICY = "## Commits\n\nWrite the subject in the imperative, and say why in the body.\n\n"


def facts(subject, count=40):
    return "".join(
        f"- Fact {n} of the {subject} is that the total is kept in cents.\n" for n in range(count)
    )


BILLING = f"## Billing (`billing/`)\n\n{facts('ledger')}\n"
TEXT = f"# Shop\n\n{POLICY}{BILLING}## Pages (`web/page0.py`)\n\n{facts('page')}"


class Shop(Project):
    def __init__(self, home, files=None, sessions=12):
        files = {"CLAUDE.md": TEXT} if files is None else files
        super().__init__(home, "café shop", dict.fromkeys(FILES, "pass\n") | files)
        home.add(*(self.session(f"s{number}") for number in range(sessions)))

    def session(self, id, path="web/page0.py", ago=10, startup=10_000):
        session = Claude(id, self.root, days_ago(ago))
        session.pending = startup
        session.prompt().read(path)
        for _ in range(4):
            session.shell("make")
        return session.turn()

    def with_codex(self):
        session = Codex("t", self.root, days_ago(9)).say("Go", "user")
        self.home.add(session.count(10_000).say().count(10_100, 10_000))
        return self

    def sections(self, **params):
        rows = self.run("layer", name="instructions", **params)["rows"]
        return {row["section"].partition(" (")[0]: row for row in rows}

    def offers(self):
        return [each for each in self.run("fixes")["fixes"] if each["id"].startswith("move")]

    def move(self, **params):
        return self.run("apply_fix", id="move-instructions", **params)

    def undo(self):
        return self.run("undo_fix", id="move-instructions")

    def state(self):
        """Every file's bytes, every folder, and which of them are links."""
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {p: (p.is_symlink(), p.is_file() and p.read_bytes()) for p in paths}

    def read(self, name):
        return (self.root / name).read_text()
