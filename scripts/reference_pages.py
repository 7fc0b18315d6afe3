"""The generated parts of the docs. `scripts/reference` writes them, and a test checks for drift."""

import json
from pathlib import Path

from agentctx.cli import declarations, verbs
from agentctx.core import setting_keys as keys
from agentctx.operations.setup.setting_sources import OVERRIDES, lone_variables
from scripts import agent_table

DOCS = Path(__file__).resolve().parents[1] / "docs/reference"
MARK = "<!-- From here on, scripts/reference writes this page. -->"


def pages():
    return {
        DOCS / "agents.md": _by_hand("agents.md") + "\n".join([MARK, *_agents(), ""]),
        DOCS / "commands.md": "\n".join(["# Commands", "", MARK, *_commands(), ""]),
        DOCS / "settings.md": _by_hand("settings.md") + "\n".join([MARK, *_settings(), ""]),
    }


def _by_hand(name):
    return (DOCS / name).read_text("utf-8").partition(MARK)[0]


def _agents():
    yield from _table("## What works for each", agent_table.HEADER, agent_table.rows())
    yield from ["", "## What is not recorded", ""]
    yield from (f"- {note}" for note in agent_table.notes())


def _commands():
    spoken = {name: _verbs(name) for name in verbs.NAMES}
    uses = {}
    for verb in (verb for each in spoken.values() for verb in each.values()):
        for parameter in _shown(verb):
            uses.setdefault(_row(parameter), []).append(parameter)
    common = {row for row, all_ in uses.items() if len(all_) > 3 and all_[0].flags}
    yield from _table("## Options that many verbs share", ["Option", "Meaning"], sorted(common))
    for title, names in verbs.GROUPS.items():
        yield from ["", f"## {title}"]
        for name in names.split():
            yield from ["", f"### {name}", ""]
            if name not in spoken[name]:
                yield from [declarations.summary(name), ""]
            for index, (words, verb) in enumerate(spoken[name].items()):
                if index:
                    yield ""
                yield from _command(words, verb, common)


def _verbs(name):
    module = verbs.module(name)
    inner = {f"{name} {word}": verb for word, verb in verbs.subverbs(module).items()}
    return inner or {name: getattr(module, verbs.spelling(name))}


def _shown(verb):
    return [each for each in declarations.parameters(verb) if not each.hidden]


def _command(words, verb, common):
    shown = _shown(verb)
    line = " ".join(["agentctx", words, *(each.label for each in shown if not each.flags)])
    shared = [f"`{each.flags[0]}`" for each in shown if _row(each) in common]
    also = f" Shared options: {', '.join(shared)}." if shared else ""
    yield f"`{line}`: {' '.join(verb.__doc__.split())}{also}"
    own = [f"- {': '.join(filter(None, row))}" for row in map(_row, shown) if row not in common]
    if own:
        yield from ["", *own]


def _row(parameter):
    return f"`{parameter.label}`", parameter.meaning


def _settings():
    rows = [
        (
            f"`{keys.spelt(each.key)}`",
            keys.described(each.kind),
            _default(each.default),
            each.meaning,
            _variables(OVERRIDES.get(each.key, [])),
        )
        for each in keys.every()
    ]
    yield from _table("## Every setting", ["Key", "Type", "Default", "Meaning", "Variable"], rows)
    rows = [(_variables(names), meaning) for names, meaning in lone_variables()]
    yield from _table("## Other variables", ["Variable", "Meaning"], rows)


def _default(value):
    if value is keys.REQUIRED:
        return "required"
    return "" if value in (None, "", []) else f"`{json.dumps(value)}`"


def _variables(names):
    """Without its prefix, where any will do."""
    bare = [name.removeprefix("CRAM_") for name in names if name.startswith("CRAM_")]
    return ", ".join([f"`*_{name}`" for name in bare] or [f"`{name}`" for name in names])


def _table(heading, header, rows):
    yield from ["", heading, "", f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    for row in rows:
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
