"""Claude Code sessions whose context grows large, with or without a threshold for compacting."""

from datetime import UTC, datetime, timedelta

from tests.support.transcripts import Claude


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def long(id, cwd="/work/kettle", steps=60, at=None, rereads=2, ago=20, version=None, **more):
    """Each step reads 5,000 tokens. Past `at` it compacts, and reads some files again."""
    session = Claude(id, cwd, days_ago(ago), **more)
    session.version = version
    session.prompt()
    for step in range(steps):
        if at and session.context + session.pending > at:
            summary = {"cache_read_input_tokens": session.context, "output_tokens": 2000}
            came = {
                "requestId": session.unique("summary"),
                "model": session.model,
                "usage": summary,
            }
            session.add(
                "attachment", attachment={"type": "model_call", "source": "compact", "came": came}
            )
            session.compact()
            for again in range(rereads):
                session.read(f"{step - again - 1}.py", size=20_000)
        session.read(f"{step}.py", size=20_000)
    return session.turn()
