"""Reading and replacing a file of the user's, or saying why it was left alone."""

import codecs
import os
from pathlib import Path

from agentctx.core.confinement import open_regular
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically

UNSAFE = "is laid out in a way that agentctx cannot change safely"


def refusal(path: Path, why: str, remedy: str = "Correct it first.") -> AgentctxError:
    return AgentctxError(f"{path} {why}, so it was left alone. {remedy}")


def read(path: Path) -> bytes | None:
    try:
        with open_regular(path.resolve()) as file:
            return file.read()
    except FileNotFoundError:
        return None
    except (OSError, RuntimeError) as error:  # The second is a loop of links.
        raise refusal(path, f"cannot be read ({getattr(error, 'strerror', error)})") from error


def write(path: Path, data: bytes | None, mode: int = 0o600) -> None:
    """Replace the file's contents, or delete it if `data` is None. A new file gets the mode.

    A link stays, and the change is made where it leads.
    """
    if path.exists() and not os.access(path, os.W_OK):
        raise refusal(path, "is read-only")
    try:
        if data is None:
            path.resolve().unlink(missing_ok=True)
        else:
            write_atomically(path, data, mode)
    except OSError as error:
        raise refusal(path, f"cannot be written ({error.strerror})") from error


def encoded(text: str, like: bytes | None) -> bytes:
    """Return the text as UTF-8, with a byte order mark if `like` has one.

    A lone surrogate becomes JSON's escape again.
    """
    mark = codecs.BOM_UTF8 * (like or b"").startswith(codecs.BOM_UTF8)
    return mark + text.encode(errors="backslashreplace")
