"""A project's name for the team never holds what came before the host."""

from agentctx.core.git.identity import remote_name


def seeds():
    return [b"p@ss/w#rd", b"", b"a?b=c"]


def check(data):
    text = data.decode(errors="replace")
    assert "\0" not in remote_name(text)
    assert remote_name(f"https://ann:{text}@example.com/tea/kettle") in (
        "example.com/tea/kettle",
        "",
    )
