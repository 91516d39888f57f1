"""Keeps one engine process running."""

import asyncio
import contextlib
import json
import logging
import secrets
import subprocess
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass

from .access import ServerAccess
from .command import end, find_command

_START_SECONDS = 30
_FIRST_RETRY_SECONDS = 0.1
_LAST_RETRY_SECONDS = 10.0


class EngineUnavailableError(Exception):
    """The engine is not running. The message gives the cause and the fix."""


@dataclass(frozen=True)
class Address:
    port: int
    secret: str


class Engine:
    """Supervises from a thread, as Jupyter's event loop on Windows cannot run subprocesses."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        # An address, or the reason why there is none. Pending while the engine starts.
        self._state: Future[Address | str] = Future()
        self._stopping = threading.Event()
        self._process_lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, access: ServerAccess) -> None:
        threading.Thread(
            target=self._supervise, args=[access], name="langstage-engine", daemon=True
        ).start()

    def stop(self) -> None:
        """Block until the engine has gone."""
        with self._process_lock:
            self._stopping.set()
        if self._process:
            end(self._process)

    async def address(self) -> Address:
        """Where the engine listens, waiting for it if it is starting."""
        try:
            started = asyncio.shield(asyncio.wrap_future(self._state))
            state = await asyncio.wait_for(started, _START_SECONDS)
        except TimeoutError:
            state = f"The engine did not start within {_START_SECONDS} s. Restart JupyterLab."
        if isinstance(state, str):
            raise EngineUnavailableError(state)
        return state

    def _supervise(self, access: ServerAccess) -> None:
        delay = _FIRST_RETRY_SECONDS
        while True:
            began = time.monotonic()
            try:
                status = self._run(access)
                cause = f"The engine exited with status {status}. See the Jupyter server's log."
            except OSError as error:
                cause = f"The engine cannot be started: {error}. Reinstall langstage-jupyter."
            if self._state.done():
                self._state = Future()
            self._state.set_result(cause)
            if time.monotonic() - began > _LAST_RETRY_SECONDS:
                delay = _FIRST_RETRY_SECONDS
            if self._stopping.wait(delay):
                return
            self._state = Future()
            if delay < _LAST_RETRY_SECONDS:
                self._log.warning("%s Starting it again.", cause)
            delay = min(2 * delay, _LAST_RETRY_SECONDS)

    def _run(self, access: ServerAccess) -> int | None:
        """Run the engine once, and return its exit status."""
        with self._process_lock:
            if self._stopping.is_set():
                return None
            process = self._process = subprocess.Popen(
                [find_command(), "--engine"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Out of the terminal's reach, so that Ctrl-C stops the server first.
                start_new_session=True,
            )
        assert process.stdin
        assert process.stdout
        secret = secrets.token_urlsafe(32)
        with process.stdout:
            # An engine that fails here has said why on the server's stderr.
            with contextlib.suppress(OSError, ValueError, KeyError):
                process.stdin.write(json.dumps({**access, "secret": secret}).encode() + b"\n")
                process.stdin.flush()
                port = json.loads(process.stdout.readline())["port"]
                self._state.set_result(Address(port, secret))
                process.wait()
            return end(process)
