"""A git history for the story: a commit for each change, and a pull request for each branch."""

from pathlib import Path

from agentctx.core.git import command
from agentctx.demo import story

VERBS = "Simplify", "Fix a rounding error in", "Check the input of", "Speed up", "Log failures in"
REVERTED = 5  # The number of the change that turns out to be a mistake.


def write(root: Path, project: story.Project, sessions: list[story.Session], start: int) -> None:
    stream = _Stream({name: _source(Path(name)) for name in project.files})
    main = stream.commit(start, "Begin", list(project.files))
    number = pulls = 0
    for _, branch, changes in (each for each in sessions if each.changes):
        subjects = []
        for at, files in changes:
            number, before = number + 1, dict(stream.texts)
            for name in files:
                stream.texts[name] += f"{'#' if name.endswith('.py') else '//'} v{number}\n"
            subjects.append(f"{VERBS[number % len(VERBS)]} {files[0]}")
            stream.commit(at, subjects[-1], files)
            if number == REVERTED:
                stream.texts = before
                stream.commit(at + 1000, f'Revert "{subjects[-1]}"', files)
        if branch != "main":
            pulls += 1
            message = f"Merge pull request #{pulls} from demo/{branch}\n\n{subjects[0]}"
            stream.commit(changes[-1].at + 30_000, message, list(project.files), into=main)
        main = stream.last
    root.mkdir(parents=True, exist_ok=True)
    command.run(root, "init", "--template=", "--initial-branch=main")
    command.run(root, "config", "core.hooksPath", str(root / ".git/hooks"))
    command.run(root, "fast-import", stdin="".join(stream.parts).encode())
    command.run(root, "reset", "--hard")


class _Stream:
    """What `git fast-import` reads."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts, self.parts, self.last = texts, list[str](), 0

    def commit(self, at: int, message: str, files: list[str], into: int = 0) -> int:
        """Add a commit, and return its mark. With `into`, it merges the last commit into that."""
        parents = f"from :{into}\nmerge :{self.last}\n" if into else ""
        self.last += 1
        self.parts += (
            f"commit refs/heads/main\nmark :{self.last}\n",
            f"committer Demo <demo@example.invalid> {at // 1000} +0000\n{_data(message)}{parents}",
            *(f"M 644 inline {name}\n{_data(self.texts[name])}" for name in files),
        )
        return self.last


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _source(path: Path) -> str:
    name = f"{path.parent.name}_{path.stem}".replace("-", "_").lower()
    if path.suffix == ".py":
        return f"def {name}(request):\n    return request\n"
    return "{}\n" if path.suffix == ".json" else f"export function {name}() {{}}\n"
