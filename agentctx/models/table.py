"""Every back end, by the first part of a model's name. A new one is a file and a row."""

import re
from typing import NamedTuple

from agentctx.core.errors import UsageError
from agentctx.core.settings import Gateway
from agentctx.models.call import first
from agentctx.models.protocol import ModelError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# Claude Code resolves these itself. Until it has, a member of the family gives the price.
ALIASES = {
    "haiku": "claude-haiku-5-5",
    "sonnet": "claude-sonnet-5-6",
    "opus": "claude-opus-5-6",
    "fable": "",
}


class Backend(NamedTuple):
    module: str  # Has `complete(call) -> Reply`.
    example: str
    url: str = ""
    url_variables: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    needs_key: bool = False
    program: str = ""
    extra: str = ""
    free: bool = False


# In the order in which `auto` tries them.
BACKENDS = {
    "cli": Backend("claude_cli", "haiku", "", ("ANTHROPIC_BASE_URL",), program="claude"),
    "codex-cli": Backend("codex_cli", "default", "", ("OPENAI_BASE_URL",), program="codex"),
    "ollama": Backend("compatible", "mistral", "127.0.0.1:11434", ("OLLAMA_HOST",), free=True),
    "lmstudio": Backend(
        "compatible",
        "MODEL",
        "http://127.0.0.1:1234/v1",
        ("LMSTUDIO_BASE_URL", "LM_STUDIO_API_BASE"),
        ("LMSTUDIO_API_KEY", "LM_API_TOKEN"),
        free=True,
    ),
    "bedrock": Backend(
        "bedrock",
        "global.anthropic.claude-haiku-4-5-20251001-v1:0",
        "",
        ("ANTHROPIC_BEDROCK_BASE_URL",),
        ("AWS_BEARER_TOKEN_BEDROCK",),
        extra="bedrock",
    ),
    "vertex_ai": Backend(
        "vertex",
        "claude-haiku-4-5@20251001",
        "",
        ("ANTHROPIC_VERTEX_BASE_URL",),
        ("CLOUDSDK_AUTH_ACCESS_TOKEN",),
        extra="vertex",
    ),
    "azure": Backend(
        "azure",
        "DEPLOYMENT",
        "",
        ("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"),
        ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        needs_key=True,
        extra="azure",
    ),
    "anthropic": Backend(
        "anthropic_messages",
        "claude-haiku-4-5",
        "https://api.anthropic.com",
        ("ANTHROPIC_BASE_URL",),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        needs_key=True,
        extra="anthropic",
    ),
    "openai": Backend(
        "openai_responses",
        "gpt-4o-mini",
        "https://api.openai.com/v1",
        ("OPENAI_BASE_URL",),
        ("OPENAI_API_KEY",),
        needs_key=True,
        extra="openai",
    ),
    "gemini": Backend(
        "compatible",
        "gemini-2.5-flash",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_BASE_URL",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        needs_key=True,
    ),
    "groq": Backend(
        "compatible",
        "llama-3.3-70b-versatile",
        "https://api.groq.com/openai/v1",
        ("GROQ_BASE_URL",),
        ("GROQ_API_KEY",),
        needs_key=True,
    ),
    "proxy": Backend(
        "compatible", "custom", "", ("AGENTCTX_GATEWAY_URL",), ("AGENTCTX_GATEWAY_KEY",)
    ),
    "mock": Backend("mock", "default", free=True),
}
_SPELLINGS = {
    "claude": "cli",
    "claude-cli": "cli",
    "codex": "codex-cli",
    "gateway": "proxy",
    "lm_studio": "lmstudio",
    "ollama_chat": "ollama",
    "vertex": "vertex_ai",
}


def parse(name: str) -> tuple[str, str]:
    """Return the back end and its own name for the model."""
    prefix, slash, model = name.strip().partition("/")
    backend = _SPELLINGS.get(prefix.lower(), prefix.lower())
    if not slash and backend in ("cli", "codex-cli", "mock"):
        return backend, "default"
    if not slash and (prefix in ALIASES or prefix.startswith("claude-")):
        backend, model = "cli", prefix
    if backend not in BACKENDS or not re.fullmatch(r"[\w@][^\s]*", model):
        raise UsageError(
            f"{name!r} is not a model. Write one as cli/haiku or ollama/mistral, beginning with "
            f"one of {', '.join(BACKENDS)}. `agentctx models` lists those at hand."
        )
    return backend, model


def address(backend: str, env: dict[str, str], gateway: Gateway) -> str:
    row = BACKENDS[backend]
    url = first(env, row.url_variables) or (gateway.base_url if backend == "proxy" else row.url)
    if backend == "ollama":
        # OLLAMA_HOST is also where the server listens: it may lack a scheme, a host or a port.
        if "://" not in url:
            host, _, path = url.partition("/")
            url = f"http://{host}{'' if re.search(r':[0-9]+$', host) else ':11434'}/{path}"
        url = re.sub(r"://(0\.0\.0\.0|\[::\])?:", "://127.0.0.1:", url)
    url = url.rstrip("/")
    if backend == "groq" and not url.endswith("/v1"):  # Groq's own SDK takes the bare host.
        return f"{url}/openai/v1"
    return f"{url}/v1" if backend in ("ollama", "lmstudio") and not url.endswith("/v1") else url


def headers(gateway: Gateway, env: dict[str, str]) -> dict[str, str]:
    def value(found: re.Match[str]) -> str:
        if not (given := first(env, (found[1],))):
            raise ModelError(f"The gateway's headers name {found[1]}, which is not set. Set it.")
        return given

    return {name: _VARIABLE.sub(value, text) for name, text in gateway.headers.items()}
