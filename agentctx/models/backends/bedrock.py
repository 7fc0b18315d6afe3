"""Claude on Amazon Bedrock, with a Bedrock key or AWS's usual credentials."""

from agentctx.models import web
from agentctx.models.backends.anthropic_messages import converse
from agentctx.models.call import Call, sdk
from agentctx.models.protocol import ModelError, Reply


def complete(call: Call) -> Reply:
    anthropic = sdk("anthropic", "bedrock")
    region = call.variable("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_REGION_NAME")
    try:
        client = anthropic.AnthropicBedrock(
            base_url=call.url or None,
            aws_region=region or None,
            **({"api_key": call.key} if call.key else _credentials(call)),
            **web.client_options(anthropic, call),
        )
    except ValueError as error:
        raise ModelError(str(error)) from None
    return converse(anthropic, client, call)


def _credentials(call: Call) -> dict[str, str | None]:
    """Return AWS's credentials. Found late, a lack of them would pass for a billed request."""
    boto3, failures = sdk("boto3", "bedrock"), sdk("botocore.exceptions", "bedrock")
    names = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"
    key, secret, token = map(call.variable, names)
    if not (key and secret) and not call.offline:  # The other sources may use the network.
        try:
            if found := boto3.Session().get_credentials():
                key, secret, token = found.get_frozen_credentials()[:3]
        except (failures.BotoCoreError, failures.ClientError) as error:
            raise ModelError(f"AWS gave no credentials: {error}") from None
    if not (key and secret):
        raise ModelError("There are no AWS credentials. Set AWS_BEARER_TOKEN_BEDROCK, or log in.")
    return {"aws_access_key": key, "aws_secret_key": secret, "aws_session_token": token or None}
