"""`langshark --connect` on a real `langgraph dev`."""

import contextlib
import json
from types import SimpleNamespace

import pytest

from support.account import Account
from support.graphs import write_agent
from support.lab import free_port
from support.langgraph_dev import KEY, langgraph_dev
from support.relay import Relay
from support.terminal import DOWN, ENTER, ESCAPE
from support.waiting import wait_until

AGENT = """
import asyncio, operator
from typing import TypedDict
from langchain_core.messages import ToolMessage

def plan(state):
    usage = {"input_tokens": 1200, "output_tokens": 34, "total_tokens": 1234}
    calls = [{"id": "c1", "name": "weather", "args": {"city": "Oslo"}}]
    return {"messages": [AIMessage("Let me check.", tool_calls=calls, usage_metadata=usage)]}

def tools(state):
    return {"messages": [ToolMessage("\\x1b[34m-4 degrees", tool_call_id="c1", name="weather")]}

async def wait(state):
    while not await asyncio.to_thread(os.path.exists, "go-on"):
        await asyncio.sleep(0.05)
    return say("At last.")

class Count(TypedDict):
    count: int

def counter(step, more):
    builder = StateGraph(Count).add_node("add", step).add_edge(START, "add")
    builder.add_conditional_edges("add", lambda state: "add" if more(state) else "__end__")
    return builder.compile()

def after_plan(node, name):
    builder = StateGraph(MessagesState).add_sequence([plan, (name, node)])
    return builder.add_edge(START, "plan").compile()

weather, slow = after_plan(tools, "tools"), after_plan(wait, "wait")
asker = after_plan(lambda state: interrupt({"question": "May I?"}), "ask")
broken = after_plan(lambda state: 1 / 0, "divide")
long = counter(lambda state: {"count": state["count"] + 1}, lambda state: state["count"] < 120)
stuck = counter(lambda state: {"count": 1 - state["count"]}, lambda state: True)
"""
GRAPHS = ["stuck", "long", "broken", "asker", "weather", "slow"]
HAS_KEY = {"LANGSMITH_API_KEY": KEY}


def id_of(number):
    return f"00000000-0000-4000-8000-{number:012}"


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_server):
    """A thread of each graph, of which the last is busy, with a second run pending behind it."""
    host, port = Account(tmp_path_factory.mktemp("host"), model_server.environment()), free_port()
    write_agent(host.workspace, AGENT)
    with contextlib.ExitStack() as stack:
        graphs = {name: name for name in GRAPHS}
        server = stack.enter_context(langgraph_dev(host, port, graphs, "--n-jobs-per-worker=1"))
        for number, graph in enumerate([*GRAPHS, "slow"]):
            thread = f"threads/{id_of(min(number, 5))}"
            server.post("threads", {"thread_id": thread[8:], "if_exists": "do_nothing"})
            given = {"count": 0, "messages": [{"role": "user", "content": f"Ask {graph}"}]}
            config = {"recursion_limit": 10 if graph == "stuck" else 200}
            run = {"assistant_id": graph, "input": given, "config": config}
            assert server.post(f"{thread}/runs{'' if graph == 'slow' else '/wait'}", run).ok
        wait_until(lambda: server.get(f"{thread}/state").json()["next"] == ["wait"], "a step")
        server.root, server.port = host.workspace, port
        yield server


def test_a_whole_visit(server, account, shark, snapshot):
    """One test, as the server takes long to start and the order of its threads matters."""
    look_at_each_status(shark("-c", server.url, env=HAS_KEY, size=(112, 26)), snapshot)
    ask_for_json(server, account)
    be_refused(server, shark)
    lose_the_connection(server, shark)
    watch_it_change(server, shark("--connect", f"127.0.0.1:{server.port}", env=HAS_KEY))


def look_at_each_status(screen, snapshot):
    screen.shows("⟳ busy", "⚑ repeats", "⚑ 120 steps").press("jj", ENTER).shows("May I?")
    snapshot(screen, "server-threads")
    screen.press("j").shows("next divide", "divide failed: ZeroDivisionError")
    screen.press("kk").is_on("weather").shows("-4 degrees")
    copied = json.loads(screen.copy())
    assert (copied["status"], copied["values"]["messages"][2]["content"]) == ("idle", "-4 degrees")
    screen.press("h").shows("checkpoints 1/4").press("j", ENTER).shows("checkpoint: {", "next: [")
    snapshot(screen, "server-history")
    assert json.loads(screen.copy())["checkpoint"]["next"] == ["tools"]

    screen.press(ESCAPE, ESCAPE, ESCAPE, "/", *[DOWN] * 4).shows("Enter chooses")
    screen.press(ENTER).shows("threads 1/2", without=["idle"]).press("jh").shows("⚑ repeats count")
    screen.press(ESCAPE, "/g", ENTER).shows("1/6").press("fOSLO", ENTER).shows("threads 1/3")
    screen.press("s").shows("Saturated: 1 run pending", "1 of 1", "100%", "Version", "reports none")
    screen.press("q").assert_restored()


def ask_for_json(server, account):
    def as_json(*args):
        return json.loads(
            account.run("-c", server.url, "--json", *args, program="langshark", env=HAS_KEY).stdout
        )

    statuses = {thread["graph"]: thread["status"] for thread in as_json()}
    assert [statuses[graph] for graph in GRAPHS] == [
        "error",
        "idle",
        "error",
        "interrupted",
        "idle",
        "busy",
    ]
    assert [thread["graph"] for thread in as_json("--flagged")] == ["long", "stuck"]
    assert [thread["title"] for thread in as_json("--graph=asker")] == ["Ask asker"]
    assert "GraphRecursionError" in as_json("--thread=000000…000000")["errors"][0]
    long = as_json("--thread", id_of(1))
    assert long["flags"] == {"steps": 120, "long": True, "repeats": False}
    assert [step["step"] for step in long["steps"]] == list(range(120, -2, -1))
    for step in long["steps"][:120]:
        assert step["changes"] == [
            {"path": "count", "before": step["step"] - 1, "after": step["step"]}
        ]


def be_refused(server, shark):
    shark("-c", server.url).shows("wants a key", "Set LANGGRAPH_API_KEY", "Enter retries")
    screen = shark("-c", server.url, env={"LANGGRAPH_API_KEY": "wrong-key-0123", **HAS_KEY})
    screen.shows("refuses the key in LANGGRAPH_API_KEY").press(ESCAPE).assert_restored()
    shark("-c", server.url + "elsewhere", env=HAS_KEY).shows("404", "a LangGraph Server's address")


def lose_the_connection(server, shark):
    port = free_port()
    screen = shark("-c", f"http://127.0.0.1:{port}", env=HAS_KEY)
    screen.shows("does not answer: Connection refused", "Enter retries, Esc exits")
    shark("-c", f"127.0.0.1:{port}", "--thread=any").shows("does not answer", "Enter retries")
    for keys in ["jj", "r"]:
        with Relay(SimpleNamespace(port=server.port, token=KEY), port) as relay:
            screen.shows("Ask asker", without=["out of date"]).press(keys).is_on("Ask asker")
        relay.cut()
        screen.shows("These rows may be out of date", "does not answer", "Ask asker")


def watch_it_change(server, screen):
    screen.is_on("slow").press("h").shows("→ weather")
    (server.root / "go-on").touch()
    screen.shows("At last.", "✓ idle").is_on("→ weather")
    runs = f"threads/{id_of(5)}/runs"
    wait_until(lambda: {run["status"] for run in server.get(runs).json()} == {"success"}, "both")

    weather = f"threads/{id_of(4)}"
    start = server.post(f"{weather}/history", {"limit": 3}).json()[-1]["checkpoint_id"]
    screen.press(ESCAPE, "j").is_on("weather")
    assert server.post(
        f"{weather}/state", {"values": {"messages": ["Again"]}, "checkpoint_id": start}
    ).ok
    screen.shows("threads 1/6").is_on("weather").press("h").shows("⑂ from step 0")

    for number in range(100, 330):
        server.post("threads", {"thread_id": id_of(number)})
    screen.press(ESCAPE).shows("threads 231/236").is_on("weather")
    screen.press("d").shows(id_of(4)).press(ENTER).shows("Deleted", "/235")
    assert server.get(weather).status_code == 404
    server.request("DELETE", f"threads/{id_of(3)}")
    screen.shows("/234", without=["Ask asker"])
