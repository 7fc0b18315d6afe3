"""`handoff`: what the brief saves beside resuming the session."""

from collections.abc import Iterator

from agentctx.api.handoff import FirstRequest, Handoff
from agentctx.core.formats import count, money, plural, session_name


def remarks(result: Handoff) -> Iterator[str]:
    """Yield what the brief leaves out and what it costs. They are no part of the brief."""
    messages, cost, size = result["messages"], result["cost"], count(result["tokens"])
    if result["title"]:
        yield f"Session: {session_name(result['session'], result['title'])}"
    if missing := messages["left_out"] + messages["shortened"]:
        total = plural(messages["total"], "message")
        yield f"Left out or shortened: {missing:,} of your {total}. A larger --budget keeps more."
    if cost is None:
        yield (
            f"The brief is about {size} tokens. What resuming would cost is unknown: "
            "agentctx has no measured usage for this session."
        )
        return
    resume, fresh, startup = cost["resume"], cost["fresh"], cost["startup_tokens"]
    resumed = resume["tokens"] or 0
    parts = f"{count(startup)} of start-up" if startup else "a start-up that a fork does not show"
    yield f"Resuming cold:  {_price(resume)} ({count(resumed)} tokens, start-up included)"
    yield f"From the brief: {_price(fresh)} (about {size} tokens, and {parts})"
    if resume["cost_usd"] is None:
        yield f"{cost['model']} has no known price. Add one under [prices] in settings."
        return
    yield (
        f"Each is the first request, written to the cache at the price of {cost['model']}. "
        "Files that the fresh session reads again are extra."
    )
    if cost["compacted_since"]:
        yield "The session was compacted after that measurement, so resuming costs less."
    elif cost["warm"]:
        yield "The session's cache is probably still warm, so resuming now costs less."
    elif fresh["tokens"] and fresh["tokens"] >= resumed:
        yield "This session is so short that the brief saves nothing."


def _price(request: FirstRequest) -> str:
    return "unknown" if request["cost_usd"] is None else money(request["cost_usd"])
