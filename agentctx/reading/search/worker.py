"""One search, from the files to the answer. Without hits, it says what would have some."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.core.errors import UsageError
from agentctx.core.formats import plural
from agentctx.core.text import shown
from agentctx.reading.search import hits, layout, patterns
from agentctx.reading.search.query import Query

OUTLINED = 25  # Files. In the others, a definition is known only by its keyword.


class Found(NamedTuple):
    text: str
    hits: int
    files: int
    plain_size: int  # Characters that grep would have printed.


def run(root: Path, paths: list[str], query: Query, prefix: str) -> Found:
    query = query._replace(limit=query.limit or layout.REPLY)
    chosen = hits.regular(root, query.selected(paths))
    if not (files := hits.matching(root, chosen, query.pattern, query.limit)):
        others = hits.regular(root, sorted(set(paths).difference(chosen)))
        why = _why_none(root, chosen, others, query)
        return Found(shown(f"No hits in {plural(len(chosen), 'file')}.{why}"), 0, 0, 0)
    files = hits.ordered(files, set(paths))
    if query.output != "lines":
        answer = layout.of_files(files, query, prefix)
    else:
        likely = sorted(files, key=lambda f: (f.is_foreign, not any(h.defines for h in f.hits)))
        for file in likely[:OUTLINED]:
            hits.mark_definitions(root, file)
        if query.before or query.after:
            answer = layout.with_context(root, files, query, prefix)
        else:
            answer = layout.of_lines(files, query, prefix)
    return Found(answer.text, sum(file.count for file in files), len(files), answer.plain_size)


def _why_none(root: Path, chosen: list[str], others: list[str], query: Query) -> str:
    """Return the likeliest change to the query that has hits, or else that none has."""

    def tried(paths: list[str], pattern: str) -> str:
        with suppress(UsageError):
            if files := hits.matching(root, paths, pattern, 1):
                total = sum(file.count for file in files)
                return f"{plural(total, 'hit')} in {plural(len(files), 'file')}"
        return ""

    readings = patterns.other_readings(query.pattern)
    for pattern, cause in readings.items():
        if found := tried(chosen, pattern):
            return f" {cause} This pattern has {found}: {pattern}"
    if found := tried(others, query.pattern):
        filters = {"glob": query.glob, "type": query.type}
        named = " and ".join(
            f"the {name} {value[:200]}" for name, value in filters.items() if value
        )
        return f" Without {named}, the pattern has {found}."
    return " As plain text or in any case, the pattern has none either." if chosen else ""
