"""JSON-RPC batches, which MCP 2025-03-26 requires and the SDK does not read."""

from typing import Any

Message = dict[str, Any]


class Batches:
    """Holds back the replies to a batch's requests, until they can be sent as one list."""

    def __init__(self) -> None:
        self._open: list[tuple[list[object], list[Message]]] = []  # Ids owed, and replies so far.

    def __bool__(self) -> bool:
        return bool(self._open)

    def split(self, received: Any) -> list[Any]:
        """Return the messages of one line. An empty list is no batch, but an invalid message."""
        if not (isinstance(received, list) and received):
            return [received]
        if ids := _owed(received):
            self._open.append((ids, []))
        return received

    def settle(self, id: object, reply: Message | None) -> list[Message] | Message | None:
        """Return what is to be sent now, if anything. A request that was cancelled has no reply."""
        for place, (owed, replies) in enumerate(self._open):
            if id in owed:
                owed.remove(id)
                replies += [reply] if reply else []
                return None if owed else self._open.pop(place)[1] or None
        return reply


def fault(message: Any) -> tuple[str | int | None, str] | None:
    """Return the id to answer under and the reason, if this is no valid JSON-RPC message."""
    id = message.get("id", 0) if isinstance(message, dict) else None
    if type(id) not in (int, str):
        return None, "Expected one JSON-RPC object, with a string or integer id."
    method = message.get("method", "a reply")
    roles = message.keys() & {"method", "result", "error"}
    if message.get("jsonrpc") != "2.0" or len(roles) != 1 or not (method and type(method) is str):
        return message.get("id"), "Expected a JSON-RPC 2.0 message."
    return None


def _owed(messages: list[Any]) -> list[object]:
    """Return the id of each reply that these messages call for. An invalid one is refused."""
    return [
        wrong[0] if (wrong := fault(each)) else each["id"]
        for each in messages
        if fault(each) or ("method" in each and "id" in each)
    ]


def cancelled(message: Message) -> str | int | None:
    """Return the id of the request that this message cancels, if it cancels one."""
    params = message.get("params")
    if message.get("method") == "notifications/cancelled" and isinstance(params, dict):
        id = params.get("requestId")
        return id if isinstance(id, str | int) else None
    return None


def error(id: str | int | None, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}
