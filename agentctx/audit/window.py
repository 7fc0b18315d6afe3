"""A thread's context as a stack of slices, each of which collects what it cost to send again."""

from dataclasses import dataclass

from agentctx.core.events import Call, Item, Request
from agentctx.core.rates import Rates


@dataclass(slots=True, eq=False)
class Slice:
    """One thing in the context. Sizes are tokens, and costs are picodollars."""

    cause: str
    call: Call | None = None  # Whose result this is, or for output the call that it made.
    item: Item | None = None
    is_output: bool = False
    startup: bool = False
    server: str = ""  # Set on an MCP server's schemas.
    chars: int = 0
    size: int = 0
    entered_size: int = 0
    entered: int = -1  # The step that first sent it.
    sent: int = 0  # How many selected requests carried it.
    tokens: int = 0
    cost: int = 0
    new_tokens: int = 0  # Of those two, the part from when it was written or first sent.
    new_cost: int = 0
    blamed: int = 0  # The part of the cost that a finding about whole requests has claimed.
    marks: tuple[int, int, int] = (0, 0, 0)  # The running sums when it was last settled.


class Window:
    """The slices that a context holds now.

    Most requests pay one rate for nearly all of them. That rate goes into running sums, which a
    slice settles only when it changes, so a request costs work only for its uncached tail.
    """

    def __init__(self) -> None:
        self.slices: list[Slice] = []
        self.size = 0
        self._requests = self._rate = self._blamed = 0

    def push(self, piece: Slice, size: int, step: int) -> None:
        piece.size = piece.entered_size = size
        piece.entered, piece.marks = step, (self._requests, self._rate, self._blamed)
        self.slices.append(piece)
        self.size += size

    def shrink(self, size: int) -> None:
        """Shrink all slices in proportion, the startup last, as nothing says which were dropped."""
        self.settle()
        for startup in (False, True):
            group = [piece for piece in self.slices if piece.startup == startup]
            sizes = [piece.size for piece in group]
            loss = max(0, min(self.size - size, sum(sizes)))
            for piece, share in zip(group, shares(loss, sizes), strict=True):
                piece.size -= share
            self.size -= loss
        self.slices = [piece for piece in self.slices if piece.size]

    @property
    def startup_size(self) -> int:
        return sum(piece.size for piece in self.slices if piece.startup)

    def blame(self, rate: int) -> int:
        """Claim `rate` of what the next request pays for each token, and return the amount."""
        self._blamed += rate
        return self.size * rate

    def charge(self, request: Request, rates: Rates, rebuilt: int) -> int:
        """Bill a request to the slices, but return the cost of its `rebuilt` tokens instead."""
        read = request.cache_read
        base = rates.cache_read if read or request.cache_write else rates.input
        self._requests += 1
        self._rate += base
        end, intact = self.size, read + rebuilt
        hourly, written = read + request.cache_write_1h, read + request.cache_write
        if read or request.cache_write or rebuilt:
            for piece in reversed(self.slices):
                if end <= read:
                    break
                start = end - piece.size
                if intact <= start and written <= start:  # The usual cases: all at one rate.
                    piece.cost += piece.size * (rates.input - base)
                elif intact <= start and end <= hourly:
                    piece.cost += piece.size * (rates.cache_write_1h - base)
                elif intact <= start and hourly <= start and end <= written:
                    piece.cost += piece.size * (rates.cache_write - base)
                else:
                    uncached = start if start > read else read
                    own = uncached if uncached > intact else intact if intact < end else end
                    piece.tokens -= own - uncached
                    piece.cost -= (end - uncached) * base
                    if own < end:
                        piece.cost += _paid(request, rates, own, end)
                end = start
        return _paid(request, rates, read, intact) if rebuilt else 0

    def note_new(self, count: int, request: Request, rates: Rates) -> None:
        """Record what the request paid for the last `count` slices, which it is first to send."""
        end, read = self.size, request.cache_read
        for piece in self.slices[: -count - 1 : -1]:
            start = end - piece.size
            if not piece.is_output:  # That was new when the model wrote it.
                cached = max(0, min(read, end) - start)
                piece.new_tokens = piece.size
                piece.new_cost = cached * rates.cache_read + _paid(
                    request, rates, start + cached, end
                )
            end = start

    def settle(self) -> None:
        now = self._requests, self._rate, self._blamed
        for piece in self.slices:
            requests, rate, blamed = piece.marks
            piece.sent += now[0] - requests
            piece.tokens += piece.size * (now[0] - requests)
            piece.cost += piece.size * (now[1] - rate)
            piece.blamed += piece.size * (now[2] - blamed)
            piece.marks = now


def shares(total: int, weights: list[int]) -> list[int]:
    """Return whole numbers in proportion to the weights that add up to the total."""
    if len(weights) == 1:
        return [total if weights[0] else 0]
    left = sum(weights)
    parts = []
    for weight in weights:
        parts.append(total * weight // left if left else 0)
        total, left = total - parts[-1], left - weight
    return parts


def _paid(request: Request, rates: Rates, start: int, end: int) -> int:
    """Return what the request paid for its uncached tokens from `start` to `end`.

    A prompt is laid out as cache reads, one-hour writes, five-minute writes, then the rest.
    """
    hour, written = (
        request.cache_read + request.cache_write_1h,
        request.cache_read + request.cache_write,
    )
    if written <= start:
        return (end - start) * rates.input
    # Calls of min and max would take longer than all the rest.
    hour = start if hour < start else hour if hour < end else end
    written = written if written < end else end
    return (
        (hour - start) * rates.cache_write_1h
        + (written - hour) * rates.cache_write
        + (end - written) * rates.input
    )
