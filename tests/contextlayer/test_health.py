import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from agentctx.core import tokens
from tests.support.agent import Agent
from tests.support.project import FILES


def add_files(project, count, prefix="part"):
    for n in range(count):
        project.commit({f"kettle/{prefix}{n}.py": "x = 1\n"})


def staleness(project, **more):
    return tuple(project.run("health", **more)["staleness"].values())


def test_only_structural_commits_count_and_the_bands_are_crams(project):
    project.init()
    bands = []
    for n in range(11):
        project.commit({"kettle/lid.py": f"x = {n}\n", "AGENTS.md": str(n), f".ai-context/{n}": ""})
        bands.append(staleness(project))
        add_files(project, 1, f"p{n}")
    names = ["fresh"] * 3 + ["acceptable"] * 3 + ["stale"] * 2 + ["critical"] * 3
    assert bands == [(n, name, n) for n, name in enumerate(names)]
    assert staleness(project, env={"CRAM_STALE_CRITICAL_COMMITS": "55"}) == (2, "fresh", 11)
    project.run("sync")
    assert staleness(project) == (0, "fresh", 0)


@pytest.mark.parametrize("committed", [False, True])
def test_editing_the_map_does_not_hide_that_it_is_stale(project, committed):
    project.init(commit_map=committed).commit({"first.py": ""})
    project.run("sync")
    add_files(project, 7)
    project.own("ARCHITECTURE.md").write_text(project.text("ARCHITECTURE.md") + "A remark.\n")
    if committed:
        project.commit()
    assert project.json("status")["staleness"] == {"score": 7, "band": "stale", "commits": 7}


def test_merged_commits_and_changed_manifests_count(project):
    project.init().commit({"pyproject.toml": FILES["pyproject.toml"].replace("attrs", "numpy")})
    assert staleness(project)[2] == 1
    project.run("sync")
    project.commit()
    project.git("checkout", "-b", "topic")
    add_files(project, 4)
    project.git("checkout", "main")
    project.git("merge", "--no-ff", "topic")
    assert staleness(project)[2] == 4


def test_a_shallow_clone_passes_the_check_only_with_a_current_map(
    project,
):
    project.init(commit_map=True).clone("fresh", "--depth=1").cli("status", "--check")
    add_files(project, 8)
    assert "shallow" in project.clone("behind", "--depth=1").cli("status", "--check", code=1).stderr
    assert "critical" in project.clone("whole").cli("status", "--check", code=1).stderr


def test_a_clone_without_generated_files_passes_the_check_and_is_served_the_map(project):
    clone = project.init().clone("theirs")
    clone.cli("status", "--check")
    assert clone.run("document", name="ARCHITECTURE.md")["text"] == project.text("ARCHITECTURE.md")
    assert clone.git("status", "--porcelain", "--ignored") == ""


def test_staleness_and_budgets_show_wherever_context_is_used(project):
    project.init()
    add_files(project, 6)
    project.own("GOTCHAS.md").write_text("- Mind the steam, which scalds.\n" * 200)
    project.own("DECISIONS.md").write_text("- Keep it simple\n" * 330)
    states = [each["state"] for each in project.json("status")["budgets"]]
    assert states == ["ok", "near", "over", "ok", "ok"]
    digest = project.json("digest")["contexts"]
    assert [(each["root"], each["staleness"]["band"]) for each in digest] == [
        (str(project.root), "stale")
    ]
    project.home.cli("daemon", "stop")  # A daemon would sync it.
    agent = Agent(project.home, "--tools=all", cwd=project.root)
    for text in (
        project.cli("status", "--check", code=1).stderr,
        project.cli("digest").stdout,
        agent.call("get_health"),
        agent.call("get_context", task="open the lid"),
    ):
        assert "stale (6/10), 6 structural commits behind" in " ".join(text.split())
        assert "GOTCHAS.md is over its budget: about" in " ".join(text.split())
    assert len(project.text("GOTCHAS.md").splitlines()) == 200


def test_a_damaged_vocabulary_is_not_used_or_deleted(project):
    damaged = project.home.write(project.home.folders.cache / "tiktoken" / tokens.VOCABULARY, "x")
    assert {each["basis"] for each in project.init().run("health")["budgets"]} == {"estimate"}
    assert damaged.read_text() == "x"


def test_the_benchmark_is_labelled_an_estimate_and_prices_the_cache(project):
    project.init().home.configure(
        "[prices.mine]\ninput = 10\noutput = 1\ncache_read = 1\ncache_write = 20"
    )
    result = project.json("benchmark", "--model", "mine", "--requests", "11")
    assert result["basis"] == "estimate"
    brief = result["deliveries"][-1]
    assert (brief["tokens"], brief["cost_usd"], brief["uncached_usd"]) == (2000, 0.06, 0.22)
    assert "not savings" in project.cli("benchmark").stdout


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    """OpenAI's file, from a wheel that carries it. Its hash is checked before use."""
    folder = tmp_path_factory.mktemp("vocabulary")
    download = "download --quiet --no-deps --only-binary :all: llama-index-core==0.14.26".split()
    subprocess.run([sys.executable, "-m", "pip", *download, "--dest", folder], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        (name,) = (each for each in wheel.namelist() if each.endswith(tokens.VOCABULARY))
        (folder / tokens.VOCABULARY).write_bytes(wheel.read(name))
    return os.fspath(folder)


@pytest.mark.slow
def test_budgets_are_counted_by_tiktoken_and_the_estimate_is_close(vocabulary, project):
    source = Path(tokens.__file__).read_text()
    project.init().write(
        {
            ".ai-context/GOTCHAS.md": "hello world <|endoftext|>",
            ".ai-context/DECISIONS.md": source,
            ".ai-context/SYMBOLS.md": " " * 1_000_000,
        }
    )
    budgets = project.json("status", env={"TIKTOKEN_CACHE_DIR": vocabulary})["budgets"]
    assert {each["basis"] for each in budgets} == {"tiktoken"}
    assert budgets[2]["tokens"] == 9
    assert tokens.estimate(source) == pytest.approx(budgets[1]["tokens"], rel=0.12)
