"""A case, and how it is timed and checked."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from requests import Response

# A case is not repeated once it has taken this many seconds, with its preparation.
ALLOWANCE = 1.0

numbers = itertools.count(1)


@dataclass
class Case:
    name: str
    work: Callable[..., object]
    expected: str | Callable[[], bool] = ""
    """Part of the result, or what holds afterwards. Without it, the work must raise if it fails."""
    prepare: Callable[[], object] | dict | None = None
    """Runs before each time, off the clock. If it is or gives a dict, that is the work's input."""

    def once(self) -> float:
        given = self.prepare() if callable(self.prepare) else self.prepare
        began = time.perf_counter()
        result = self.work(**given) if isinstance(given, dict) else self.work()
        seconds = time.perf_counter() - began
        text = text_of(result)
        if not (self.expected() if callable(self.expected) else self.expected in text):
            raise SystemExit(f"{self.name} has failed, with {text[:2000]}")
        return seconds

    def median(self, runs: int) -> float:
        """The first time only warms caches, unless it uses up the allowance."""
        deadline, times = time.perf_counter() + ALLOWANCE, [self.once()]
        while len(times) <= runs and time.perf_counter() < deadline:
            times.append(self.once())
        return statistics.median(times[1:] or times)


Cases = Iterator[Case]


def text_of(result: object) -> str:
    if not isinstance(result, Response):
        return str(result)
    if not result.ok:
        raise SystemExit(f"{result.url} gave {result.status_code}: {result.text}")
    return result.content.decode(errors="replace")


def require_cases(offered: Iterable[str], covered: Iterable[str]) -> None:
    if missing := sorted({*offered} - {*covered}):
        raise SystemExit(f"These have no case: {', '.join(missing)}.")
