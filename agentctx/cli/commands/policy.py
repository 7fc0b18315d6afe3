"""The policy that chooses how each file is read."""

from typing import Annotated

from agentctx.api.readers import POLICY, USE_POLICY, PolicyParams, UsePolicyParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present, warn
from agentctx.views import readers as views

Which = Annotated[
    str | None,
    Argument(metavar="[POLICY]", help="A file, or default or full; else the one in use."),
]


def show(name: Which = None, repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Print a policy. Save it to a file to start one of your own."""
    result = perform(POLICY, PolicyParams(name, repo))
    if name is None and not as_json:
        warn(f"In use: {result['name']}, from {result['source']}.")
    present(result, as_json, views.text)


def check(name: Which = None, repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Say whether a policy is valid, and if not, where."""
    present(perform(POLICY, PolicyParams(name, repo)), as_json, views.policy_checked)


def use(
    name: Annotated[str, Argument(metavar="POLICY", help="A file, or default or full.")],
    shared: Annotated[
        bool, Option("--shared", help="For this repository, in .ai-context/config.toml.")
    ] = False,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Check a policy, and use it from now on."""
    result = perform(USE_POLICY, UsePolicyParams(name, shared, repo))
    present(result, as_json, views.policy_set)
    if result["overridden_by"] and not as_json:
        warn(f"Here, {result['overridden_by']} overrides that.")


VERBS = [show, check, use]
