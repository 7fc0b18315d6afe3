"""The list in which each text of the history stands once."""

from agentctx.audit.subjects import Namer
from agentctx.operations.spend.usage import UNKNOWN


class Names:
    def __init__(self, name: Namer) -> None:
        self._name = name
        self.places: dict[str, int] = {}

    def place(self, text: str) -> int:
        """Return the text's place in the list. It must have passed the namer, for `--redact`."""
        return self.places.setdefault(text, len(self.places))

    def model(self, model: str | None) -> int | None:
        return None if model is None else self.place(self._name.model(model) or UNKNOWN)
