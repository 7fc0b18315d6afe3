"""Gives a trial what its arm calls for, and keeps all of that away from the user's own records."""

import json
import re
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agentctx.client import address, daemon_process
from agentctx.contextlayer import activity, blocks, brief, delivery, sync
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import processes
from agentctx.core.caller import LOCATIONS
from agentctx.core.errors import AgentctxError
from agentctx.rig.arms import Arm, Server
from agentctx.rig.runners.runner import Assignment
from agentctx.service.spec import launcher

START_SECONDS = 90  # For a service to open its port.
_MARKERS = blocks.Markers("<!-- instructions: start -->", "<!-- instructions: end -->")


class Unavailable(AgentctxError):
    """The arm could not be set up, which says nothing about how good it is."""


@contextmanager
def set_up(arm: Arm, job: Assignment, instructions_file: str) -> Iterator[None]:
    """Prepare the workspace, environment and servers of a trial. Its service ends on exit."""
    values = {"workspace": str(job.work), "port": str(_free_port()) if arm.service else ""}

    def filled(text: str, variables: bool = True) -> str:
        text = re.sub(r"(?<!\$)\{(workspace|port)\}", lambda found: values[found[1]], text)
        return re.sub(r"\$\{(\w+)\}", lambda v: job.env.get(v[1], ""), text) if variables else text

    with ExitStack() as stack:
        if arm.setup:
            ended = processes.run(
                ["sh", "-c", filled(arm.setup, False)], job.work, job.env, job.seconds
            )
            if ended.code != 0:
                raise Unavailable(
                    f"a set-up command that succeeds ({ended.last_words or 'it said nothing'})"
                )
        if arm.service:
            _start_service(stack, filled(arm.service, False), int(values["port"]), job)
        for name, server in arm.mcp.items():
            env = {key: text for key, value in server.env.items() if (text := filled(value))}
            job.servers[name] = Server(filled(server.command), [*map(filled, server.args)], env)
        job.env |= {name: filled(value) for name, value in arm.env.items()}
        job.settings, job.subagent_model, job.effort = arm.settings, arm.subagent_model, arm.effort
        job.means = job.means._replace(model=arm.model or job.means.model)
        if arm.policy:
            _give_readers(arm.policy, job)
        workspace = job.workspace()
        texts = [
            filled(arm.instructions, False),
            _write_brief(workspace, job.prompt) if arm.brief else "",
        ]
        job.instructions = "\n\n".join(filter(None, texts))
        if job.instructions:
            workspace.edit(
                instructions_file,
                lambda old, end: blocks.with_block(
                    old, end, instructions_file, job.instructions, _MARKERS
                ),
            )
        yield


def _write_brief(workspace: Workspace, prompt: str) -> str:
    sync.scaffold(workspace)
    sync.run(workspace)
    body = brief.make(workspace, prompt, activity.Past(), []).body
    delivery.begin(workspace, prompt, body, "", [])
    return delivery.as_delivered(prompt, body, "")


def _give_readers(policy: str, job: Assignment) -> None:
    """Add agentctx's MCP server, with a home of its own in which it starts no daemon."""
    home = job.private / "home"
    (stopped := Path(address.stopped_path(str(home)))).parent.mkdir(mode=0o700, parents=True)
    stopped.touch()
    (file := job.private / "policy.yaml").write_text(policy, "utf-8")
    job.policy, job.env["AGENTCTX_POLICY"] = policy, str(file)
    for settings in (home / ".config", home / "Library/Application Support"):
        (settings / "agentctx").mkdir(parents=True)
        (settings / "agentctx/settings.toml").write_text(
            f"[reading]\npolicy = {json.dumps(str(file))}\n"
        )
    env = dict.fromkeys([*LOCATIONS, "XDG_STATE_HOME", "XDG_CACHE_HOME"], "")
    env |= {"HOME": str(home), "AGENTCTX_AUDIT_DB": str(job.store), "AGENTCTX_OFFLINE": "1"}
    program, *args = launcher(job.home)
    job.servers["agentctx"] = Server(program, [*args, "mcp", "--repo", str(job.work)], env)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _start_service(stack: ExitStack, command: str, port: int, job: Assignment) -> None:
    said = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    service = stack.enter_context(
        processes.started(["sh", "-c", command], job.work, job.env, said, said)
    )

    def is_open() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    daemon_process.eventually(lambda: service.poll() is not None or is_open(), START_SECONDS)
    if not is_open():
        raise Unavailable(
            f"a service that opens its port ({' '.join(processes.end_of(said).split())[-300:]})"
        )
