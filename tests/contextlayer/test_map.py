import pytest

from tests.support.project import Project
from tests.support.transcripts import Claude

GO = {
    "go.mod": "module example.invalid/pot\n",
    "doc.go": "// Package pot boils water.\npackage pot\n",
    "client.go": 'package pot\n\nimport "example.invalid/pot/internal/heat"\n\nconst limit = 1\n\n'
    "type Client struct{}\n\nfunc (c Client) Boil() {\n\theat.Apply()\n}\n",
    "internal/heat/a.go": "// Constants and more.\npackage heat\n\nconst A, B = 1, 2\n",
    "internal/heat/z.go": "// Package heat warms it.\npackage heat\n\nfunc Apply() {\n}\n",
    "cmd/pot/main.go": "package main\n\nfunc main() {}\n",
    "mise.toml": '[tasks."test:ci"]\ndescription = "With tags"\n[tasks.fmt]\nrun = "gofmt -w ."\n',
    "mise-tasks/lint/go": "#!/bin/sh\nRED=1\n",
    "scripts/release.sh": "#!/bin/sh\nGREEN=1\n",
    ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n    - run: mise run test:ci",
}


def drawn(home, files):
    return Project(home, "pot", files).init().text("ARCHITECTURE.md")


def test_the_map_has_the_teams_commands_the_public_api_and_described_packages(home):
    text = drawn(home, GO)
    for line in (
        "- `mise run test:ci` (run by CI): With tags",
        "- `go build ./...`",
        "- Other tasks of `mise run`: lint:go",
        "- The root package: boils water.\n  - `client.go`: [Client (Boil)]",
        "## Entry points\n- `cmd/pot/main.go`\n",
        "- `internal/heat/` (1): warms it. [Apply",
    ):
        assert line in text
    assert not any(word in text for word in ("go test", "RED", "GREEN", "limit"))


def test_the_map_leaves_out_what_the_instructions_say(home):
    said = "Run `mise test:ci` first.\n\n- `internal/heat/`: the heating element\n"
    text = drawn(home, GO | {"AGENTS.md": said})
    assert "Tasks of `mise run` that `AGENTS.md` explains: test:ci" in text
    assert "`mise run fmt`" in text
    assert not any(word in text for word in ("With tags", "go test", "warms it"))


def test_a_packages_scripts_do_not_replace_another_languages_commands(home):
    files = {"package.json": '{"scripts": {"test": "vitest"}}', "Cargo.toml": "", "a.rs": ""}
    assert "- `npm run test`: `vitest`\n- `cargo build`, `cargo test`" in drawn(home, files)


@pytest.mark.parametrize(
    "files",
    [
        {
            "package.json": '{"name": "pot", "exports": {".": {"import": "./dist/index.js"}}}',
            "src/index.ts": 'export * from "./all.js";\n',
            "src/all.ts": 'export { boil } from "./heat.js";\n',
            "src/heat.ts": "export function boil() {}\nexport function hidden() {}\n",
            "dist/heat.js": "export function built() {}\n",
        },
        {
            "Cargo.toml": '[package]\nname = "pot"\n',
            "src/lib.rs": "mod heat;\npub use crate::heat::boil;\nuse crate::heat::hidden;\n",
            "src/heat.rs": "pub fn boil() {}\npub fn hidden() {}\n",
        },
        {
            "pyproject.toml": '[project]\nname = "pot"\n',
            "src/pot/__init__.py": 'from .heat import *\n__all__ = ["boil"]\n',
            "src/pot/heat.py": "def boil(): ...\ndef hidden(): ...\n",
        },
    ],
    ids=["TypeScript", "Rust", "Python"],
)
def test_the_public_api_is_what_the_package_exports(home, files):
    project = Project(home, "pot", files).init()
    section = project.text("ARCHITECTURE.md").partition("## Public API")[2].partition("\n\n")[0]
    assert "heat." in section and "[boil]" in section
    assert "dist/" not in project.text("SYMBOLS.md") + project.text("ARCHITECTURE.md")


def test_commands_from_sessions_are_served_and_never_written(project):
    project.commit({"AGENTS.md": "Test with `pytest`."})
    before = project.init(commit_map=True).text("ARCHITECTURE.md")
    for id in "abc":
        session = Claude(id, project.root).prompt().shell("make lint 2>&1 | tail -5")
        session.shell("pytest").shell("tox")
        project.home.add(session.shell("mypy kettle/merger.py").turn())
    served = project.run("document", name="ARCHITECTURE.md")["text"]
    assert served.startswith(before) and served.endswith("sessions\n- `make lint` (3)\n")
    project.run("sync")
    assert project.dirty() == []
