"""Routes blocks: it builds each lossy form, counts it, and takes it only if it is cheaper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from agentctx.core.errors import UsageError
from agentctx.core.text import safe
from agentctx.router import anchors, crumbs, framing, images, lanes
from agentctx.router.anchors import Anchor
from agentctx.router.blocks import ContextBlock, RouterConfig, checked
from agentctx.router.crumbs import Labelled
from agentctx.router.extracts import extract
from agentctx.router.lanes import Lane
from agentctx.router.plan import Plan, Routed

WORTHWHILE = 0.9  # Of the original. A smaller gain could be an error of the estimate.
MOST_PAGES = 20  # In one request. Beyond it, Anthropic's API takes only smaller images.
LONGEST_IN_IMAGES = 400_000  # Characters. More would not fit those pages.


class _Form(NamedTuple):
    lane: Lane
    reason: str
    text: str
    body: str = ""
    pages: tuple[images.Page, ...] = ()


def route_blocks(blocks: Iterable[ContextBlock], config: RouterConfig | None = None) -> Plan:
    """Return the plan, writing nothing. Raise `UsageError` for a bad block or a duplicate id."""
    listed = [checked(asdict(block), number) for number, block in enumerate(blocks)]
    for name, times in Counter(block.id for block in listed).items():
        if times > 1:
            raise UsageError(f"The id {name!r} is a duplicate. Give each block an id of its own.")
    router = _Router(listed, config or RouterConfig())
    return Plan(tuple(map(router.route, range(len(listed)))), router.config, router.mark)


class _Router:
    def __init__(self, blocks: Sequence[ContextBlock], config: RouterConfig) -> None:
        self.config, self.mark = config, framing.unused_mark(blocks)
        self._blocks, self._superseded = blocks, lanes.superseded(blocks)
        self._sent: set[str] = set()  # Values that an earlier lossy block has listed or quoted.
        self._labels = self._pages = 0

    def route(self, number: int) -> Routed:
        block = self._blocks[number]
        original = self._tokens(block, block.content)
        lane: Lane = "exact"
        if not (reason := lanes.protection(block, self.config)):
            lane, reason = lanes.choice(block, self.config)
            if block.id in self._superseded or lane not in ("exact", "cache"):
                if routed := self._shrunk(number, lane, reason, original):
                    return routed
                lane, reason = "exact", "With its exact values, no other lane is cheaper."
        return Routed(number, block, lane, reason, block.content, original, original)

    def _shrunk(self, number: int, lane: Lane, reason: str, original: int) -> Routed | None:
        block = self._blocks[number]
        found = anchors.find(block.content)
        kinds = {anchor.value: anchor.kind for anchor in found}
        values = tuple(
            Labelled(f"EXACT_{label}", kinds[value], value)
            for label, value in enumerate(kinds, self._labels + 1)
        )
        for form in self._forms(block, lane, reason, found, values):
            cost = self._tokens(block, form.text, form.pages)
            if cost <= WORTHWHILE * original and len(form.text) < len(block.content):
                self._sent.update(kinds)
                self._labels += len(values)
                self._pages += len(form.pages)
                lane, reason, text, body, pages = form
                return Routed(
                    number, block, lane, reason, text, original, cost, body, values, pages
                )
        return None

    def _forms(
        self,
        block: ContextBlock,
        lane: Lane,
        reason: str,
        found: Sequence[Anchor],
        values: Sequence[Labelled],
    ) -> Iterator[_Form]:
        """Yield the shorter forms that a block may take, the one that loses least first."""
        if later := self._superseded.get(block.id):
            body = f"[A read of {safe(block.metadata['reads'])}, superseded by a later one.]"
            reason = f"The same lines are read again in {later}."
            yield _Form("summary", reason, body + self._remaining_values(values, set()), body)
            return
        if lane == "image":
            if pages := self._as_pages(block, found, values):
                key = "".join(f"\n{each.label} {each.value}" for each in values)
                yield _Form(lane, reason, f"[Shown in images. {images.LEGEND}]{key}", pages=pages)
            lane, reason = "summary", "It is old tool output, and images do not pay or do not fit."
        ratio = self.config.crumb_ratio if lane == "crumb" else self.config.summary_ratio
        quotes, quoted = extract(block, found, ratio)
        body = f"[Extract]\n{quotes}"
        if lane == "crumb":
            # An id must not hold the mark of a header.
            body = crumbs.memory(block.id.replace("@", "_"), quotes)
            # A crumb breaks its lines at form feeds and the like too, which a value may hold.
            quoted = {value for value in quoted if value.splitlines() == [value]}
        yield _Form(lane, reason, body + self._remaining_values(values, quoted), body)

    def _remaining_values(self, values: Sequence[Labelled], quoted: set[str]) -> str:
        new = [value for _, _, value in values if value not in quoted and value not in self._sent]
        return "\n".join(["\n[Exact values in the rest]", *new]) if new else ""

    def _as_pages(
        self, block: ContextBlock, found: Sequence[Anchor], values: Sequence[Labelled]
    ) -> tuple[images.Page, ...]:
        text, room = block.content, MOST_PAGES - self._pages
        if not room or len(text) > LONGEST_IN_IMAGES or "EXACT_" in text:
            return ()
        labels, parts, done = {each.value: each.label for each in values}, [], 0
        for anchor in found:
            parts += [text[done : anchor.start], f"[{labels[anchor.value]}]"]
            done = anchor.end
        pages = images.layout("".join([*parts, text[done:]])) or ()
        return tuple(pages) if len(pages) <= room else ()

    def _tokens(self, block: ContextBlock, text: str, pages: Iterable[images.Page] = ()) -> int:
        formula = self.config.provider, self.config.image_detail
        pictures = sum(images.tokens(page.width, page.height, *formula) for page in pages)
        return framing.size(framing.section(self.mark, block, text)) + pictures
