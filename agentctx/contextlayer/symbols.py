"""SYMBOLS.md, and looking a name up in the working tree."""

from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.core.text import shown
from agentctx.reading.structure import symbols

LOCATED = 40  # Files. Where more match, the answer has no line numbers.


def listing(catalog: Catalog, index: Index) -> str:
    return counted(catalog, index)[0]


def counted(catalog: Catalog, index: Index) -> tuple[str, int]:
    """Return SYMBOLS.md and how many names it has. Line numbers would change with every commit."""
    by_file = _by_file(catalog, index)
    text = "".join(f"{shown(f'{path}: {names}')}\n" for path, names in by_file.items())
    return text, sum(names.count(", ") + 1 for names in by_file.values())


def search(query: str, catalog: Catalog, index: Index) -> str:
    """Return the definitions whose name or path contains the query, exact names first."""
    wanted = query.strip().lower()
    files = {p: n for p, n in _by_file(catalog, index).items() if wanted in f"{p}: {n}".lower()}
    details = index.details(catalog.entries[p].id for p in files) if len(files) <= LOCATED else {}
    rows = []
    for path, names in files.items():
        found = dict.fromkeys(names.split(", "), "")
        if detail := details.get(catalog.entries[path].id):
            found = {each.name: f" {each.start}-{each.end}" for each in symbols(detail.definitions)}
        kept = [name for name in found if wanted in name.lower() or wanted in path.lower()]
        exact = any(f".{name.lower()}".endswith(f".{wanted}") for name in kept)
        line = f"{path}: {', '.join(name + found[name] for name in kept)}"
        rows += [(not exact, catalog.roles[path] != "source", shown(line))] if kept else []
    return "".join(f"{line}\n" for *_, line in sorted(rows))


def _by_file(catalog: Catalog, index: Index) -> dict[str, str]:
    names = index.symbols(catalog.paths)
    written = sorted(catalog.entries.keys() - catalog.layout.built)
    return {path: listed for path in written if (listed := names[catalog.entries[path].id])}
