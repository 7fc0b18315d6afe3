"""A project's name for the team never holds what came before the host."""

from agentctx.team.naming import of_url


def seeds():
    return [b"p@ss/w#rd", b"", b"a?b=c"]


def check(data):
    text = data.decode(errors="replace")
    assert "\0" not in of_url(text)
    assert of_url(f"https://ann:{text}@example.com/tea/kettle") in ("example.com/tea/kettle", "")
