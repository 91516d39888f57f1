"""Commands, the launch, memory and turns, beside the Python package's."""

import argparse
import contextlib
import os
import platform
import tempfile
import time
from functools import partial
from pathlib import Path

import requests

from support.account import Account
from support.lab import Lab, reply_in
from support.model import ScriptedModel
from support.waiting import wait_until

from .measuring import MODEL, OFFLINE, in_turn, print_row, time_command

GRAPHS = {
    "one node": """
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

def greet(state):
    return {"messages": [AIMessage("Hello.")]}

graph = StateGraph(MessagesState).add_node(greet).add_edge(START, "greet").compile()
""",
    "create_agent": """
from langchain.agents import create_agent
from langstage_jupyter.notebook_tools import NOTEBOOK_TOOLS

graph = create_agent("anthropic:claude-sonnet-4-6", NOTEBOOK_TOOLS)
""",
}


def commands(accounts: list[Account], model: ScriptedModel, lab: Lab, runs: int) -> None:
    def run(account: Account, *args: str, expected: str = "Hello.", **env: str) -> float:
        model.reset()
        model.script("Hello.")
        return time_command(account, [account.command, *args], expected, env)

    def both(*args: str, **options: str) -> list[partial[float]]:
        return [partial(run, account, *args, **options) for account in accounts]

    print_row("--demo --ask", *in_turn(runs, *both("--demo", "--ask", "Hello.")))
    print_row("--ask", *in_turn(runs, *both("--ask", "Hi")))
    server = {"LANGSTAGE_JUPYTER_SERVER_URL": lab.url, "LANGSTAGE_JUPYTER_TOKEN": lab.token}
    checks = both("--check-connection", expected="[ ok ]", **server)
    print_row("--check-connection", *in_turn(runs, *checks))
    for name, source in GRAPHS.items():
        for account in accounts:
            (account.workspace / "agent.py").write_text(source)
        importing = partial(time_command, accounts[0], [accounts[0].python, "agent.py"], "")
        asks = both("-a", "agent.py:graph", "--ask", "Hi")
        print_row(f"--ask, a graph: {name}", *in_turn(runs, *asks, importing))


def launch(account: Account, is_bare: bool = False) -> tuple[Lab, float]:
    """Until the agent is ready, or for a bare JupyterLab until it answers."""

    def is_ready() -> bool:
        with contextlib.suppress(requests.RequestException):
            return lab.get("api/status").ok if is_bare else lab.health().get("ready", False)
        return False

    began = time.perf_counter()
    lab = Lab(account, "--allow-root", plain=is_bare, env={"PYTHONPATH": None})
    lab.wait_until_serving()
    wait_until(is_ready, "the agent")
    return lab, time.perf_counter() - began


def launches(accounts: list[Account], bare: Account, runs: int) -> None:
    megabytes = {}

    def once(account: Account) -> float:
        lab, seconds = launch(account, account is bare)
        megabytes[account] = sum(process.memory_info().rss for process in lab.processes()) / 1e6
        if engine := lab.engine():
            megabytes[None] = (lab.process.memory_info().rss + engine.memory_info().rss) / 1e6
        lab.stop()
        return seconds

    sides = [*accounts, bare]
    print_row("Launch to a healthy agent", *in_turn(runs, *(partial(once, it) for it in sides)))
    ours, peer, floor = (megabytes[account] for account in sides)
    print(f"Resident above bare JupyterLab's {floor:.0f} MB: ours {ours - floor:.0f} MB, ", end="")
    print(f"peer {peer - floor:.0f} MB. Our launcher and engine alone: {megabytes[None]:.0f} MB")


def turns(labs: list[Lab], model: ScriptedModel, runs: int) -> None:
    def turn(lab: Lab, reply: str) -> float:
        model.reset()
        model.script(reply)
        began = time.perf_counter()
        frames = lab.chat("Hi")
        seconds = time.perf_counter() - began
        if reply_in(frames) != reply:
            raise SystemExit(f"Unexpected reply: {frames[-3:]}")
        return seconds

    for name, reply in {"A short turn": "Hello.", "2,000 deltas": "word " * 1999 + "end"}.items():
        print_row(f"{name} over HTTP", *in_turn(runs, *(partial(turn, lab, reply) for lab in labs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores; medians of {options.runs} runs")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel())
        # The Python package fails on a kept connection, and then asks again after a pause.
        model.keeps_connections = False
        variables = OFFLINE | model.environment() | MODEL
        accounts = [
            Account(folder / "ours", variables),
            Account(folder / "peer", variables, options.peer),
        ]
        bare = Account(folder / "bare", variables)
        bare.configure_jupyter("c.ServerApp.jpserver_extensions = {'langstage_jupyter': False}")
        launches(accounts, bare, options.runs)
        labs = [launch(account)[0] for account in accounts]
        for lab in labs:
            stack.callback(lab.stop)
        turns(labs, model, 3 * options.runs)
        commands(accounts, model, labs[0], options.runs)


if __name__ == "__main__":
    main()
