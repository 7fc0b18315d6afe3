"""The ledger as a tree, from causes down to files, commands and servers."""

from collections.abc import Iterable, Iterator

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static, Tree
from textual.widgets.tree import TreeNode

from agentctx.api.audit import AUDIT, Audit, LedgerLine
from agentctx.core.formats import count, percent
from agentctx.core.totals import PlainTotals
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Message, Pane, no_sessions
from agentctx.views import ledger
from agentctx.views.render.terminal import Page, bar, fit
from agentctx.views.totals import cost, headline

Trail = tuple[str, ...]  # The labels that lead to a line.
INDENT = 2
FIGURES = 36  # Columns that the figures after a label take.
WIDEST = 70


class Causes(Tree[Trail]):
    BINDINGS = [
        Binding("right,l", "unfold", show=False),
        Binding("left,h", "fold", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("enter", "select_cursor", "Open or close"),
    ]

    def action_unfold(self) -> None:
        if node := self.cursor_node:
            node.expand()

    def action_fold(self) -> None:
        if (node := self.cursor_node) and node.is_expanded and node.children:
            node.collapse()
        elif node and node.parent and not node.parent.is_root:
            self.move_cursor(node.parent)


class Ledger(Pane[Audit]):
    TITLE = "Ledger"
    BINDINGS = [("w", "app.open('waste')", "Waste")]

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.causes = Causes("")
        self.causes.show_root, self.causes.guide_depth = False, INDENT
        self._summary, self._notes = Static(), Static()

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.causes, self._notes

    def request(self, filters: Filters) -> Request[Audit]:
        return Call(AUDIT, filters.scope())

    def on_resize(self) -> None:
        self.redraw()

    def show(self, result: Audit) -> Message:
        tree, totals = self.causes, result["totals"]
        if not result["metrics"]["sessions"]:
            return no_sessions(result)
        if not result["ledger"]:
            return "These sessions recorded no usage, so there is nothing to divide among causes."
        room = max(20, min(WIDEST, self.app.size.width - FIGURES - 4))
        header = f"{'Where it went':<{room}}{'Cost':>11}{'':>6}{'Tokens':>8}"
        spent = headline(totals, result["metrics"]["sessions"])
        self._summary.update(Text(f"{spent}\n\n{header}", "bold"))
        self._notes.update(Page(ledger.notes(result)))
        opened = {node.data for node in _below(tree.root) if node.is_expanded}
        at, top = tree.cursor_node and tree.cursor_node.data, tree.scroll_offset.y
        line = tree.cursor_line

        def grow(parent: TreeNode[Trail], lines: list[LedgerLine], above: Trail) -> None:
            for each in lines:
                trail, children = (*above, each["label"]), each.get("children", [])
                label = _label(each, totals, room - INDENT * len(trail))
                node = parent.add(label, trail, expand=trail in opened, allow_expand=bool(children))
                grow(node, children, trail)

        tree.clear()
        grow(tree.root, result["ledger"], ())
        visible = [node.data for node in _below(tree.root, only_open=True)]
        tree.cursor_line = visible.index(at) if at in visible else max(0, line)
        tree.scroll_to(y=top, animate=False)
        return None


def _below(node: TreeNode[Trail], only_open: bool = False) -> Iterator[TreeNode[Trail]]:
    for child in node.children:
        yield child
        if child.is_expanded or not only_open:
            yield from _below(child, only_open)


def _label(line: LedgerLine, totals: PlainTotals, room: int) -> Text:
    share, spent = ledger.share(line, totals), cost(line["cost_usd"], totals)
    figures = f"{spent:>11}{percent(share):>6}{count(line['tokens']):>8} "
    arrow = "" if line.get("children") else "  "
    return Text.assemble(arrow, fit(line["label"], room), figures, (bar(share), "cyan"))
