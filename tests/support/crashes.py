"""Kills one of the product's processes at a seeded point of a turn."""

import contextlib
import os
import random
import time
from dataclasses import dataclass

import psutil
import requests

from .events import StoredThread
from .graphs import SPEC, write_agent
from .lab import Lab, is_alive
from .turns import AskTurn, ChatTurn
from .waiting import PATIENCE, wait_until

_ARGUMENT_OF = {
    "engine": "--engine",
    "host": "langstage_jupyter.host",
    "kernel": "ipykernel_launcher",
    "jupyter": "langstage_jupyter.lab",
}
_LONGEST_OFFSET = 0.12
_COLD_KERNELS = 0.25


@dataclass(frozen=True)
class Crash:
    route: str
    agent: str
    victim: str
    seed: int

    def __str__(self):
        return f"{self.route}-{self.agent}-{self.victim}-{self.seed}"


class Site:
    """A folder with a lab on it. Both serve many crashes, and `--ask` runs there too."""

    def __init__(self, account, agent):
        self.account, self.root = account, account.workspace
        self._arguments = ["-a", SPEC] if agent == "graph" else []
        write_agent(self.root, "graph = agent()")
        self.lab = Lab(account, *self._arguments)

    def recover(self):
        """Start a lab if the last has ended, and wait until its engine answers."""
        if self.lab.process.poll() is not None:
            self.lab.stop()
            self.lab = Lab(self.account, *self._arguments)
        self.lab.wait_until_serving()
        wait_until(lambda: self.lab.get("langstage-jupyter/threads").ok, "an engine")

    def play(self, crash, script):
        """Run the script's turn up to its crash, and return the frames that a client got."""
        dice = random.Random(str(crash))
        point = dice.randint(1, script.events_before_hold)
        # Mostly short, as a save is over in a few milliseconds.
        offset = _LONGEST_OFFSET * dice.random() ** 2
        print(f"killing {1000 * offset:.1f} ms after event {point}")
        if crash.route == "local":
            turn = AskTurn(self.account, script.message, *self._arguments)
            parent = turn.engine
        else:
            if dice.random() < _COLD_KERNELS:
                self.stop_kernels()
            turn, parent = ChatTurn(self.lab, script.message), self.lab.process
        is_parent = (crash.route, crash.victim) == ("local", "engine")
        victim = parent if is_parent else wait_until(lambda: _find(parent, crash), "the victim")
        _wait_for_event(StoredThread(self.root, script.message), point)
        time.sleep(offset)
        victim.kill()
        wait_until(lambda: not is_alive(victim), "the victim to end")
        script.hold.release()
        with contextlib.suppress(requests.exceptions.ChunkedEncodingError):
            turn.finish()
        if crash.victim == "jupyter":
            self.lab.process.wait(PATIENCE)
        return turn.frames if crash.route == "server" else []

    def stop_kernels(self):
        for session in self.lab.sessions():
            self.lab.request("DELETE", f"api/sessions/{session['id']}")

    def strays(self):
        """The processes in this folder that the running lab does not own, or has twice."""
        found, owned = self._processes(), []
        if self.lab.process.poll() is None:
            owned = [self.lab.process, *self.lab.process.children(recursive=True)]
        twins = [twin for role in _ARGUMENT_OF for twin in _playing(role, found)[1:]]
        return [process for process in found if process not in owned or process in twins]

    def close(self):
        self.lab.stop()
        for process in self._processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def _processes(self):
        """An orphan has lost its parent, but keeps its working folder."""
        folder = os.fspath(self.root.resolve())
        return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == folder]


def _playing(role, processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if _ARGUMENT_OF[role] in process.cmdline():
                found.append(process)
    return found


def _find(parent, crash):
    return next(iter(_playing(crash.victim, parent.children(recursive=True))), None)


def _wait_for_event(thread, number):
    """Text is not counted, as its deltas merge. `wait_until` would look too seldom."""
    deadline = time.monotonic() + PATIENCE
    while sum(event["type"] != "text" for event in thread.events()) < number:
        assert time.monotonic() < deadline, f"no event {number} in {thread.events()}"
        time.sleep(0.002)
