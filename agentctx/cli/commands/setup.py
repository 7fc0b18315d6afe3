"""`agentctx setup`"""

from typing import Annotated

from agentctx.api.scope import ScopeParams
from agentctx.api.setup import SetUp
from agentctx.cli import options
from agentctx.cli.fast_parser import Option
from agentctx.cli.first_audit import audit_or_latest
from agentctx.cli.output import conclude, confirm, present, print_blocks, warn_blocks
from agentctx.core import caller
from agentctx.core.errors import AgentctxError
from agentctx.views import setup as views


def setup(
    undo: Annotated[
        bool, Option("--undo", help="Restore every file that it changed. The history stays.")
    ] = False,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Start the daemon, connect your agents, and show the first audit."""
    from agentctx.connect import agents, plan
    from agentctx.connect.setup import Setup, Undo
    from agentctx.core.folders import user_folders
    from agentctx.core.tokens import Tokenizer

    asking, folders = caller.current(), user_folders()
    change, say = (
        (Undo if undo else Setup)(asking, folders),
        warn_blocks if as_json else print_blocks,
    )

    def outcome() -> SetUp:
        rows = plan.by_agent(change.steps)
        return SetUp(agents=rows, daemon=change.daemon, left_alone=change.left_alone)

    say(views.proposed_undo(outcome()) if undo else views.proposed(outcome(), agents.found(asking)))
    if not dry_run:
        if change.is_pending:
            confirm("Undo this?" if undo else "Set this up?", yes)
        change.carry_out()
        say(views.undone(outcome()) if undo else views.done(outcome()))
    result, errors = outcome(), change.errors
    if not (undo or dry_run):
        Tokenizer(asking, folders).fetch()
        try:
            result["audit"] = audit_or_latest(ScopeParams(), screen=not as_json)
        except AgentctxError as error:
            errors.append(str(error))
    if as_json:
        present(result, as_json, lambda _: ())
    elif "audit" in result:
        print()
        present(result["audit"], as_json, views.first_audit)
    conclude(errors=errors)
