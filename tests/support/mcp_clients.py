"""The official MCP client, for tests that are not async."""

import contextlib
import functools
import json
import sys
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from .waiting import PATIENCE

TOOL_SERVER = Path(__file__).with_name("tool_server.py")
TOOL_SERVER_SETTINGS = (
    f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(str(TOOL_SERVER))}]\n"
)


class McpClient:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def start(self, call, **options):
        """Returns a future, and to cancel that cancels the call."""
        calling = functools.partial(self._client.call_tool, call.name, call.args, **options)
        return self._portal.start_task_soon(calling)

    def call(self, call):
        return self.start(call).result(PATIENCE)

    def text(self, call):
        return self.call(call).content[0].text


@contextlib.contextmanager
def connected(server, name, **options):
    client = Client(server, client_info=Implementation(name=name, version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as opened:
        yield McpClient(portal, opened)


def over_stdio(account, *args, name="Coder", env=None, **options):
    command, variables = str(account.command.with_name("langstage")), account.environment(env)
    server = StdioServerParameters(
        command=command, args=["mcp", *args], env=variables, cwd=account.workspace
    )
    return connected(server, name, **options)


def over_http(lab, name="Coder", route="langstage-jupyter/mcp", **options):
    headers = {"Authorization": f"token {lab.token}"}
    http = httpx2.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE)
    return connected(streamable_http_client(lab.url + route, http_client=http), name, **options)
