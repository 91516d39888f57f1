"""How soon `langshark` shows its first screen and answers a key, on many threads and steps."""

import argparse
import contextlib
import io
import re
import statistics
import tempfile
import time
from pathlib import Path

from support.account import Account
from support.graphs import SPEC, write_agent
from support.lab import free_port
from support.langgraph_dev import KEY, langgraph_dev
from support.many_threads import add_threads
from support.terminal import ENTER, Terminal

from .measuring import median_ms

RUNS = 7
# The number of keys, and the seconds between two.
PACES = {"a held key": (300, 1 / 30), "flat out": (900, 0.0)}
ENOUGH_ROWS = re.compile(r" 1/([89]\d|\d{3})\+")
FRAME_END = b"\x1b[?25l"
HAS_KEY = {"LANGGRAPH_API_KEY": KEY}
AGENT = """
def talk(state):
    return say(f"Message {{len(state['messages'])}}. " + "Some words. " * 20)

def more(state):
    return "talk" if len(state["messages"]) <= {steps} else "__end__"

builder = StateGraph(MessagesState).add_node(talk).add_edge(START, "talk")
graph = builder.add_conditional_edges("talk", more).compile(name="talker")
"""


def first_screen(account: Account, row: str, *args: str) -> float:
    """From the start of the process until a row has been written, in milliseconds."""

    def once() -> float:
        began = time.perf_counter()
        screen = Terminal(account, *args, env=HAS_KEY)
        screen.until(lambda: row.encode() in screen.written, row)
        elapsed = time.perf_counter() - began
        # A server would still be busy with the next pages during the next run.
        screen.until(lambda: ENOUGH_ROWS.search(screen.text), "more rows")
        screen.close()
        return 1000 * elapsed

    return statistics.median(once() for _ in range(RUNS))


def scrolling(screen: Terminal, keys: int, interval: float) -> str:
    """With the pane open. A key waits for its interval, and for the one before it to be drawn."""
    screen.shows(" 1/").press(ENTER).shows("Tab tree", without=["Loading"])
    times = []
    for _ in range(keys):
        start, began = len(screen.written), time.perf_counter()
        screen.press("j")
        # A frame that changes nothing places no cell.
        screen.until(
            lambda at=start: b"H" in screen.written[at:] and screen.written.endswith(FRAME_END)
        )
        times.append(time.perf_counter() - began)
        time.sleep(max(0, interval - times[-1]))
    screen.close()
    figures = [statistics.median(times), statistics.quantiles(times, n=100)[98], max(times)]
    return "{:.1f} ms, 99% {:.1f} ms, worst {:.0f} ms".format(*(1000 * it for it in figures))


def report(name: str, account: Account, row: str, *args: str) -> None:
    print(f"{name:<24}first screen {first_screen(account, row, *args):.0f} ms")
    for pace, (keys, interval) in PACES.items():
        times = scrolling(Terminal(account, *args, env=HAS_KEY), keys, interval)
        print(f"{'':<24}{pace}: {times}", flush=True)


def on_workspace(folder: Path, threads: int, steps: int) -> None:
    account = Account(folder / "log", {})
    add_threads(account, threads, steps)
    report("Workspace, threads", account, "Question")
    report("Workspace, log", account, "read_file", "--thread=long")
    account = Account(folder / "checkpoints", {})
    write_agent(account.workspace, AGENT.format(steps=steps))
    account.run("-a", SPEC, "--ask", "Talk").check_returncode()
    thread = account.run("--json", program="langshark").stdout.split('"')[3]
    report("Workspace, checkpoints", account, "Message", f"--thread={thread}")


def on_server(folder: Path, threads: int, steps: int) -> None:
    account = Account(folder / "server", {})
    write_agent(account.workspace, AGENT.format(steps=steps))
    with langgraph_dev(account, free_port(), {"talker": "graph"}) as server:
        for _ in range(threads):
            thread = server.post("threads", {"graph_id": "talker"}).json()["thread_id"]
        run = {"assistant_id": "talker", "input": {"messages": ["Talk"]}}
        run["config"] = {"recursion_limit": 2 * steps}
        server.http.post(f"{server.url}threads/{thread}/runs/wait", json=run).raise_for_status()

        def floor(route: str, **body: object) -> float:
            return median_ms(lambda: server.post(route, body), RUNS)

        listing = floor("threads/search", limit=100, sort_by="updated_at", select=["thread_id"])
        lookup = median_ms(lambda: server.get(f"threads/{thread}"), RUNS)
        first, screenful = (floor(f"threads/{thread}/history", limit=rows) for rows in (5, 35))
        report("Server, threads", account, "talker", "-c", server.url)
        print(f"{'':<24}the server's answer {listing:.0f} ms")
        report("Server, checkpoints", account, "Message", "-c", server.url, f"--thread={thread}")
        print(f"{'':<24}the server's answers {lookup:.0f} + {first:.0f} ms")
        print(f"{'':<24}its answer for a screenful {screenful:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=10_000)
    parser.add_argument("--steps", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        on_workspace(Path(scratch), options.threads, options.steps)
        # The end of the server's log would bury the figures.
        with contextlib.redirect_stderr(io.StringIO()):
            on_server(Path(scratch), options.threads, options.steps)


if __name__ == "__main__":
    main()
