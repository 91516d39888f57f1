import contextlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from support.terminal import Terminal

_UNSTABLE = {
    r"(?<=^ langshark  )(Stats of )?\S+ +": r"\1PLACE ",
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
def serve_json():
    """Serves what `answer(path, query)` returns, or a 500 for `None`, and gives the URL."""
    with contextlib.ExitStack() as stack:

        def start(answer):
            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    url = urlsplit(self.path)
                    body = answer(unquote(url.path), parse_qs(url.query))
                    self.send_response(500 if body is None else 200)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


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
