"""Kills processes at random moments, and counts the kills that interrupted their work."""

import os
import random
import time
from contextlib import suppress

import psutil

from agentctx.core import locks
from tests.support.home import until


def is_locked(path):
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not locks.Lock(descriptor).acquire(shared=True)
    finally:
        os.close(descriptor)


def has_state(process, *states):
    """One that has ended has every state."""
    try:
        return process.status() in (psutil.STATUS_ZOMBIE, *states)
    except psutil.NoSuchProcess:
        return True


def workers(process, module="agentctx."):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            if any(word.startswith(module) for word in child.cmdline()):
                found.append(child)
    return found


class Killer:
    """Its delays stretch after a hit and shrink after a miss, to span the work on any machine."""

    def __init__(self, seed, span):
        self.dice, self._span = random.Random(seed), span
        self.landed = self.missed = 0

    def strike(self, started, is_working, is_done=lambda: False, worker=None):
        """With `worker`, a module, the victim is a child that runs it. Returns whether it landed.

        The victim is suspended first, so that what is seen of its work still holds at the kill.
        """
        process = psutil.Process(started.pid)

        def victims():
            return workers(process, worker) if worker else [process]

        deadline = time.monotonic() + 60
        while not (is_working(process) and victims()) and not (has_state(process) or is_done()):
            assert time.monotonic() < deadline, "the work never began"
            time.sleep(0.001)
        time.sleep(self.dice.uniform(0, self._span))  # The random moment, not a wait.
        landed, family = False, []
        with suppress(psutil.NoSuchProcess, IndexError):
            (victim := self.dice.choice(victims())).suspend()
            until(lambda: has_state(victim, psutil.STATUS_STOPPED))
            landed = not has_state(victim) and bool(is_working(process))
            family = process.children(recursive=True)
            victim.kill()
        started.wait(120)
        until(lambda: all(map(has_state, family)))
        self.landed, self.missed = self.landed + landed, self.missed + (not landed)
        self._span *= 1.1 if landed else 0.6
        assert self.missed < 20 + 3 * self.landed, "the kills keep missing"
        return landed
