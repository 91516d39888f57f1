"""A graph on a real `langgraph dev` as the agent."""

import contextlib
from types import SimpleNamespace

import pytest

from support.account import Account
from support.events import of_type, stored_events
from support.graphs import Thread, interrupt_in, reload, write_agent
from support.lab import QUICK_IMPORTS, Lab, free_port, reply_in
from support.langgraph_dev import KEY, langgraph_dev
from support.model import Hold, Thinking
from support.notebooks import ENDLESS_CELL, Notebook
from support.relay import Relay
from support.waiting import wait_until

AGENT = """
from langchain.agents.middleware import HumanInTheLoopMiddleware
graph = agent(middleware=[HumanInTheLoopMiddleware({"delete_cell": True})])
broken = chain(lambda state: 1 / 0)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, model_server):
    """The server and a lab, each of which is told of the other."""
    host, user = (
        Account(tmp_path_factory.mktemp(name), model_server.environment()) for name in "ab"
    )
    write_agent(host.workspace, AGENT)
    graphs = {"my-analyst": "graph", "broken": "broken"}
    port = free_port()
    with contextlib.ExitStack() as stack:
        relay = stack.enter_context(Relay(SimpleNamespace(port=port, token=KEY)))
        url = f"http://127.0.0.1:{relay.server_address[1]}"
        lab = Lab(user, "-a", f"{url}:my-analyst", env={"LANGSMITH_API_KEY": KEY})
        stack.enter_context(lab).wait_until_serving()
        server = stack.enter_context(
            langgraph_dev(host, port, graphs, env=lab.settings | QUICK_IMPORTS)
        )
        assert reload(lab)["agent_name"] == "my-analyst"
        yield SimpleNamespace(
            lab=lab,
            url=url,
            relay=relay,
            delete=lambda path: server.request("DELETE", path[1:]),
            get=lambda path: server.get(path[1:]),
        )


def test_it_streams_works_on_the_notebook_pauses_and_remembers(site, model):
    lab, thread, notebook = site.lab, Thread(site.lab), Notebook(site.lab.root).write("old")
    work = [notebook.insert_code("6 * 7"), notebook.execute()]
    model.script([Thinking("Hm."), "On it.", *work], notebook.delete(0), "It is 42.", "As I said.")

    first = thread.chat("What is it?")
    assert interrupt_in(first)["action_requests"][0]["name"] == "delete_cell"
    assert notebook.sources == ["old", "6 * 7"]
    second = thread.resume({"type": "approve"})
    third = thread.chat("Again?")

    assert [reply_in(frames) for frames in (first, second, third)] == [
        "On it.",
        "It is 42.",
        "As I said.",
    ]
    assert sum("tool_result" in frame for frame in first + second) == 3
    assert (notebook.sources, notebook.texts(0)) == (["6 * 7"], ["42"])
    assert model.requests[-1].said_by("user")[0] == "What is it?"
    assert "A LangGraph agent" in [
        each["title"] for each in lab.get("langstage-jupyter/threads").json()
    ]
    assert site.get(f"/threads/{thread.id}").ok
    lab.post("langstage-jupyter/threads/delete", {"thread_id": thread.id})
    wait_until(lambda: site.get(f"/threads/{thread.id}").status_code == 404, "its deletion")


def test_stop_cancels_the_run_and_its_cell_and_the_thread_goes_on(site, model):
    thread, notebook = Thread(site.lab), Notebook(site.lab.root, "stop.ipynb").write(ENDLESS_CELL)
    model.script([notebook.execute(0), notebook.insert_code("never")], "Still here.")
    frames = thread.start("Run.")
    wait_until((site.lab.root / "started").exists, "the cell to start")

    thread.stop()

    assert list(frames)[-1]["status"] == "cancelled"
    wait_until(lambda: notebook.texts(0)[-1:] == ["KeyboardInterrupt"], "the cell to stop")
    assert reply_in(thread.chat()) == "Still here."
    assert notebook.sources == [ENDLESS_CELL]
    runs = site.get(f"/threads/{thread.id}/runs").json()
    assert sorted(run["status"] for run in runs) == ["interrupted", "success"]


def test_a_dropped_stream_is_picked_up_where_it_broke(site, model):
    model.script(["One two ", hold := Hold(), "three."])
    frames, said = site.lab.start_chat("Count.", thread_id="not a uuid"), ""
    while "two" not in said:
        said += next(frames).get("chunk", "")

    site.relay.cut()
    hold.release()
    site.relay.is_up.set()

    assert said + reply_in(frames) == "One two three."
    assert len(model.requests) == 1


def test_a_thread_that_the_server_has_lost_is_named(site, model):
    thread = Thread(site.lab)
    model.script("One.", "Two.")
    thread.chat()
    site.delete(f"/threads/{thread.id}")

    thread.chat()

    [notice] = of_type("notice", stored_events(site.lab.root, thread.id))
    assert "does not know the messages above" in notice["text"]


def test_each_fault_is_named(site, account):
    def ask(spec, **env):
        finished = account.run("-a", spec, "--ask", "Go.", env=env)
        assert finished.returncode != 0
        return finished.stderr

    assert "LANGGRAPH_API_KEY" in ask(f"{site.url}:broken")
    assert "ZeroDivisionError" in ask(f"{site.url}:broken", LANGGRAPH_API_KEY=KEY)
    assert "['broken', 'my-analyst']" in ask(f"{site.url}:other", LANGCHAIN_API_KEY=KEY)
    assert "127.0.0.1:9 is unreachable" in ask("http://127.0.0.1:9:agent")
    assert "ends with the graph" in ask(site.url)
