"""Reading, editing and running a cell, beside the Python package and nb-cli, and their floors.

Both packages' tools are timed by the same Python code: in a graph under each one's own launcher,
and in a script.
"""

import argparse
import contextlib
import itertools
import json
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from support.account import Account
from support.kernels import send_as_user, start_users_kernel
from support.lab import Lab, reply_in
from support.large import write_large
from support.model import Call, ScriptedModel
from support.notebooks import Notebook

from .measuring import OFFLINE, in_turn, print_row, time_command, timed

TIMER = """
import json, sys, time
from langstage_jupyter import notebook_tools

def timed(request):
    name, args = json.loads(request)
    began = time.perf_counter()
    result = getattr(notebook_tools, name)(**args)
    return json.dumps([time.perf_counter() - began, result])
"""
SCRIPT = TIMER + "for line in sys.stdin: print(timed(line), flush=True)"
GRAPH = f"""{TIMER}
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

def call(state):
    return {{"messages": [AIMessage(timed(state["messages"][-1].content))]}}

graph = StateGraph(MessagesState).add_node(call).add_edge(START, "call").compile()
"""

numbers = itertools.count()


def in_graph(lab: Lab) -> Callable[[str], str]:
    thread = str(uuid.uuid4())
    return lambda request: reply_in(lab.chat(request, thread_id=thread))


@contextlib.contextmanager
def in_script(account: Account, lab: Lab | None) -> Iterator[Callable[[str], str]]:
    server = lab and lab.settings | {"JUPYTER_RUNTIME_DIR": lab.runtime}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command, variables = [account.python, "-c", SCRIPT], account.environment(server)
    with subprocess.Popen(command, cwd=account.workspace, env=variables, **pipes) as script:
        yield lambda request: print(request, file=script.stdin, flush=True) or next(script.stdout)


@dataclass
class Caller:
    send: Callable[[str], str]
    notebook: Notebook

    def time(self, call: Call, expected: str = "") -> float:
        seconds, result = json.loads(self.send(json.dumps([call.name, call.args])))
        if result.startswith("Error") or expected not in result:
            raise SystemExit(f"{call} gave {result}")
        return seconds

    def read(self) -> float:
        return self.time(self.notebook.read(7), "step = 7")

    def edit(self, index: int = 1) -> float:
        return self.time(self.notebook.modify(index, f"step = {next(numbers)}"))

    def edit_each(self, indexes: range) -> float:
        return sum(map(self.edit, indexes))

    def run(self) -> float:
        return self.time(self.notebook.execute(2), "2")


def make(root: Path, name: str, cells: int) -> Notebook:
    notebook = Notebook(root, f"{name}-{cells}.ipynb")
    if cells > 10:
        write_large(root, cells).file.rename(notebook.file)
        return notebook
    return notebook.write(*(f"step = {number}\nprint(step)" for number in range(cells)))


def saving(lab: Lab, notebook: Notebook) -> Callable[[], float]:
    """One Contents save, with a hash check before and after. Only the server's time counts."""
    route = f"api/contents/{notebook.path}"
    body = json.dumps({"type": "notebook", "content": lab.get(route).json()["content"]}).encode()

    def save() -> float:
        check = partial(lab.get, f"{route}?content=0&hash=1")
        answers = [check(), lab.request("PUT", route, data=body), check()]
        return sum(
            answer.raise_for_status() or answer.elapsed.total_seconds() for answer in answers
        )

    return save


def five_edits(lab: Lab, model: ScriptedModel, notebook: Notebook) -> float:
    """From the model's first request to its second, which has the results."""
    times = []

    def reply(parts: object) -> Callable[[object], object]:
        return lambda _: times.append(time.perf_counter()) or parts

    sources = [f"step = {next(numbers)}" for _ in range(5)]
    model.script(reply([notebook.modify(*edit) for edit in enumerate(sources, 10)]), reply("Done."))
    lab.chat("Edit.")
    if notebook.sources[10:15] != sources:
        raise SystemExit(f"The edits are not saved: {model.requests[-1].results}")
    return times[1] - times[0]


def under_a_server(title: str, sides: list[Caller], lab: Lab, runs: int) -> None:
    plain = make(lab.root, "floor", len(sides[0].notebook.sources))
    save = saving(lab, plain)
    with start_users_kernel(lab, plain) as kernel:

        def run() -> None:
            """Until the kernel has replied and is idle."""
            request, awaited = send_as_user(kernel, "print(2)"), {"execute_reply", "idle"}
            while awaited:
                message = json.loads(kernel.recv())
                if message["parent_header"].get("msg_id") == request:
                    awaited -= {message["msg_type"], message["content"].get("execution_state")}

        print_row(f"Read {title}", *in_turn(runs, *(side.read for side in sides)))
        print_row(f"Edit {title}", *in_turn(runs, *(side.edit for side in sides), save))
        runners = [side.run for side in sides]
        print_row(f"Run {title}", *in_turn(runs, *runners, lambda: timed(run) + save()))


def on_files(account: Account, nb: Path, model: ScriptedModel, cells: int, runs: int) -> None:
    ours, theirs = (make(account.workspace, name, cells) for name in ["ours", "nb"])

    def update() -> float:
        source = f"step = {next(numbers)}"
        return time_command(
            account,
            [nb, "cell", "update", theirs.path, "--cell-index", "1", "--source", source],
            "",
        )

    def ask() -> float:
        model.script(ours.modify(1, f"step = {next(numbers)}"), "Done.")
        return time_command(account, [account.command, "--ask", "Edit."], "Done.")

    def write() -> float:
        with tempfile.NamedTemporaryFile(dir=account.workspace) as file:
            return timed(lambda: (file.write(content), file.flush(), os.fsync(file)))

    content = ours.file.read_bytes()
    with in_script(account, None) as send:
        caller = Caller(send, ours)
        print_row(f"Edit a file of {cells}, nb-cli", *in_turn(runs, caller.edit, update, write))
    print_row("  as a whole --ask, with its model", *in_turn(runs, ask, update))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer",
        type=Path,
        nargs=2,
        required=True,
        help="the scripts folders of the package and nb-cli",
    )
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--cells", type=int, nargs="+", default=[10, 200])
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel())
        variables = OFFLINE | model.environment()

        def launch(account: Account, *args: str) -> Lab:
            (account.workspace / "timer.py").write_text(GRAPH)
            lab = Lab(account, "--allow-root", *args)
            stack.callback(lab.stop)
            return lab.wait_until_serving()

        accounts = [
            Account(folder / "ours", variables),
            Account(folder / "peer", variables, options.peer[0]),
        ]
        labs = [launch(account, "-a", "timer.py:graph") for account in accounts]
        for cells in options.cells:
            sides = [Caller(in_graph(lab), make(lab.root, "graph", cells)) for lab in labs]
            under_a_server(f"a cell of {cells}", sides, labs[0], options.runs)
            sends = [stack.enter_context(in_script(lab.account, lab)) for lab in labs]
            scripts = [
                Caller(send, make(lab.root, "script", cells))
                for send, lab in zip(sends, labs, strict=True)
            ]
            under_a_server(f"a cell of {cells}, from a script", scripts, labs[0], options.runs)
        lab = launch(Account(folder / "built-in", variables))
        ours = partial(five_edits, lab, model, make(lab.root, "agent", cells))
        theirs = partial(sides[1].edit_each, range(10, 15))
        save = saving(lab, make(lab.root, "floor", cells))
        print_row(
            f"Five edits in one reply, of {cells}", *in_turn(options.runs // 3, ours, theirs, save)
        )
        local = Account(folder / "local", variables)
        on_files(local, options.peer[1] / "nb", model, options.cells[-1], options.runs)


if __name__ == "__main__":
    main()
