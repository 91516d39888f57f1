"""JSON lines to and from the engine."""

import contextlib
import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, Any

Line = dict[str, Any]


class Channel:
    """Safe to use from any thread."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.RLock()
        self._tickets = itertools.count()
        self._waiting: dict[int, Future[str]] = {}
        self._farewell = "Error: the engine ended before it answered. Check before you repeat this."
        self.is_closed = False
        self.handle: Callable[[Line], None] = lambda line: None

    def send(self, line: Line) -> None:
        data = json.dumps(line, allow_nan=False, default=_plain).encode() + b"\n"
        # An engine that is gone is noticed by `listen`.
        with self._lock, contextlib.suppress(OSError):
            self._outgoing.write(data)
            self._outgoing.flush()

    def send_event(self, run: str, event: Line) -> None:
        self.send({"type": "event", "run": run, "event": event})

    def call(self, request: Line, run: str | None = None) -> str:
        """Have the engine run a tool, and wait for its result."""
        ticket, answer = next(self._tickets), Future[str]()
        self._waiting[ticket] = answer
        if self.is_closed:
            return self._farewell
        request = {**request, "type": "call", "ticket": ticket}
        if run:
            self.send_event(run, request)
        else:
            self.send(request)
        try:
            return answer.result()
        except KeyboardInterrupt:
            if not run:
                self.send({"type": "stop", "ticket": ticket})
            raise

    def receive(self) -> Line | None:
        data = self._incoming.readline()
        return json.loads(data) if data else None

    def listen(self) -> None:
        """Deliver results, and pass all else to `handle`, until the engine ends."""
        while line := self.receive():
            if line["type"] == "result":
                self._waiting.pop(line["ticket"]).set_result(line["text"])
            elif line["type"] == "unavailable":
                self._farewell = line["text"]
            else:
                self.handle(line)
        self.is_closed = True
        while self._waiting:
            self._waiting.popitem()[1].set_result(self._farewell)


def _plain(value: Any) -> Any:
    """Scripts pass NumPy integers and `Path`s."""
    return value.__index__() if hasattr(value, "__index__") else str(value)
