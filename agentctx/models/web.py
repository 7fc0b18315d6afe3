"""HTTP for every back end: which addresses are allowed, one deadline, and the retries."""

import ipaddress
import json
import queue
import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from agentctx.core.version import VERSION
from agentctx.models.call import Call, Unanswered, late
from agentctx.models.protocol import ModelError

T = TypeVar("T")
ATTEMPTS = 3
LARGEST = 32 * 2**20  # Bytes of an answer that are read.


class Refused(ModelError):
    """An error status, or with status 0 no connection. Neither is billed."""

    def __init__(self, message: str, status: int = 0, again: bool = True, wait: float = 0) -> None:
        super().__init__(message)
        self.status, self.again, self.wait = status, again, wait


def is_offline(env: Mapping[str, str]) -> bool:
    return env.get("AGENTCTX_OFFLINE", "") not in ("", "0")


def host(url: str) -> str:
    """Return the host, or "" if the address is invalid. The rest of it may hold a key."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2]
    return ""


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    return False


def refusal(status: int, headers: Any, body: str) -> Refused:
    """Return the error for a status, with the retry rules that Anthropic and OpenAI document."""
    again = status in (408, 409, 429) or status >= 500
    again = {"true": True, "false": False}.get(headers.get("x-should-retry"), again)
    again = again and "insufficient_quota" not in body  # A 429 that waiting does not cure.
    with suppress(ValueError, LookupError, TypeError):
        body = str(json.loads(body)["error"]["message"])
    if status == 401:  # The body often quotes part of the key, which scrubbing would miss.
        body = "The key was refused. Check it."
    return Refused(f"HTTP {status}. {body}", status, again, _wait(headers))


def _wait(headers: Any) -> float:
    from email.utils import parsedate_to_datetime

    with suppress(TypeError, ValueError):
        return float(headers.get("retry-after-ms")) / 1000
    with suppress(TypeError, ValueError):
        return float(headers.get("retry-after"))
    with suppress(TypeError, ValueError):
        return float(parsedate_to_datetime(headers.get("retry-after")).timestamp() - time.time())
    return 0


def unreachable(url: str, reason: object) -> Refused:
    where = host(url) or "the server"
    return Refused(f"Cannot reach {where}: {reason}. Check the address, and that it is running.")


def retried(call: Call, send: Callable[[float], T]) -> T:
    """Send, and retry refusals. A request that may have been billed is never sent again."""
    deadline, attempt = time.monotonic() + call.seconds, 0
    while True:
        attempt += 1
        try:
            return within(deadline - time.monotonic(), send)
        except TimeoutError:
            raise late(call.seconds) from None
        except Refused as error:
            wait = error.wait if error.wait > 0 else 2**attempt / 4 * random.uniform(0.75, 1)
            if not error.again or attempt == ATTEMPTS or time.monotonic() + wait >= deadline:
                raise
        time.sleep(wait)


def within(seconds: float, send: Callable[[float], T]) -> T:
    """Send within the time. A socket's limit is for each read, so a trickle never meets it."""
    outcome: queue.SimpleQueue[tuple[T] | Exception] = queue.SimpleQueue()
    seconds = max(seconds, 0)

    def work() -> None:
        try:
            outcome.put((send(seconds + 1),))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise TimeoutError from None
    if isinstance(result, Exception):
        raise result
    return result[0]


def fetch(url: str, headers: dict[str, str], body: Any, seconds: float) -> Any:
    """Send JSON, and return the JSON answer. A redirect is refused: it would take the key along."""
    import httpx2

    headers = {"User-Agent": f"agentctx/{VERSION}"} | headers
    try:
        with (
            httpx2.Client(headers=headers, timeout=seconds, trust_env=not is_loopback(url)) as http,
            http.stream("POST" if body else "GET", url, json=body) as answer,
        ):
            data = next(answer.iter_bytes(LARGEST), b"")
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        raise unreachable(url, error) from None
    if answer.status_code != 200:
        raise refusal(answer.status_code, answer.headers, data.decode(errors="replace"))
    return json.loads(data.decode(errors="replace"))


def client_options(sdk: Any, call: Call) -> dict[str, Any]:
    """Return an SDK client's options. Its own retries would repeat billed requests, late."""
    client = sdk.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(call.url))
    return {"max_retries": 0, "http_client": client}


def through(sdk: Any, call: Call, create: Callable[..., Any], body: dict[str, Any]) -> Any:
    """Send through either official SDK, as both name their errors alike."""

    def send(seconds: float) -> Any:
        try:
            return create(**body, timeout=seconds)
        except sdk.APIStatusError as error:
            raise refusal(error.status_code, error.response.headers, error.response.text) from None
        except sdk.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
                raise unreachable(call.url, error.__cause__) from None
            raise Unanswered("The connection broke before the answer came. Try again.") from None

    return retried(call, send)
