"""Tells the commands that build or check a project from all others, by what they are for."""

import re

# The names that tasks and subcommands have, the most wanted first.
PURPOSES = {
    "test": "test tests nextest pytest tox nox vitest jest rspec phpunit ctest gotestsum",
    "build": "build compile package",
    "lint": "lint vet clippy ruff eslint rubocop golangci-lint flake8 pre-commit",
    "check": "check ci verify validate precommit",
    "types": "typecheck type-check check-types mypy pyright tsc",
    "format": "fmt format gofmt black prettier",
    "generate": "generate codegen",
    "run": "dev start serve",
    "install": "install setup bootstrap",
}
_BY_NAME = {name: purpose for purpose, names in PURPOSES.items() for name in names.split()}
_TOOLS = (
    "pytest|tox|nox|vitest|jest|rspec|phpunit|ctest|gotestsum|ruff|eslint|rubocop|golangci-lint"
    "|flake8|pre-commit|mypy|pyright|tsc|gofmt|black|prettier"
)
_COMMAND = re.compile(
    r"(?:\w+=\S* )*(?:(?:uv|poetry|pdm|hatch) run (?:--\S+ )*|npx |(?:bundle|pnpm) exec "
    rf"|python[\d.]* -m )?(?:[\w./-]*/)?(?:(?P<tool>{_TOOLS})"
    r"|(?:go|cargo(?: \+\S+)?|dotnet|swift|mix|zig|bazel|make|just|task|rake|composer"
    r"|mvnw?|gradlew?|(?:mise|npm|pnpm|yarn|bun)(?: run)?|deno(?: task)?)"
    r"(?: -\S+)* (?P<task>\w[\w:-]*)"
    r"|(?<=/)(?P<script>[\w-]+)(?:\.sh)?)(?!\S)"
)


def purpose_of(command: str) -> str:
    """Return a key of PURPOSES, or an empty string for a command that does something else."""
    found = _COMMAND.match(command)
    if not found or re.search(r" (?:--version|--help|install)\b|^npm ci\b", command):
        return ""
    return purpose_of_task(found["tool"] or found["task"] or found["script"])


def purpose_of_task(name: str) -> str:
    """Return the purpose of a task such as "test:ci" or "run_tests"."""
    parts = re.split(r"[:_/.-]", name)
    if not {"deploy", "release", "publish", "push", "clean"}.isdisjoint(parts):
        return ""
    return next(filter(None, map(_BY_NAME.get, [name, *parts])), "")
