"""The policy that chooses how each file is read."""

from typing import Annotated

from agentctx.cli import options, output
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, warn
from agentctx.core.formats import plural
from agentctx.core.text import safe, safe_lines

Which = Annotated[
    str | None,
    Argument(metavar="[POLICY]", help="A file, or default or full; else the one in use."),
]


def show(name: Which = None, repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Print a policy. Save it to a file to start one of your own."""

    def view(result: Result) -> None:
        if name is None:
            warn(f"In use: {result['name']}, from {result['source']}.")
        print(safe_lines(result["text"]).rstrip("\n"))

    output.show(dispatch("policy", name=name, repo=repo), as_json, view)


def check(name: Which = None, repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Say whether a policy is valid, and if not, where."""

    def view(result: Result) -> None:
        print(safe(f"{result['name']} is valid, with {plural(len(result['rules']), 'rule')}."))

    output.show(dispatch("policy", name=name, repo=repo), as_json, view)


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

    def view(result: Result) -> None:
        print(safe(f"The policy is now {result['name']}, as set in {result['file']}."))
        if result["overridden_by"]:
            warn(f"Here, {result['overridden_by']} overrides that.")

    output.show(
        dispatch("use_policy", here=True, name=name, shared=shared, repo=repo), as_json, view
    )


VERBS = [show, check, use]
