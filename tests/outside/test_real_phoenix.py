"""A link from `langshark` leads to the trace on a real Phoenix.

`PHOENIX` names the scripts folder of an environment with `arize-phoenix`, `langgraph`, this
package and `openinference-instrumentation-langchain`. Phoenix 20.26 does not start with
`opentelemetry-sdk` 1.46, and does with 1.44.
"""

import os
import re
from pathlib import Path

import requests
from playwright.sync_api import expect

from support.account import Account
from support.graphs import SPEC, write_agent
from support.lab import free_port
from support.services import serving
from support.terminal import Terminal
from support.waiting import PATIENCE, wait_until

AGENT = """
from phoenix.otel import register
register(endpoint="{url}/v1/traces", project_name="traced", auto_instrument=True, verbose=False)
graph = chain(lambda state: say("Hello."))
"""


def test_a_link_resolves(tmp_path, page):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    variables = {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": port,
        "PHOENIX_GRPC_PORT": free_port(),
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    account = Account(tmp_path, variables, Path(os.environ["PHOENIX"]))
    write_agent(account.workspace, AGENT.format(url=url))
    with serving(account, port, account.command.with_name("phoenix"), "serve"):
        assert account.run("-a", SPEC, "--ask", "Hi").returncode == 0
        spans = f"{url}/v1/projects/traced/spans"

        def roots():
            found = requests.get(spans, {"parent_id": "null"}, timeout=PATIENCE)
            return found.ok and found.json()["data"]

        [span] = wait_until(roots, "the trace")

        screen = Terminal(account, "--phoenix", url).is_on("Hi")
        link = screen.copy("P")
        screen.close()

        trace = span["context"]["trace_id"]
        assert link == f"{url}/redirects/traces/{trace}"
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(link)
        expect(page).to_have_url(re.compile(f"/projects/.*/{trace}"))
        expect(page.get_by_text("step0").first).to_be_visible()
