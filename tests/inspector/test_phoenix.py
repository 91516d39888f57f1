"""Links to Phoenix, against a server with the two routes that its REST API documents.

`tests/outside/test_real_phoenix.py` follows one on a real Phoenix.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from support.lab import free_port
from support.many_threads import add_threads
from support.terminal import ESCAPE


class Phoenix(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        project = unquote(url.path).removeprefix("/base/v1/projects").removesuffix("/spans")[1:]
        sought = {"attribute": ["metadata.thread_id:long"], "parent_id": ["null"], "limit": ["1"]}
        data = [{"name": name} for name in ["failing", "empty", "a b", "mine"]]
        if project:
            is_hit = project in ("a b", "mine") and parse_qs(url.query) == sought
            data = [{"context": {"trace_id": f"in-{project[0]}"}}] * is_hit
        self.send_response(500 if project == "failing" else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())


@pytest.fixture
def base(account):
    add_threads(account, threads=1, steps=1)
    with HTTPServer(("127.0.0.1", 0), Phoenix) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/base"
        server.shutdown()


def test_a_link_leads_to_the_first_trace_found_or_else_to_the_project(base, shark):
    screen = shark("-p", f"{base}/").is_on("long")
    assert screen.copy("P") == f"{base}/redirects/traces/in-a"
    screen.press("jp").shows("Fallback: Phoenix has no trace", f"{base}/redirects/projects/default")

    screen = shark("-p", base, "--phoenix-project=mine").is_on("long")
    screen.press("h").shows("steps 1/2").press("p").shows(f"{base}/redirects/traces/in-m")
    assert screen.copy() == f"{base}/redirects/traces/in-m"
    assert screen.press(ESCAPE, "j").copy("P") == f"{base}/redirects/projects/mine"

    screen = shark("-p", f"127.0.0.1:{free_port()}").is_on("long")
    screen.press("p").shows("Phoenix cannot be searched: Connection")
