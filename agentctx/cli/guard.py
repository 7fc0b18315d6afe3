"""`agentctx hook guard AGENT SETTINGS [PROCESS]`: the guard's hook.

An agent waits for it at every prompt. So the operations and views are imported only once there may
be something to say, and whatever goes wrong, the hook prints nothing and exits with 0.
"""

import _thread
import json
import os
import sys
import time
from contextlib import suppress

from agentctx.core.hook_events import END, START
from agentctx.guard import notes, rows, tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentctx.api.base import Op, P, R
    from agentctx.api.guard import HookSession, Moment
    from agentctx.core.agent_traits import GuardHooks

TIMEOUT_SECONDS = 3.0
HANDOFF_TIMEOUT_SECONDS = 8.0  # A handoff reads a whole transcript, and has no second chance.
# Agents handle these themselves. Should one pass them on, a spent budget must not lock them out.
WAYS_OUT = "/clear", "/new", "/compact", "/compress", "/exit", "/quit"

Answer = dict[str, object]


def run(args: list[str]) -> None:
    """Read one event from standard input, and print the answer, if there is one."""
    hook, answer, finishing = None, {}, _thread.allocate_lock()
    with suppress(Exception):
        hook = Hook({} if sys.stdin.isatty() else json.load(sys.stdin.buffer), *args)
        # A thread, because no signal interrupts SQLite while it waits for another writer.
        _thread.start_new_thread(_give_up, (hook.timeout(), finishing))
        answer = hook.answer()
    finishing.acquire()
    with suppress(Exception):
        if hook and hook.finish() and answer:
            print(json.dumps(answer), flush=True)


def _give_up(seconds: float, finishing: _thread.LockType) -> None:
    """Exit without a word. The next call reads on from the store's last commit."""
    time.sleep(seconds)
    if finishing.acquire(blocking=False):
        os._exit(0)


class Hook:
    """One event of one session. It raises if the event is not one that an agent would send."""

    def __init__(
        self, event: "dict[str, Any]", agent: str, settings: str, process: str = ""
    ) -> None:
        self._notes, self._now = notes.Notes(os.path.expanduser("~"), agent), int(time.time() * 1e3)
        hooks, self._session = rows.hooks_of(agent, self._notes.path(".hooks")), event["session_id"]
        if not hooks or not notes.is_plain_id(self._session):
            raise ValueError("not a session that can be guarded")
        self._hooks: GuardHooks = hooks
        self._event, self._agent, self._settings, self._process = event, agent, settings, process
        self._name, self._transcript = event["hook_event_name"], event.get("transcript_path") or ""
        self._note = self._saved = self._notes.load(self._session)

    def timeout(self) -> float:
        """Return the seconds for which the agent may be kept waiting."""
        is_handing_over = self._event.get("source") == "clear" or self._note.awaits
        return HANDOFF_TIMEOUT_SECONDS if is_handing_over else TIMEOUT_SECONDS

    def answer(self) -> Answer:
        """Return what to tell the agent, which may be nothing."""
        handlers = {START: self._start, END: self._end, self._hooks.prompt: self._prompt}
        handlers |= {event: self._step for event, _ in self._hooks.steps}
        return handlers[self._name]()

    def finish(self) -> bool:
        """Save the note, and return whether the answer may be given.

        Advice that cannot be noted would come again and again, and would hold a prompt for ever.
        """
        is_noted = self._note == self._saved or self._notes.save(self._session, self._note)
        return is_noted or self._note.told_of == self._saved.told_of

    def _start(self) -> Answer:
        self._notes.prune(self._now)
        self._mark_as_open()
        if self._event.get("source") == "clear":
            return self._after_clear()
        return self._advise("resume") if self._event.get("source") == "resume" else {}

    def _end(self) -> Answer:
        cleared = self._event.get("reason") == "clear"
        if cleared:
            self._mark_as_open()  # The guard may have been connected in mid-session.
        self._note = self._note._replace(ended_at=self._now, cleared=cleared)
        return {}

    def _prompt(self) -> Answer:
        prompt = self._event.get("prompt") or ""
        if prompt.partition(" ")[0].strip() in WAYS_OUT:
            return {}
        self._mark_as_open()
        ended, self._note = self._note.unreported, self._note._replace(unreported="")
        done = "ended a subagent and refused this prompt" if ended else "refused this prompt"
        if reason := self._refusal(done):
            return {"decision": "block", "reason": reason}
        if self._event.get("agent_id") or prompt.startswith(self._hooks.own_prompts):
            return {}
        if previous := self._note.awaits:
            self._note = self._note._replace(awaits="")
            return self._for_model(self._handoff(previous)[0])
        return self._advise("prompt")

    def _step(self) -> Answer:
        """End a subagent once a budget is spent. The agent would tell nobody why, so we do."""
        if self._event.get("agent_id"):
            if not (reason := self._refusal("ended a subagent")):
                return {}
            self._note = self._note._replace(unreported=reason)
            return {"continue": False, "stopReason": reason}
        if not (reason := self._note.unreported):
            return {}
        from agentctx.views.guard import FOR_PARENT

        self._note = self._note._replace(unreported="")
        return {"systemMessage": reason} | self._for_model(FOR_PARENT)

    def _advise(self, moment: "Moment") -> Answer:
        last = tail.read(self._transcript, self._hooks, self._note.offset)
        if moment == "prompt":
            self._note = self._note._replace(offset=last.size)
        if not tail.may_be_news(last, self._note, self._now):
            return {}
        from agentctx.api.guard import GUARD_OCCASION, OccasionParams
        from agentctx.views.guard import advice

        counsel = _perform(GUARD_OCCASION, OccasionParams(self._where(), moment))
        if not counsel["occasion"]:
            return {}
        text = advice(counsel["occasion"], counsel, moment, _program())
        self._note = self._note._replace(told_of=last.at, told_context=last.context)
        return {"decision": "block", "reason": text} if counsel["hold"] else {"systemMessage": text}

    def _refusal(self, what: str) -> str:
        """Return why `what` is done, if a budget that stops is spent."""
        if not _mentions(self._settings, b"stop"):
            return ""
        from agentctx.api.guard import GUARD_BUDGET

        if not (overruns := _perform(GUARD_BUDGET, self._where())["overruns"]):
            return ""
        from agentctx.views.guard import refusal

        return refusal(overruns, what, _program())

    def _after_clear(self) -> Answer:
        self._notes.save(self._session, self._note)  # The operation compares it with the others.
        text, told, previous = self._handoff("")
        answer: Answer = {"systemMessage": told} if told else {}
        if not text:
            return answer
        self._notes.save(previous, self._notes.load(previous)._replace(handed_on=True))
        if not self._hooks.handoff_with_prompt:
            return answer | self._for_model(text)
        self._note = self._note._replace(awaits=previous)
        return answer

    def _handoff(self, previous: str) -> tuple[str, str, str]:
        """Return the handoff, what to tell the user, and the session that was handed over."""
        from agentctx.api.guard import GUARD_HANDOFF, ClearedParams
        from agentctx.views.guard import handed_over

        found = _perform(GUARD_HANDOFF, ClearedParams(self._where(), previous))
        told = handed_over(found, self._hooks.without_handoff, _program())
        return found["text"], told, "".join(found["sessions"][:1])

    def _for_model(self, text: str) -> Answer:
        output = {"hookEventName": self._name, "additionalContext": text}
        return {"hookSpecificOutput": output} if text else {}

    def _mark_as_open(self) -> None:
        folder = notes.folder_mark(self._event.get("cwd") or "")
        self._note = self._note._replace(process=self._process, folder=folder, seen_at=self._now)
        self._note = self._note._replace(ended_at=0, cleared=False, handed_on=False)

    def _where(self) -> "HookSession":
        from agentctx.api.guard import HookSession

        return HookSession(self._agent, self._session, self._transcript)


def _mentions(path: str, word: bytes) -> bool:
    """Return whether the word is in the file, also as UTF-16. Parsing it would take too long."""
    with suppress(OSError), open(path, "rb") as file:
        return word in file.read().replace(b"\0", b"")
    return False


def _perform(op: "Op[P, R]", params: "P") -> "R":
    from agentctx.cli.dispatch import perform_quietly

    return perform_quietly(op, params, lambda done, total: None)


def _program() -> str:
    """Return how to call agentctx from the agent's shell, whose PATH is the hook's own."""
    import shlex
    import shutil

    from agentctx.service.spec import launcher

    words = launcher(os.path.expanduser("~"))
    return "agentctx" if words == [shutil.which("agentctx")] else shlex.join(words)
