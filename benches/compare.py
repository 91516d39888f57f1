"""Prints our figures beside the Python package's. `scripts/bench.py` installs both and runs this.

To add a row, add a function to `TIMINGS`. It takes an account and the running lab, does the thing
once, and returns the seconds that it took.
"""

import argparse
import os
import platform
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support.account import Account
from support.lab import Lab

# Nothing measured here calls a model; the URLs only keep a mistake on this machine.
OFFLINE = {
    "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "DO_NOT_TRACK": "1",
}

SMALL_GRAPH = """\
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

def shout(state):
    return {"messages": [AIMessage(state["messages"][-1].content.upper())]}

graph = StateGraph(MessagesState).add_node(shout).add_edge(START, "shout").compile()
"""


def time_command(
    account: Account, command: list[str | Path], expected: str, env: dict[str, str] | None = None
) -> float:
    """Time a whole process. One that fails, or prints the wrong thing, stops the benchmark."""
    variables = account.environment(env)
    began = time.perf_counter()
    finished = subprocess.run(command, cwd=account.workspace, env=variables, capture_output=True)
    seconds = time.perf_counter() - began
    if finished.returncode != 0 or expected.encode() not in finished.stdout:
        raise SystemExit(f"Unexpected result: {finished}")
    return seconds


def demo_ask(account: Account, lab: Lab) -> float:
    return time_command(account, [account.command, "--demo", "--ask", "hello"], "You said: hello")


def graph_ask(account: Account, lab: Lab) -> float:
    (account.workspace / "small.py").write_text(SMALL_GRAPH)
    return time_command(account, [account.command, "-a", "small.py:graph", "--ask", "hi"], "HI")


def graph_import(account: Account) -> float:
    """The floor for `graph_ask`: Python runs the file, and does nothing with its graph."""
    (account.workspace / "small.py").write_text(SMALL_GRAPH)
    return time_command(account, [account.python, "small.py"], "")


def check_connection(account: Account, lab: Lab) -> float:
    server = {"LANGSTAGE_JUPYTER_SERVER_URL": lab.url, "LANGSTAGE_JUPYTER_TOKEN": lab.token}
    return time_command(account, [account.command, "--check-connection"], "[ ok ]", server)


TIMINGS = {
    "--demo --ask": demo_ask,
    "--check-connection": check_connection,
    "-a file.py:graph --ask": graph_ask,
}


def print_row(name: str, ours: str, peer: str = "", ratio: str = "") -> None:
    print(f"{name:<24}{ours:>12}{peer:>14}{ratio:>8}".rstrip(), flush=True)


def compare(ours: Account, peer: Account, lab: Lab, runs: int) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores; medians of {runs} runs\n")
    print_row("", "ours", "Python", "ratio")
    for name, measure in TIMINGS.items():
        # The two take turns, so that both meet the same load. The first round warms caches.
        _, *rounds = [(measure(ours, lab), measure(peer, lab)) for _ in range(runs + 1)]
        mine, theirs = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
        print_row(name, f"{mine:.1f} ms", f"{theirs:.1f} ms", f"{theirs / mine:.1f}x")
    floor = 1000 * statistics.median(graph_import(ours) for _ in range(runs))
    print_row("  importing that file", f"{floor:.1f} ms")
    if not lab.health()["agent_loaded"]:
        raise SystemExit(f"The engine is not running: {lab.stderr}")
    print_row("idle engine, resident", f"{lab.engine().memory_info().rss / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = Account(folder / "ours", OFFLINE)
        peer = Account(folder / "peer", OFFLINE, options.peer)
        lab = Lab(Account(folder / "lab", OFFLINE | {"ANTHROPIC_API_KEY": "unused"}))
        try:
            compare(ours, peer, lab.wait_until_serving(), options.runs)
        finally:
            lab.stop()


if __name__ == "__main__":
    main()
