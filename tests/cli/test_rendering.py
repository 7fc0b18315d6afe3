from html.parser import HTMLParser

import pytest
from rich.console import Console

from agentctx.views import blocks as b
from agentctx.views.render import html, markdown, terminal, text
from tests.support.transcripts import Claude

HOSTILE = '<img src=x>[red]\x1b]0;t\x07"><script>'
PROSE = b.Paragraph(HOSTILE, lead=HOSTILE)
BLOCKS = [
    *(kind(HOSTILE) for kind in (b.Title, b.Heading, b.Note, b.Line, b.Verbatim)),
    PROSE,
    b.Command(HOSTILE, HOSTILE),
    b.Table([HOSTILE, ""], [[HOSTILE, b.Bar(1, HOSTILE)]], [HOSTILE, ""]),
    b.Tiles([(HOSTILE, HOSTILE)]),
    b.Card(HOSTILE, HOSTILE, [PROSE]),
    b.Picture([HOSTILE], [PROSE]),
]


def on_a_terminal(blocks):
    with (console := Console(width=200, color_system=None)).capture() as captured:
        console.print(terminal.Page(blocks))
    return captured.get()


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: type(block).__name__)
def test_every_block_is_shown_as_text_in_every_medium(block):
    for render in (on_a_terminal, text.render, markdown.render, html.render):
        shown = render([block])
        assert "img src=x" in shown and "\x1b" not in shown
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(html.render([block]))
    assert not {"img", "script"} & set(tags)


def test_backticks_mark_commands_except_in_text_that_quotes_the_user():
    ours, theirs = b.Paragraph("Run `make`."), b.Paragraph("echo `date`", quotes=True)
    assert markdown.render([ours, theirs]) == "Run `make`.\n\necho \\`date\\`\n"
    page = html.render([ours, theirs])
    assert "Run <code>make</code>." in page and "echo `date`" in page


def test_the_audit_cuts_a_path_only_where_the_terminal_is_too_narrow(home):
    path = "services/payments/internal/gateway/adapters/" * 2 + "refunds.py"
    home.add(Claude().read(path, size=9000).turn())

    def row(**env):
        lines = home.cli("audit", "--all", "--days", "0", env=env).stdout.splitlines()
        return next(line for line in lines if line.startswith("File reads"))

    assert row().endswith(path) and row(COLUMNS="170").endswith(path)
    narrow = row(COLUMNS="90")
    assert len(narrow) == 90 and narrow.endswith("/refunds.py") and "…" in narrow
