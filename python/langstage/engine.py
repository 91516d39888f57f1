"""The Rust process that serves for a `CoworkApp`."""

import subprocess
from pathlib import Path

from langstage_jupyter.channel import Channel, Line
from langstage_jupyter.command import end, find_command

_BAD_VALUES = {"BadUsage", "BadSettings", "BadAgentSpec"}


class Engine:
    """It ends when its stdin closes, and so with this process."""

    def __init__(self, request: Line, folder: Path) -> None:
        self.process = subprocess.Popen(
            [find_command("langstage"), "embedded"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Interrupting a notebook's cell is not to end the server.
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        self.channel = Channel(self.process.stdout, self.process.stdin)
        self.channel.send(request)

    def expect(self) -> Line:
        """Its next line, unless that is a refusal."""
        line = self.channel.receive()
        if line is None:
            raise RuntimeError(f"langstage ended with the code {self.process.wait()}.")
        if line["type"] == "refused":
            raise (ValueError if line["kind"] in _BAD_VALUES else RuntimeError)(line["message"])
        return line

    def close(self, timeout: float = 5.0) -> None:
        end(self.process, timeout)
