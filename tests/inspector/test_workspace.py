"""`langshark` on a workspace's own threads."""

import json
import re
import shutil
import signal

import pytest

from support.account import files_in
from support.graphs import SPEC, write_agent
from support.many_threads import add_threads
from support.model import API_KEY, ApiError, Hold, call
from support.notebooks import Notebook
from support.terminal import CTRL_C, CTRL_D, CTRL_U, ENTER, ESCAPE, RIGHT, TAB
from support.turns import AskTurn

HOSTILE = "\x1b]0;title\x07\x1b[31mred\x1b[0m\x9b2J\x08\u202e tail"


def as_json(account, *args):
    finished = account.run("--json", *args, program="langshark")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def test_each_step_has_its_changes_cost_errors_and_waits(account, model, serve, shark, snapshot):
    notebook = Notebook(account.workspace).write("total = 1")
    limited = ApiError(429, "rate_limit_error", "Slow down.", {"retry-after": "0.05"})
    edit = ["I will double it.", notebook.modify(0, "total = 2")]
    model.script(limited, edit, notebook.read(7), "It is 2 now.", *[call("list_files")] * 4)
    web = serve()
    web.session("doubling").chat("Double the total.")
    web.session("circling").chat("What is here?")
    web.stop()

    circling, doubling = as_json(account)
    assert (circling["status"], doubling["status"]) == ("error", "idle")
    assert as_json(account, "--flagged") == as_json(account, "--status=ERROR") == [circling]
    assert as_json(account, "--search", "IT IS 2") == [doubling]
    assert as_json(account, "--graph", doubling["graph"], "--limit=1") == [circling]
    assert as_json(account, "--graph=other") == as_json(account, "--search=tool_call") == []
    _, failed, edited, asked = as_json(account, "--thread=doubling")["steps"]
    assert (asked["source"], asked["text"]) == ("input", "Double the total.")
    assert edited["waits"] == [{"reason": "The model's rate limit was reached", "duration_ms": 50}]
    assert edited["duration_ms"] >= 50
    assert edited["tokens"]["output"] > 0
    assert "-total = 1\n+total = 2" in edited["changes"][0]["diff"]
    assert [call["ok"] for call in edited["tool_calls"] + failed["tool_calls"]] == [True, False]

    screen = shark(size=(110, 28)).shows("⚑ repeats")
    snapshot(screen, "workspace-threads")
    screen.press("jh").shows("steps 1/4").press("fdouble it", ENTER, ENTER)
    screen.is_on("waited 50 ms").shows("-total = 1", "+total = 2", "cached", "rate limit")
    copied = json.loads(screen.copy())
    assert copied.pop("events")[0]["type"] == "retrying"
    assert copied == edited
    screen.press("nn").shows("No older step has “double it”")
    screen.press(ESCAPE, ESCAPE).is_on("doubling").press("?").shows("Quit")
    snapshot(screen, "help")
    screen.press(ESCAPE, "s").shows("Threads by agent", "state.db", "refreshing every 5 s")
    screen.press("a").shows("not refreshing").press(ESCAPE, "p").shows("Phoenix is not set up")


def test_it_follows_a_turn_and_its_crash_and_deletes_only_what_has_ended(account, model, shark):
    screen = shark().shows("This workspace has no threads yet")
    assert list(account.workspace.iterdir()) == []
    model.script("Hello.", call("list_files"), ["So far", hold := Hold()])
    assert account.run("--ask", "The first").returncode == 0
    screen.is_on("The first")

    turn = AskTurn(account, "The second")
    hold.wait_until_reached()
    screen.shows("⟳ busy", "threads 2/2").is_on("The first")
    screen.press("kd").shows("Delete this thread?").press(ENTER).shows("a turn is running in it")
    screen.press("h").shows("So far", "✓ list_files")
    turn.abandon()
    screen.shows("✗ error").press(ESCAPE, ENTER).shows("process ended during this turn")

    screen.press("d", ESCAPE, "j").is_on("The first")
    assert len(as_json(account)) == 2
    screen.press("d", ENTER).shows("Deleted", "threads 1/1").is_on("The second")
    assert [thread["title"] for thread in as_json(account)] == ["The second"]
    assert files_in(account.workspace) == {}


def test_tasks_are_listed_and_deleted_with_their_card(account, serve, shark):
    web = serve("--demo")
    task = web.add_task("In the background")
    web.wait_for(task, "done")

    shark().is_on("In the background").press("d", ENTER).shows("no threads yet")

    assert web.get(f"api/tasks/{task}").status_code == 404


GRAPH = """
import pandas
from deepagents import create_deep_agent
from langchain_core.messages import ToolMessage

class State(MessagesState):
    count: int
    frame: object

def ask(state):
    usage = {"input_tokens": 30, "output_tokens": 4, "total_tokens": 34}
    calls = [{"id": "c1", "name": "look", "args": {"key": os.environ["ANTHROPIC_API_KEY"]}}]
    return {"messages": [AIMessage("", tool_calls=calls, usage_metadata=usage)], "count": 1}

def look(state):
    return {"messages": [ToolMessage("no", tool_call_id="c1", name="look", status="error")]}

def load(state):
    return {"frame": pandas.DataFrame({"a": [1]}), "count": 2, **say("Loaded.")}

def confirm(state):
    interrupt({"question": "Go on?"})

nodes = [ask, look, ("deep", create_deep_agent("anthropic:scripted")), load, confirm]
graph = StateGraph(State).add_sequence(nodes).add_edge(START, "ask").compile(name="loader")
"""


def test_a_graph_has_its_checkpoints_and_its_log(account, model, shark):
    """A deep agent stores its messages as deltas, and a data frame makes a pickle of the state."""
    write_agent(account.workspace, GRAPH)
    model.script(call("write_file", file_path="/a.txt", content="A"), "From inside.")
    assert account.run("-a", SPEC, "--ask", "Load it.").returncode == 2

    [listed] = as_json(account, "--graph=loader", "--status=interrupted")
    thread = as_json(account, "--thread", listed["thread_id"])
    assert API_KEY not in json.dumps(thread)
    assert (thread["next"], thread["interrupts"]) == (["confirm"], [{"question": "Go on?"}])
    assert thread["values"]["count"] == 2
    assert re.fullmatch(r"<pickle, \d+ bytes>", thread["values"]["frame"])
    types = [message["type"] for message in thread["values"]["messages"]]
    assert types == ["human", "ai", "tool", "ai", "tool", "ai", "ai"]
    steps = {(bool(it.get("subgraph")), *it["writes"]): it for it in thread["steps"][::-1]}
    assert steps[False, "ask"]["tokens"] == {"input": 30, "cached": 0, "output": 4}
    assert steps[False, "look"]["errors"] == ["look: no"]
    assert steps[True, "model"]["text"] == "From inside."
    assert [it["path"] for it in steps[True, "model"]["changes"]] == ["messages[5]"]
    assert any(it["path"].startswith("files") for it in steps[True, "tools"]["changes"])
    assert {"path": "count", "before": 1, "after": 2} in steps[False, "load"]["changes"]

    screen = shark("--thread", listed["thread_id"]).shows("checkpoints 1/", "└ tools", "⚠ paused")
    screen.press(ENTER).shows("~ count: 1 → 2", "Go on?")
    screen.press(TAB, "G").shows("rebuilt_from_writes")
    assert API_KEY not in screen.copy()
    screen.press("v").shows("steps 1/", "Loaded.")
    screen.press(ESCAPE).is_on("Load it.").press("d", ENTER).shows("no threads yet")


LOOPING = """
from langchain.agents.middleware import ModelCallLimitMiddleware
graph = agent(middleware=[ModelCallLimitMiddleware(run_limit=50)]).with_config(recursion_limit=14)
"""


def test_a_graph_that_loops_until_its_limit_is_flagged_and_explained(account, model, shark):
    write_agent(account.workspace, LOOPING)
    model.script(*[Notebook(account.workspace).state()] * 4)
    assert account.run("-a", SPEC, "--ask", "Look.").returncode == 1

    [listed] = as_json(account, "--flagged")
    assert "Recursion limit" in as_json(account, "--thread", listed["thread_id"][:6])["errors"][0]
    screen = shark().is_on("Look.").press("h").shows("⚑ repeats", "Recursion limit")

    (account.workspace / ".langstage/checkpoints.db").write_text("damaged" * 999)
    for part in account.workspace.glob(".langstage/checkpoints.db-*"):
        part.unlink()
    assert as_json(account, "--thread", listed["thread_id"])["steps"][0]["tokens"]["output"] > 0
    screen.press("r").shows("checkpoints.db cannot be read", "It is damaged")
    shutil.rmtree(account.workspace / ".langstage")
    account.run("--demo", "--ask", "Anew.")
    screen.press(ESCAPE).shows("Anew.", without=["Look."])


def test_it_pages_through_many_threads_and_steps(account, shark):
    add_threads(account, threads=450, steps=130)
    assert len({thread["thread_id"] for thread in as_json(account)}) == 451

    screen = shark().shows("threads 1/100+", "⚑ 130 steps")
    screen.press(CTRL_D, CTRL_D, CTRL_U).shows("threads 21/").press("G").shows("threads 451/451")
    screen.press("fquestion 44", ENTER).shows("threads 1/11").press(ESCAPE).shows("1/100+")
    screen.press("fnowhere", ENTER).shows("No thread matches").press(ESCAPE).shows("1/100+")
    screen.press("!").shows("threads 1/1", without=["+"]).press("h").shows("Step")
    screen.press("fpart-3.csv", ENTER).is_on("4     model").press("G").shows("steps 131/131")
    for size in [(30, 6), (1, 1), (80, 24)]:
        screen.resize(*size)
        screen.press(ENTER, "?", ESCAPE, "s", ESCAPE)
    screen.shows("Step 0", "q quit")


def test_control_characters_reach_no_terminal(account, model, shark):
    (account.workspace / "odd.txt").write_text(HOSTILE)
    model.script([HOSTILE, call("list_files", **{HOSTILE: [{HOSTILE: HOSTILE}]})], HOSTILE)
    account.run("--ask", HOSTILE)

    screen = shark().is_on("red2J tail").press(ENTER).shows("human")
    screen.press("d").shows("Delete").press(ESCAPE, "h")
    screen.shows("steps 1/3").press("j", TAB, *["j", RIGHT] * 12).shows("events")
    printed = [screen.copy(), account.run("--json", program="langshark").stdout]

    ours = rb"\x1b\[[?\d;]*[Hhlm]|\x1b\]52;c;[\w+/=]*\x1b\\"
    assert re.sub(ours, b"", bytes(screen.written)).decode().isprintable()
    assert json.loads(printed[0])["text"] == json.loads(printed[1])[0]["title"] == "red2J tail"


@pytest.mark.parametrize("way", ["q", CTRL_C, signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_the_terminal_is_restored(shark, way):
    screen = shark().shows("no threads yet")
    if isinstance(way, str):
        screen.press(way)
    else:
        screen.process.send_signal(way)
    screen.assert_restored()


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        ([], 1, "add --json"),
        (["--help"], 0, "--phoenix-project"),
        (["--status=lost"], 64, "interrupted"),
        (["--connect=ftp://x"], 64, "http://"),
        (["--thread=none", "--json"], 1, "has no thread"),
    ],
)
def test_the_command_line(account, args, status, words):
    finished = account.run(*args, program="langshark")
    assert finished.returncode == status
    assert words in finished.stdout + finished.stderr
