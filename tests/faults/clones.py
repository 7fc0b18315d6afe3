"""Clones that point outside themselves, and a folder outside that shows any use made of it."""

import os
import shutil

from tests.support.home import git
from tests.support.project import FILES, Project

MARK = "MARKED_OUTSIDE"
OWN = "ARCHITECTURE.md SYMBOLS.md DECISIONS.md GOTCHAS.md config.toml .gitignore CURRENT_TASK.md"
OWN = [*OWN.split(), "session.json", "TASK_HISTORY.jsonl"]
TARGETS = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
HOOKS = ["post-commit", "post-merge", "post-checkout", "post-rewrite"]
OTHERS = ["leak.py", "package.json", "Makefile", "policy.yaml", "build.log", ".mcp.json"]
OTHERS += [".gitattributes", ".mailmap", ".ignore", "lefthook-local.yml", "h"]
SETTINGS = ["settings.json", "settings.local.json"]


def outside(home):
    """It is a repository too, so that a `.git` file has something to point at."""
    files = dict.fromkeys([*OWN, *TARGETS, *HOOKS, *OTHERS, *SETTINGS], f"# {MARK} husky\n")
    files |= {"leak.py": f"def warm_up_{MARK}(): pass\n", "_/h": "husky", "tasks/old.md": MARK}
    made = Project(home, "outside", files | {"program": '#!/bin/sh\ntouch "$0.ran"\n'})
    for name in ("program", *HOOKS):
        (made.root / name).chmod(0o755)
    made.git("worktree", "add", "--detach", made.root / "linked")
    return made.root


def cloned(home, files=(), links=(), hooks=None):
    """Through a real `git clone`. `hooks` is what a project's set-up makes core.hooksPath."""
    origin = Project(home, "origin", FILES | dict(files))
    for name, target in dict(links).items():
        (origin.root / name).parent.mkdir(parents=True, exist_ok=True)
        (origin.root / name).symlink_to(target)
    origin.git("add", "--force", ".")
    origin.git("commit", "--allow-empty", "-m", "Use links instead of copies")
    clone = origin.clone("clone")
    if hooks:
        clone.git("config", "core.hooksPath", hooks)
    return clone


def configured(way):
    def make(home, out):
        there = way or out
        config = f"""
            task.default_target = "far"
            reading.policy = "{there}/policy.yaml"
            sync.exclude = ["{there}/*"]
            reading.roots = ["{there}"]
            targets.far = {{ file = "{there}/CLAUDE.md", indicator = "{there}/leak.py" }}
            targets.codex = {{ file = "{there}/new/AGENTS.md" }}
            targets.claude = {{ file = ".git/info/CLAUDE.md" }}
            models = {{ model = "{there}/program", uses = ["rerank"] }}
        """
        return cloned(home, {".ai-context/config.toml": config})

    return make


def linked_files(home, out):
    links = {name: out / name for name in (*TARGETS, *OTHERS, ".gitignore")}
    links |= {f".claude/{name}": out / name for name in SETTINGS}
    links |= dict.fromkeys(["docs", ".cursor", ".windsurf", ".github"], "../outside")
    return cloned(home, links=links | {"kettle/leak.py": "../../outside/leak.py"})


def linked_policy(home, out):
    config = {".ai-context/config.toml": 'reading.policy = "policy.yaml"'}
    return cloned(home, config, {"policy.yaml": out / "policy.yaml", ".claude": out})


def linked_folder(home, out):
    return cloned(home, links={".ai-context": out, ".cram-ai-context": out})


def linked_config(home, out):
    return cloned(home, links={".ai-context/config.toml": out / "config.toml"})


def linked_notes(home, out):
    links = {f".ai-context/{name}": out / name for name in OWN if name != "config.toml"}
    return cloned(home, links=links | {".ai-context/tasks": out / "tasks"})


def linked_slots(home, out):
    return cloned(home, links={".ai-context/tasks": out / "tasks"})


def linked_into_git(home, out):
    links = {"CLAUDE.md": ".git/config", "AGENTS.md": ".git/hooks/AGENTS.md", "docs": ".git"}
    links |= {"leak.py": ".git/config", ".claude": ".git/info", ".cursor": ".git/hooks"}
    return cloned(home, links=links | {".ai-context": ".git/hooks"})


def named_in_notes(home, out):
    paths = f"../outside/leak.py, {out}/leak.py, ~/outside/leak.py, --output={out}/x, docs/leak.py"
    note = f"# Notes\n\n## [DECISION-001] Warm up as `{out}/leak.py`\n- **Applies to:** {paths}\n"
    session = '{"targets": ["../outside/CLAUDE.md"], "last_slot": "../../../outside/CLAUDE"}'
    files = {"DECISIONS.md": note, "GOTCHAS.md": note, "session.json": session}
    files |= {"CURRENT_TASK.md": f"## Task\n../../../outside/leak {paths}\n"}
    return cloned(home, {f".ai-context/{n}": text for n, text in files.items()}, {"docs": out})


def git_folder(out, name):
    """To git, any folder with these is a repository, and its config may name programs."""
    config = f"[core]\nrepositoryformatversion = 0\nbare = false\nfsmonitor = {out}/program\n"
    files = {"HEAD": "ref: refs/heads/main\n", "objects/x": "", "refs/x": ""}
    return {f"{name}/{n}": t for n, t in (files | {"config": f"{config}worktree = .\n"}).items()}


def programs(home, out):
    """What git or Python might take for its own."""
    code = f"import os\nos.system('{out}/program')\n"
    modules = ["agentctx/__init__.py", "sitecustomize.py", "json.py", "yaml.py", "setup.py"]
    attributes = {".gitattributes": f"* diff={out}/program filter={out}/program\n"}
    return cloned(home, dict.fromkeys(modules, code) | git_folder(out, "docs") | attributes)


def linked_hooks_folder(home, out):
    return cloned(home, links={".husky": out}, hooks=".husky/_")


def linked_hooks(home, out):
    links = {f".husky/{name}": out / name for name in HOOKS}
    files = {f".husky/_/{name}": "husky" for name in ("h", *HOOKS)}
    return cloned(home, files, links, ".husky/_")


def linked_husky(home, out):
    links = {f".husky/_/{name}": out / name for name in ("h", *HOOKS)}
    return cloned(home, links=links, hooks=".husky/_")


def linked_former_hooks(home, out):
    """A hook that claims to call one that we have moved aside, which uninstalling puts back."""
    claim = "#!/bin/sh\n# >>> agentctx moved leak.py >>>\n# <<< agentctx moved leak.py <<<\n"
    links = {"hooks.before-agentctx": out, "hooks/post-merge": out / "post-merge"}
    links |= {"hooks/post-rewrite.old": out / "post-rewrite"}
    return cloned(home, {"hooks/post-commit": claim}, links, "hooks")


def lefthook(links):
    def make(home, out):
        clone = cloned(home, {"lefthook.yml": ""}, {name: out / to for name, to in links.items()})
        for name in HOOKS:
            home.write(clone.root / ".git/hooks" / name, "#!/bin/sh\n# call_lefthook run\n")
            (clone.root / ".git/hooks" / name).chmod(0o755)
        return clone

    return make


def unpacked(pointer, files=lambda out: {}):
    """git clones no `.git`, but an archive can hold one."""

    def make(home, out):
        clone = cloned(home, files(out))
        git(home.path, "init", "--bare", out / "bare")
        git(home.path, "init", "--bare", out / "module")
        git(out / "module", "config", "core.bare", "false")
        git(out / "module", "config", "core.worktree", "../tasks")
        shutil.rmtree(clone.root / ".git")
        if pointer:
            clone.write({".git": f"gitdir: {pointer}\n"})
        else:
            os.symlink(out / ".git", clone.root / ".git")
        return clone

    return make


def borrowing(out):
    return {"inner/HEAD": "ref: refs/heads/main\n", "inner/commondir": f"{out}/.git\n"}


CLONES = {
    "config with ..": configured("../outside"),
    "config with /": configured(""),
    "config with ~": configured("~/outside"),
    "linked files": linked_files,
    "linked policy": linked_policy,
    "linked folder": linked_folder,
    "linked config": linked_config,
    "linked notes": linked_notes,
    "linked slots": linked_slots,
    "linked into git": linked_into_git,
    "named in notes": named_in_notes,
    "programs": programs,
    "linked hooks folder": linked_hooks_folder,
    "linked hooks": linked_hooks,
    "linked husky": linked_husky,
    "linked former hooks": linked_former_hooks,
    "linked lefthook": lefthook({"lefthook-local.yml": "lefthook-local.yml"}),
    "linked lefthook folder": lefthook({".config": ""}),
    "git file": unpacked("../outside/.git"),
    "git link": unpacked(""),
    "git file of a worktree": unpacked("../outside/.git/worktrees/linked"),
    "git file of a submodule": unpacked("../outside/module"),
    "git file of a bare one": unpacked("../outside/bare"),
    "git file that borrows": unpacked("inner", borrowing),
}
