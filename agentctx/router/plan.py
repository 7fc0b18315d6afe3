"""What was decided for each block, and the request that follows from it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agentctx.api.route import BlockPlan, RoutePlan, Sizes
from agentctx.models.protocol import Image, Message
from agentctx.router import framing, images
from agentctx.router.blocks import ContextBlock, RouterConfig
from agentctx.router.crumbs import Labelled
from agentctx.router.lanes import Lane

CACHE_MARKS = 4  # The most that Anthropic's API takes.
DISCLAIMER = (
    "Text tokens are estimated from the text as it would be sent, exact values included. Images "
    "are counted by the provider's formula, and cached text in full. This is not a bill."
)


@dataclass(frozen=True)
class Routed:
    number: int
    block: ContextBlock
    lane: Lane
    reason: str
    text: str  # All that is sent as text.
    original_tokens: int
    routed_tokens: int
    body: str = ""  # The summary or the crumb, which is a part of `text`.
    values: tuple[Labelled, ...] = ()
    pages: tuple[images.Page, ...] = ()

    @property
    def _stem(self) -> str:
        """Return the files' stem. The number tells apart ids that would clean up alike."""
        return f"{self.number:04}-{re.sub(r'[^A-Za-z0-9_-]+', '_', self.block.id)[:60]}"

    @property
    def body_file(self) -> str:
        if not self.body:
            return ""
        is_crumb = self.lane == "crumb"
        return f"crumbs/{self._stem}.crumb" if is_crumb else f"summaries/{self._stem}.txt"

    @property
    def sidecar_file(self) -> str:
        return f"crumbs/{self._stem}-anchors.crumb" if self.values else ""

    @property
    def page_files(self) -> list[str]:
        return [f"images/{self._stem}-{n:03}.png" for n in range(1, len(self.pages) + 1)]

    def to_dict(self) -> BlockPlan:
        files = filter(None, [self.body_file, *self.page_files, self.sidecar_file])
        return {
            "block_id": self.block.id,
            "role": self.block.role,
            "lane": self.lane,
            "reason": self.reason,
            **sizes([self]),
            "anchor_count": len(self.values),
            "artifact": ",".join(files) or None,
        }


@dataclass(frozen=True)
class Plan:
    blocks: tuple[Routed, ...]
    config: RouterConfig
    mark: str

    def text(self) -> str:
        """Return all the native text of the routed request, each block under its role."""
        return "".join(framing.section(self.mark, each.block, each.text) for each in self.blocks)

    def whole(self) -> tuple[Message, ...]:
        """Return the request's messages with every block as it was given."""
        return self._messages(routed=False)

    def routed(self) -> tuple[Message, ...]:
        """Return the request's messages with every block in its lane's form."""
        return self._messages(routed=True)

    def _messages(self, routed: bool) -> tuple[Message, ...]:
        cached = [each.number for each in self.blocks if each.lane == "cache"][-CACHE_MARKS:]
        return tuple(
            Message(
                "user" if each.block.role == "tool" else each.block.role,
                framing.message(each.block, each.text if routed else each.block.content),
                tuple(Image("image/png", images.png(page)) for page in each.pages if routed),
                cache=each.number in cached,
                phase=str(each.block.metadata.get("phase") or ""),
            )
            for each in self.blocks
            if each.block.content.strip()  # APIs refuse an empty message.
        )

    def to_dict(self) -> RoutePlan:
        totals = sizes(self.blocks)
        before, after = totals["original_tokens"], totals["routed_tokens"]
        return {
            "blocks": [each.to_dict() for each in self.blocks],
            "totals": {
                **totals,
                "estimated_reduction_percent": round(100 * (before - after) / max(before, 1), 1),
                "exact_anchor_count": sum(len(each.values) for each in self.blocks),
                "images": sum(len(each.pages) for each in self.blocks),
                "lanes": dict(Counter(each.lane for each in self.blocks)),
            },
            "provider": self.config.provider,
            "disclaimer": DISCLAIMER,
        }


def sizes(blocks: Sequence[Routed]) -> Sizes:
    before = sum(each.original_tokens for each in blocks)
    after = sum(each.routed_tokens for each in blocks)
    return {
        "original_chars": sum(len(each.block.content) for each in blocks),
        "original_tokens": before,
        "routed_tokens": after,
        "estimated_text_tokens": before,
        "estimated_routed_tokens": after,
    }
