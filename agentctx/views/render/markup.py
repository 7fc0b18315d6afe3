"""Builds HTML. Every string is escaped, unless this module made it."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources

from agentctx.core.text import safe


class Html(str):
    """Markup that is already safe."""

    __slots__ = ()


def tag(name: str, /, *children: str | Iterable[str], **attributes: object) -> Html:
    """Return an element. In an attribute's name, `_` becomes `-`, and is dropped at the end."""
    named = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(safe(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    flat = [part for child in children for part in ([child] if isinstance(child, str) else child)]
    inner = "".join(part if isinstance(part, Html) else escape(safe(part)) for part in flat)
    return Html(f"<{name}{named}>{inner}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> Html:
    def line(cell: str, texts: Sequence[str]) -> Html:
        sides = ("number" if side == ">" else None for side in align)
        return tag("tr", (tag(cell, t, class_=s) for t, s in zip(texts, sides, strict=True)))

    head = tag("thead", line("th", header)) if header else ""
    return tag("table", head, tag("tbody", (line("td", row) for row in rows)))


def data(id: str, value: object) -> Html:
    """Return an element that holds the value as JSON. With no "<" in it, nothing can end it."""
    text = json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")
    return tag("script", Html(text), type="application/json", id=id)


def page(title: str, body: Iterable[str], style: str = "", script: str = "") -> str:
    """Return one file that can load nothing, and can run no script but the one given."""
    style = resources.files(__package__).joinpath("page.css").read_text("utf-8") + style
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; script-src 'sha256-{digest}'"
        script = tag("script", Html(script), type="module")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n<style>{style}</style></head>\n"
        f"<body>{tag('main', body)}\n{script}</body></html>\n"
    )
