"""The interfaces of JupyterLab that need no browser: HTTP, the Python stubs, a graph and MCP."""

import json
import subprocess
from functools import partial

from support.graphs import SPEC, Thread, write_agent
from support.lab import Lab
from support.mcp_clients import TOOL_SERVER_SETTINGS, McpClient, over_http, over_stdio
from support.model import Call
from support.waiting import wait_until

from .puppet import GO, WAIT
from .routes import route_cases
from .timing import Case, Cases, numbers
from .tools import Caller, common_tools, in_turns, new_value
from .workspace import Bench, address_of

APPROVE = {"type": "approve"}
SCRIPT = """
import json, sys
from langstage_jupyter.agent_tools import AGENT_TOOLS

tools = {tool.__name__: tool for tool in AGENT_TOOLS}
print(json.dumps(list(tools)), flush=True)
for name, args in map(json.loads, sys.stdin):
    print(json.dumps(tools[name](**args)), flush=True)
"""


class Chat:
    """Turns over HTTP, in which whatever asks is approved."""

    def __init__(self, bench: Bench, lab: Lab) -> None:
        self.lab = lab
        self.caller = in_turns(bench.model, self.turn, self.new_thread)

    def new_thread(self) -> None:
        self.thread = Thread(self.lab)

    def turn(self, message: str) -> list[dict]:
        frames = self.thread.chat(message)
        return self.thread.resume(APPROVE) if frames[-1].get("outcome") == "interrupted" else frames

    def after(self, tool: str, args: dict, **fields: object) -> dict:
        """A request about a new thread that has made this call."""
        self.new_thread()
        self.caller.use(tool, **args)
        return self.request(**fields)

    def request(self, **fields: object) -> dict:
        return {"json": {"thread_id": self.thread.id, **fields}}


def all_tools(bench: Bench, caller: Caller) -> Cases:
    return caller.cases(common_tools(bench.workspace, caller))


def http(bench: Bench) -> Cases:
    lab, edit = bench.lab(), partial(new_value, bench.workspace)
    chat = Chat(bench, lab)

    def paused() -> dict:
        chat.new_thread()
        bench.model.chosen = Call("modify_cell", edit())
        lab.chat(GO, thread_id=chat.thread.id, mode="ask")
        return chat.request(decisions=[APPROVE])

    def to_undo() -> dict:
        return chat.after("modify_cell", bench.book.modify(0, "undone = 1").args, turn=1)

    def under_way() -> dict:
        chat.new_thread()
        next(frames := chat.thread.start(WAIT))
        return {"frames": frames}

    def focused() -> dict:
        body = {"message": "Hello.", "focused_widget": bench.book.path}
        return {"json": body | {"thread_id": f"focused-{next(numbers)}"}}

    for case in all_tools(bench, chat.caller):
        yield case
        if case.name == "list_variables":
            variables = {f"GET variables?path={bench.book.path}": ("list, 1 items", {})}
            yield from route_cases(lab, "langstage-jupyter/", variables)
    ended, in_long = '"outcome":"complete"', {"message": "Hello.", "thread_id": "long"}
    table = {
        "GET health": ("healthy", {}),
        "POST chat, with the notebook in focus": (ended, focused),
        "POST chat, in the long thread": (ended, {"json": in_long}),
        "POST resume, approving an edit": ("Modified", paused),
        "POST undo": (lambda: "undone = 1" not in bench.book.sources, to_undo),
        "GET threads": ("A long one", {}),
        "POST threads/rename": ("{}", lambda: chat.request(title="Renamed")),
        "POST threads/delete": ("{}", lambda: chat.after("modify_cell", edit())),
        "GET board?limit=25": ("Row", {}),
        "GET setup": ("scripted", {}),
        "POST reload": ("success", {}),
    }
    yield from route_cases(lab, "langstage-jupyter/", table)
    yield Case(
        "POST cancel", lambda frames: chat.thread.stop() or [*frames], "cancelled", under_way
    )


def stubs(bench: Bench) -> Cases:
    """From a script beside the server."""
    script = subprocess.Popen(
        [bench.account.python, "-c", SCRIPT],
        cwd=bench.workspace.root,
        env=bench.account.environment(address_of(bench.lab())),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    answers = map(json.loads, bench.stack.enter_context(script).stdout)

    def send(made: Call) -> str:
        print(json.dumps([made.name, made.args]), file=script.stdin, flush=True)
        return next(answers)

    return all_tools(bench, Caller(send, next(answers)))


def graph(bench: Bench) -> Cases:
    """Whole turns of a `create_agent` graph with the notebook tools."""
    write_agent(bench.workspace.root, "graph = agent()")
    return all_tools(bench, Chat(bench, bench.lab("-a", SPEC)).caller)


def as_client(bench: Bench, client: McpClient) -> Cases:
    yield Case("tools/list", client.tools, "read_cell")
    yield from all_tools(bench, Caller(client.text, client.tools()))


def mcp(bench: Bench) -> Cases:
    return as_client(bench, bench.stack.enter_context(over_http(bench.lab())))


def mcp_attached(bench: Bench) -> Cases:
    client = over_stdio(bench.account, env=address_of(bench.lab()))
    return as_client(bench, bench.stack.enter_context(client))


def mcp_server_of_the_user(bench: Bench) -> Cases:
    settings = bench.account.home / ".langstage/config.toml"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text(f"[mcp.servers.house]\n{TOOL_SERVER_SETTINGS}")
    bench.stack.callback(settings.unlink)
    lab = bench.lab()

    def offering() -> Caller | None:
        caller = Chat(bench, lab).caller
        return caller if "mcp_house_look" in caller.offered else None

    caller = wait_until(offering, "the server's tools")
    yield Case(
        "a call", partial(caller.use, "mcp_house_look", name="X"), "unset", caller.new_thread
    )


def mcp_on_files(bench: Bench) -> Cases:
    return as_client(bench, bench.stack.enter_context(over_stdio(bench.account)))
