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
    assert command in found.commands


@pytest.mark.parametrize("text", ["{", "[]", '{"bin": 3}', '{"dependencies": 1}', "[" * 5000])
def test_a_manifest_that_makes_no_sense_says_nothing(text):
    assert manifests.read("package.json", text, []) == manifests.Manifest()


def test_those_of_examples_and_dependencies_are_not_the_projects():
    paths = ["examples/a/go.mod", "node_modules/a/package.json", "web/package.json", "Makefile"]
    assert manifests.manifest_paths(paths) == ["Makefile", "web/package.json"]
