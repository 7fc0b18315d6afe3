import random

import pytest

from agentctx.contextlayer import manifests

POM = """<project>
  <parent>
    <artifactId>stove</artifactId>
  </parent>
  <artifactId>pot</artifactId>
  <dependencies><dependency><groupId>g</groupId><artifactId>steam</artifactId></dependency>
"""
CASES = {
    "package.json": (
        '{"name": "pot", "dependencies": {"steam": "1"}, "scripts": {"test": "x"}}',
        "pnpm run test",
    ),
    "setup.py": (
        "setup(\n    name='pot',\n    install_requires=[\"steam; os == 'nt'\"],\n)",
        "pip install -e .",
    ),
    "setup.cfg": (
        "[metadata]\nname = pot\ninstall_requires =\n    steam >= 1\n",
        "pip install -e .",
    ),
    "Cargo.toml": ('[package]\nname = "pot"\n[dependencies]\nsteam = "1"', "cargo test"),
    "go.mod": ("module pot\nrequire (\n\tsteam v1\n\tx v1 // indirect\n)", "go test ./..."),
    "pom.xml": (POM, "mvn test"),
    "composer.json": ('{"name": "pot", "require": {"steam": "1"}}', "composer install"),
    "Package.swift": (
        'Package(name: "pot", url: "https://example.invalid/steam.git")',
        "swift test",
    ),
    "CMakeLists.txt": ("project(pot C)\nfind_package(steam)", "ctest --test-dir build"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_manifest_gives_the_name_the_dependencies_and_the_commands(name):
    text, command = CASES[name]
    found = manifests.read(f"app/{name}", text, ["pnpm-lock.yaml"])
    assert (found.name, found.dependencies) == ("pot", ["steam"])
    assert command in [*found.commands, *(each.command for each in found.tasks)]


@pytest.mark.parametrize("text", ["{", "[]", '{"bin": 3}', '{"dependencies": 1}', "[" * 5000])
def test_a_manifest_that_makes_no_sense_says_nothing(text):
    assert manifests.read("package.json", text, []) == manifests.Manifest()


def test_those_of_examples_and_dependencies_are_not_the_projects():
    paths = ["examples/a/go.mod", "node_modules/a/package.json", "web/package.json", "Makefile"]
    assert manifests.manifest_paths(paths) == ["Makefile", "web/package.json"]


RUNNERS = {
    ".config/mise.toml": (
        '[tasks]\nfmt = "gofmt -w ."\n[tasks."test:ci"]\ndescription = "All. Slow."\nrun = "x"\n'
        "[tasks.inner]\nhide = true\n",
        {"mise run fmt": "`gofmt -w .`", "mise run test:ci": "All"},
    ),
    "mise-tasks/lint/_default": ('#!/bin/sh\n#MISE description="Lint"', {"mise run lint": "Lint"}),
    ".mise/tasks/test/e2e.sh": ("#!/bin/sh\n", {"mise run test:e2e": ""}),
    "Taskfile.yml": (
        "tasks:\n  base:\n    internal: true\n  test:\n    desc: Boil\n  on: [go vet]\n",
        {"task test": "Boil", "task on": "`go vet`"},
    ),
    "Justfile": (
        "set shell := ['sh']\n# Boil\n[unix]\ntest *args='':\n  x\n[private]\na:\n_b:\n@c: test\n",
        {"just test": "Boil", "just c": ""},
    ),
    "Makefile": (
        "A := b\n.PHONY: docs \\\n  brew\nbrew: pot ## Brew\n\tx\n"
        "pot: a.o\n\tcc\ntest: A = c\ntest:\n\t@prove\n",
        {"make brew": "Brew", "make test": "`prove`"},
    ),
    "package.json": (
        '{"scripts": {"pretest": "a", "test": "vitest", "prettier": "b", "postinstall": "c"}}',
        {"npm run test": "`vitest`", "npm run prettier": "`b`"},
    ),
}
WORKFLOW = """on: [pull_request]
jobs:
  test:
    steps:
      - name: cargo build
        run: |
          cargo install cargo-nextest
          cargo nextest run \\
            --all-features
          cargo test --target ${{ matrix.target }}
      - run: >
          cargo clippy
          -- -D warnings
      - run: make deploy
      - run: "npm test"
        working-directory: ./web
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", RUNNERS)
def test_a_task_runner_gives_the_tasks_that_people_run(path, end):
    text, tasks = RUNNERS[path]
    assert manifests.is_manifest(path) and manifests.folder_of(path) == ""
    found = manifests.read(path, text.replace("\n", end), [])
    assert {each.command: each.about for each in found.tasks} == tasks


def test_ci_gives_the_checks_that_can_be_run_as_they_stand():
    path = ".github/workflows/ci.yml"
    assert manifests.read(path, WORKFLOW, []).in_ci == [
        "cargo nextest run --all-features",
        "cargo clippy -- -D warnings",
        "cd web && npm test",
    ]
    assert not manifests.read(path, WORKFLOW.replace("pull_request", "schedule"), []).in_ci
    gitlab = "test:\n  script:\n    - echo pytest\n    - tox -e py\n"
    assert manifests.read(".gitlab-ci.yml", gitlab, []).in_ci == ["tox -e py"]


def test_a_damaged_file_of_tasks_gives_text_or_nothing():
    rng = random.Random(1)
    texts = {path: text for path, (text, _) in RUNNERS.items()} | {".travis.yml": WORKFLOW}
    for path, text in list(texts.items()) * 40:
        at, end = sorted(rng.choices(range(len(text)), k=2))
        damaged = text[:at] + rng.choice(["", "[", ": ", "\n  - ", "*a", "\0", "= 1"]) + text[end:]
        found = manifests.read(path, damaged, [])
        assert all(isinstance(part, str) for each in found.tasks for part in each[:3])
