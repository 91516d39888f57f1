"""A real `langgraph dev` on loopback."""

import contextlib

from .account import write_json
from .lab import HttpClient
from .services import serving

KEY = "made-up-server-key-1"

_AUTH = f"""
from langgraph_sdk import Auth
auth = Auth()

@auth.authenticate
async def check(headers):
    if headers.get(b"x-api-key") != b"{KEY}":
        raise Auth.exceptions.HTTPException(401, "no key")
    return "user"
"""
_QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
}


@contextlib.contextmanager
def langgraph_dev(account, port, graphs, *options, env=None):
    """Serves `graphs`, which maps names to variables of `agent.py`, to those who have `KEY`."""
    (account.workspace / "auth.py").write_text(_AUTH)
    graphs = {name: f"./agent.py:{variable}" for name, variable in graphs.items()}
    config = {"dependencies": ["."], "graphs": graphs, "auth": {"path": "./auth.py:auth"}}
    write_json(account.workspace / "langgraph.json", config)
    command = [account.command.with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    client = HttpClient(f"http://127.0.0.1:{port}/")
    client.http.headers["x-api-key"] = KEY
    with (
        client.http,
        serving(account, port, *command, f"--port={port}", *options, env=_QUIET | (env or {})),
    ):
        assert client.get("ok").ok
        yield client
