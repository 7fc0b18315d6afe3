"""The models at hand, and the one that is picked."""

from typing import Annotated

from agentctx.api.models import MODELS, ModelsParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import conclude, present
from agentctx.views import models as views


def models(
    use: Annotated[
        str | None, Option("--use", metavar="NAME", help="Pick this model, or auto, or none.")
    ] = None,
    uses: Annotated[
        str | None,
        Option(
            "--for",
            metavar="USES",
            help="Any of architecture, rerank, mining and summarize, with commas; all; or none.",
        ),
    ] = None,
    test: Annotated[bool, Option("--test", help="Send the model one short request.")] = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List the language models at hand, or pick one. Nothing calls one until you do."""
    result = perform(MODELS, ModelsParams(use, uses, test))
    present(result, as_json, views.models)
    if not as_json:
        conclude(views.warnings(result))
