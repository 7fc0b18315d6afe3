"""Draws the map in ARCHITECTURE.md, from a commit's tree alone."""

from collections import Counter

from agentctx.contextlayer import manifests
from agentctx.contextlayer.architecture import commands, layout, public_api
from agentctx.contextlayer.architecture.instructions import Instructions
from agentctx.contextlayer.architecture.survey import Survey
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.structure import Structure
from agentctx.core import tokens
from agentctx.core.build_commands import purpose_of
from agentctx.core.formats import plural, shorten
from agentctx.core.text import shown
from agentctx.reading.languages import NAMES

FILL = 0.7  # Of the budget, which leaves room for what people add.
MANIFESTS, DEPENDENCIES, FROM_SESSIONS = 4, 10, 6  # The most that are shown of each.


def draw(structure: Structure, catalog: Catalog, index: Index, budget: int) -> str:
    survey = Survey(structure, catalog, index)
    public, fronts = public_api.lines(survey)
    modules = layout.main_modules(survey, fronts)
    sections = {
        "Stack": _stack(survey),
        "Build and test": commands.lines(structure, survey.instructions),
        "Public API": public,
        "Entry points": layout.entry_points(survey),
        "Folders": layout.folders(survey, [*fronts, *modules]),
        "Main modules, by how many source files import them": list(modules.values()),
    }
    opening = (
        "<!-- `agentctx sync` rewrites this block: write outside it. "
        f"It shows {structure.stamp} -->"
    )
    lines = {title: list(map(_bullet, found)) for title, found in sections.items()}
    # Each section gets its next line in turn, so a small budget shortens all and drops none.
    room = budget * FILL - tokens.estimate(opening)
    kept: dict[str, list[str]] = {title: [] for title in lines}
    for turn in range(max(map(len, lines.values()))):
        for title, found in lines.items():
            if turn < len(found) and len(kept[title]) == turn:
                heading = 0 if turn else tokens.estimate(title) + 3
                needed = heading + tokens.estimate(found[turn]) + 1
                if needed <= room:
                    room -= needed
                    kept[title].append(found[turn])
    parts = ["\n".join([f"## {title}", *kept[title]]) for title in lines if kept[title]]
    return "\n\n".join([opening, *parts])


def from_sessions(usual: list[tuple[str, int]], structure: Structure, drawn: str) -> str:
    """Return a section with the commands, most used first, that the agent is not told anyway."""
    instructions = Instructions(structure)
    new, served = [], set()
    for command, count in usual:
        if f"`{command}`" in drawn or instructions.file_with(command):
            served.add(purpose_of(command))
        elif purpose_of(command) not in served:  # Else the known way is also the more used.
            new.append((command, count))
    lines = [f"- `{command}` ({count})\n" for command, count in new[:FROM_SESSIONS]]
    title = "\n## Commands that succeeded here, by number of sessions\n"
    return "".join([title, *lines]) if lines else ""


def _bullet(line: str) -> str:
    indent = "  " if line.startswith("  ") else ""
    return f"{indent}- {shorten(shown(' '.join(line.split())), 360)}"


def _stack(survey: Survey) -> list[str]:
    counts = Counter(NAMES.get(survey.formats[path], "Scripts") for path in survey.sources)
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:6]
    languages = ", ".join(f"{name} ({plural(count, 'source file')})" for name, count in ranked)
    lines = []
    for path, each in survey.packages.items():
        needs = [name.removeprefix("github.com/") for name in dict.fromkeys(each.dependencies)]
        more = f" and {len(needs) - DEPENDENCIES} more" if len(needs) > DEPENDENCIES else ""
        # A description further down stands beside its folder.
        about = "" if manifests.folder_of(path) else survey.instructions.unsaid(each.description)
        said = [
            each.name,
            shorten(about, 140),
            needs and f"Uses {', '.join(needs[:DEPENDENCIES])}{more}",
        ]
        if any(said):
            lines.append(f"`{path}`: " + " ".join(_sentence(str(p)) for p in said if p))
    return ([f"Languages: {languages}"] if languages else []) + lines[:MANIFESTS]


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "…")) else f"{text}."
