import os
import re
from pathlib import Path

import pytest

from support.terminal import Terminal

_UNSTABLE = {
    r"(?<=^ langshark  )\S+ +": "PLACE ",
    r"\d{4}-\d\d-\d\d": "YYYY-MM-DD",
    r"\d\d:\d\d:\d\d {6}|\d\d-\d\d-\d\d \d\d:\d\d": "hh:mm:ss      ",
    r"\d\d:\d\d:\d\d(\.\d+)?": "hh:mm:ss",
    r" +[\d.]+ m?s\b": " TIME",
    r"1f[0-9a-f]{4}…[0-9a-f]{6}": "xxxxxx…xxxxxx",
    r"1f[0-9a-f-]{34}": "CHECKPOINT",
}


@pytest.fixture
def shark(account):
    """Starts `langshark` on a terminal, with the arguments of `Terminal`."""
    terminals = []

    def start(*args, **options):
        terminals.append(Terminal(account, *args, **options))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def snapshot():
    """Waits for the screen in a file of `screens`. `UPDATE=1` writes the file."""

    def masked(terminal):
        text = terminal.text
        for pattern, mask in _UNSTABLE.items():
            text = re.sub(pattern, mask, text)
        return text

    def check(terminal, name):
        file = Path(__file__).with_name("screens") / f"{name}.txt"
        if os.environ.get("UPDATE"):
            file.write_text(masked(terminal))
        terminal.until(lambda: masked(terminal) == file.read_text(), f"the screen in {file.name}")

    return check
