"""The dashboard under Textual's pilot, on real operations."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from agentctx.cli import dispatch
from agentctx.tui.app import Dashboard
from agentctx.tui.filters import Filters
from tests.support.transcripts import Claude


def piloted(test):
    @functools.wraps(test)
    def run(*args, **fixtures):
        asyncio.run(test(*args, **fixtures))

    return run


def session(name, cwd="/work/kettle", hours_ago=2):
    at = datetime.now(UTC) - timedelta(hours=hours_ago)
    return Claude(name, cwd, at.isoformat()).prompt()


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.press = app, pilot, pilot.press

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert self.app.is_running and time.monotonic() < deadline, self.text
            await asyncio.sleep(0.03)

    async def sees(self, *texts):
        await self.until(lambda: all(text in " ".join(self.text.split()) for text in texts))

    async def is_told(self, text):
        await self.until(lambda: any(text in each.message for each in self.app._notifications))

    async def types(self, text):
        await self.press(*text, "enter")


@asynccontextmanager
async def opened(perform=dispatch.perform_quietly, size=(80, 24), demo=False, **view):
    app = Dashboard(perform, Filters(**view), demo)
    async with app.run_test(size=size, notifications=True) as pilot:
        yield User(app, pilot)
