"""Reads one file as a policy says. A view is verbatim, numbered, and never longer than the file."""

import os
from collections.abc import Callable, Iterable
from typing import BinaryIO, NamedTuple

from agentctx.core.errors import UsageError
from agentctx.core.formats import plural, shorten
from agentctx.core.memo import Memo
from agentctx.core.text_files import text_of
from agentctx.reading import extraction, kinds, logs, pages, question, skeleton, streams
from agentctx.reading.binary import is_binary
from agentctx.reading.document import Document
from agentctx.reading.pages import Page
from agentctx.reading.policy import Policy, Rule
from agentctx.reading.question import Question

LARGEST_NOTEBOOK = 50_000_000  # Bytes. Most of it is images.
REPLY = 27_000  # Characters, which leaves room for notes within an MCP reply.
FOOTER = 300
NEAR = 25  # Lines that come on either side of a line that is in no function.
WHOLE = 300  # Lines of a definition that comes whole with one of them.
REPLACED = "[Each \ufffd may stand for a byte that is not UTF-8. Do not copy it into the file.]"

# From a text, a question and a number of characters. None if no model is to be had.
Summariser = Callable[[str, str, int], str | None]

_documents: Memo[Document] = Memo(8)


class View(NamedTuple):
    text: str
    strategy: str
    symbols: frozenset[str] = frozenset()  # The definitions of which something is shown.
    lines: frozenset[int] = frozenset()  # Of a view that has picked some.


class Reader:
    def __init__(
        self, file: BinaryIO, key: str, path: str, summarise: Summariser | None = None
    ) -> None:
        """Load the file if it is small. `key` is its real path, and `path` its shown name."""
        self._file, self._path, self._summarise = file, path, summarise
        self.kind, self.size = kinds.kind_of(path), file.seek(0, os.SEEK_END)
        file.seek(0)
        self.document: Document | None = None
        largest = LARGEST_NOTEBOOK if self.kind == "notebook" else kinds.LARGEST
        if self.size <= largest and not (data := file.read(largest)).startswith(streams.GZIP):
            if not is_binary(data):
                held = _documents.get(key, lambda: Document(text_of(data), path), hash(data))
                self.document, self.size = held, held.size() if held.remark else len(held.text)
            elif self.kind != "log":  # A rotated log may begin with NULs.
                raise UsageError(f"{path} is a binary file. Use a tool that knows its format.")
        if self.document and self.kind == "other" and kinds.is_code(self.document.format):
            self.kind = "code"

    def view(self, policy: Policy, query: str = "", full: bool = False, lines: str = "") -> View:
        made = self._view(policy, query, full, lines)
        return made._replace(text=f"{made.text}\n{REPLACED}") if "\ufffd" in made.text else made

    def _view(self, policy: Policy, query: str, full: bool, lines: str) -> View:
        if lines.strip():
            made = self._range(lines)
        elif full:
            made = self._full()
        else:
            made = self._by_rule(policy.rule_for(self.kind, self.size, bool(query.strip())), query)
        if not self.document:
            return made
        text = "\n".join(filter(None, [self.document.remark, made.text]))
        if len(text) < len(self.document.text):
            return made._replace(text=text)
        return View(self.document.text, "full", self._symbols(None))

    def around(self, line: int) -> str:
        """Return the range that a line needs: the function that it is in, or its neighbours."""
        if self.document and line > len(self.document.lines):
            return str(line)
        definitions = self.document.outline.definitions if self.document else []
        holding = [each for each in definitions if each.start <= line <= each.end]
        for each in holding:
            if each.end - each.start < WHOLE and each.kind in ("function", "method"):
                return f"{each.start}-{each.end}"
        start, end = max(line - NEAR, 1), line + NEAR
        if holding and holding[-1].end - holding[-1].start < WHOLE:
            start, end = min(start, holding[-1].start), max(end, holding[-1].end)
        return f"{start}-{end}"

    def lines(self) -> Iterable[str]:
        return self.document.lines if self.document else streams.lines_in(self._file)

    def _by_rule(self, rule: Rule, query: str) -> View:
        """Read by the rule. A strategy that finds nothing hands over to the next simpler one."""
        asked = question.parse(query) if query.strip() else None
        strategy, budget = rule.strategy, rule.budget(self.size) - FOOTER
        if strategy == "full":
            return self._full()
        if strategy == "log_tail":
            return self._log(rule, asked)
        if strategy == "summarize" and (summary := self._summary(query, budget)):
            return summary
        preface = ""
        if asked and strategy in ("summarize", "extract", "grep_window"):
            found = self._extract(asked, budget, rule) if strategy != "grep_window" else None
            if found := found or self._windows(self.lines(), asked, rule, budget):
                return found
            preface = "[Nothing matches the query.]\n"
        outlined = None if strategy == "head" else self.document
        if outlined and (outline := skeleton.skeleton(outlined, budget)):
            return View(preface + outline, "skeleton")
        page, _ = streams.ranged(self.lines(), [(1, rule.lines)], budget)
        made = self._partial(page, "head", len(self.document.lines) if self.document else None)
        return made._replace(text=preface + made.text)

    def _extract(self, asked: Question, budget: int, rule: Rule) -> View | None:
        if not (self.document and self.document.outline.definitions):
            return None
        page, missed = extraction.extract(self.document, asked, self._path, budget, rule.at_most)
        spans = [pages.span(each.start, each.end) for each in missed]
        names = [f"{shorten(each.name, 50)} {pages.span(each.start, each.end)}" for each in missed]
        total = len(self.document.lines)
        return self._partial(page, "extract", total, names, *spans[:1]) if page else None

    def _windows(
        self, lines: Iterable[str], asked: Question, rule: Rule, budget: int
    ) -> View | None:
        page, more, total = streams.grep_window(lines, asked, rule.context, budget)
        names = [plural(more, "other matching line")] if more else []
        return self._partial(page, "grep_window", total, names) if page else None

    def _log(self, rule: Rule, asked: Question | None) -> View:
        """Return the matches and the digest: the answer may be an error without those words."""
        lines = map(logs.plain, self.lines())
        found = asked and self._windows(lines, asked, rule, rule.at_most // 4)
        matches = f"{found.text}\n[Apart from the query:]\n" if found else ""
        self._file.seek(0)
        digest = logs.digest(self._file, rule.lines, max(FOOTER, rule.at_most - len(matches)))
        return View(matches + digest.text, "log_tail")

    def _summary(self, query: str, budget: int) -> View | None:
        if not (self._summarise and self.document):
            return None
        summary = self._summarise("\n".join(self.document.lines), query, budget)
        footer = "[A model's summary, not the file's words. Get those with lines or full=true.]"
        return View(f"{summary[:budget]}\n{footer}", "summarize") if summary else None

    def _full(self) -> View:
        if self.document and self.size <= REPLY:
            text = "\n".join(self.document.lines) if self.document.remark else self.document.text
            return View(text, "full", self._symbols(None))
        return self._range("1-")._replace(strategy="full")

    def _range(self, asked: str) -> View:
        ranges, skipped = streams.ranges_of(asked)
        page, stop = streams.ranged(self.lines(), ranges, REPLY - FOOTER, skipped)
        total = len(self.document.lines) if self.document else None
        if not page:
            known = f" It has {plural(total, 'line')}." if total is not None else ""
            raise UsageError(
                f"{self._path} has no line {ranges[0][0]}.{known} Ask for earlier ones."
            )
        text = pages.rendered(page)
        if stop:
            rest = (
                f"{max(a, stop.line)}-{b or ''}" for a, b in ranges if b is None or b >= stop.line
            )
            hint = ",".join(rest)[:200] + (f"@{stop.offset}" if stop.offset else "")
            text += f'\n[That is all that one reply holds. Go on with lines="{hint}".]'
        elif total and len(page) < total:
            text += f"\n[The file has {plural(total, 'line')}; the others were left out.]"
        return View(text, "range", self._symbols(page))

    def _partial(
        self,
        page: Page,
        strategy: str,
        total: int | None,
        names: Iterable[str] = (),
        example: str = "",
    ) -> View:
        start = next(n for n in range(1, len(page) + 2) if n not in page)
        end = min([n for n in page if n > start] + [start + 100, (total or start + 99) + 1]) - 1
        if total == len(page):
            names, example = ["parts of long lines"], pages.span(1, total)
        footer = pages.left_out(len(page), total, list(names), example or pages.span(start, end))
        text = f"{pages.rendered(page)}\n{footer}"
        return View(text, strategy, self._symbols(page), frozenset(page))

    def _symbols(self, page: Page | None) -> frozenset[str]:
        if not self.document or self.kind != "code":
            return frozenset()
        starts = [start for start, _ in pages.runs(page or ())]
        return frozenset(
            each.name
            for each in self.document.outline.definitions
            if page is None or each.line in page or any(each.start <= n <= each.end for n in starts)
        )
