from queue import Queue
from threading import Event

from agentctx.tui.loader import Call, Load, Loader


class Desk:
    """Operations that end when they are let go, and the screen's thread as a queue."""

    def __init__(self):
        self.gates, self.posted, self.shown = {"a": Event(), "b": Event()}, Queue(), []
        self.loader = Loader(self.perform, self.posted.put)

    def perform(self, op, params, progress):
        self.gates[op].wait(30)
        return op

    def ask(self, op):
        self.loader.send("pane", Load(Call(op, ()), self.shown.append, self.shown.append))

    def finish(self, op):
        self.gates[op].set()
        self.posted.get(timeout=30)()


def test_a_late_answer_never_replaces_a_newer_one():
    desk = Desk()
    desk.ask("a")
    desk.ask("b")
    desk.finish("b")
    desk.finish("a")
    assert desk.shown == ["b"]


def test_refreshes_during_an_operation_become_one_more_run():
    desk = Desk()
    for _ in range(5):
        desk.ask("a")
    desk.finish("a")
    desk.finish("a")
    assert desk.shown == ["a", "a"] and not desk.loader.running


def test_a_bug_in_an_operation_becomes_a_message():
    desk = Desk()
    desk.ask("no such gate")
    desk.finish("a")
    assert "unexpected KeyError" in desk.shown[0]
