"""Counts the model calls and bytes of three tasks, on our built-in agent and the Python package's.

The model is scripted and makes one call in each reply. Each side takes the fewest steps that its
tools allow, for a model that knows only what it has been sent.
"""

import argparse
import contextlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import nbclient
import nbformat

from support.account import Account
from support.kernels import receive, send_as_user, start_users_kernel
from support.lab import Lab
from support.model import Call, ScriptedModel
from support.notebooks import Notebook

from .measuring import MODEL, OFFLINE

REGIONS = ["north", "south", "east", "west"]
SALES = "month,region,revenue\n" + "".join(
    f"{month},{region},{100 + 40 * place + 17 * (month * (place + 3) % 11)}\n"
    for month in range(1, 13)
    for place, region in enumerate(REGIONS)
)
CELLS = [
    "import pandas as pd\n\nsales = pd.read_csv('sales.csv')\nsales.head()",
    "sales.describe()",
    "sales.groupby('region').revenue.sum().sort_values()",
    "monthly = sales.groupby('month').revenue.sum()\nmonthly",
    "monthly.plot(title='Revenue by month');",
]
BROKEN = "sales.groupby('region').Revenue.sum().sort_values()"


@dataclass
class Task:
    name: str
    message: str
    cells: list[str] | None
    """What the focused notebook has, with their outputs. `None` if there is none."""
    ours: Callable[[Notebook], list[Call]]
    theirs: Callable[[Notebook], list[Call]]


def insert_and_run(book: Notebook, cells: list[str]) -> list[Call]:
    return [step for cell in cells for step in (book.insert_code(cell), book.execute())]


TASKS = [
    Task(
        "A five-cell analysis",
        "Analyse sales.csv (month, region, revenue) in a new notebook, with a plot.",
        None,
        lambda book: [book.create(), *(book.insert_code(cell, execute=True) for cell in CELLS)],
        lambda book: [book.create(), *insert_and_run(book, CELLS)],
    ),
    Task(
        "Fix a failed cell",
        "Why did this fail? Fix it.",
        [*CELLS[:2], BROKEN],
        lambda book: [book.modify(2, CELLS[2], execute=True)],
        # It reads no outputs, so it must run the cell to see the error.
        lambda book: [
            *(book.state(), book.read(2), book.execute(2)),
            *(book.modify(2, CELLS[2]), book.execute(2)),
        ],
    ),
    Task(
        "A question about a plot",
        "Where is the peak in that plot?",
        CELLS,
        lambda book: [book.read(4)],
        # It sees no plots, so it must compute the answer.
        lambda book: [book.state(), book.read(4), *insert_and_run(book, ["monthly.idxmax()"])],
    ),
]


def prepare(lab: Lab, book: Notebook, cells: list[str]) -> None:
    """Leave the notebook and its kernel as the user would have them."""
    executed = book.write(*cells).load()
    client = nbclient.NotebookClient(executed, allow_errors=True)
    client.execute(cwd=lab.root, env=lab.account.environment())
    nbformat.write(executed, book.file)
    with start_users_kernel(lab, book) as channels:
        for cell in cells:
            receive(channels, "execute_reply", send_as_user(channels, cell))


def play(lab: Lab, model: ScriptedModel, task: Task, is_ours: bool) -> list[int]:
    """The size of each request."""
    lab.clear()
    (lab.root / "sales.csv").write_text(SALES)
    book = Notebook(lab.root, "sales.ipynb")
    if task.cells:
        prepare(lab, book, task.cells)
    model.reset()
    model.script(*(task.ours if is_ours else task.theirs)(book), "That is done.")
    frames = lab.chat(task.message, **({"focused_widget": book.path} if task.cells else {}))
    errors = [o for c in book.load().cells for o in c.outputs if o.output_type == "error"]
    has_run = all(cell.execution_count for cell in book.load().cells)
    if model.faults or errors or not has_run or frames[-1]["status"] != "complete":
        raise SystemExit(f"{task.name} went wrong: {model.faults or errors or frames}")
    return [int(request.headers["content-length"]) for request in model.requests]


def print_row(name: str, ours: list[int], theirs: list[int]) -> None:
    calls = f"{len(ours):>6}{len(theirs):>8}{len(theirs) / len(ours):>6.1f}x"
    sizes = f"{sum(ours) / 1000:>9.1f}{sum(theirs) / 1000:>8.1f}{sum(theirs) / sum(ours):>6.1f}x"
    print(f"{name:<26}{calls}{sizes}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    peer = parser.parse_args().peer
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel())
        variables = OFFLINE | model.environment() | MODEL
        labs = [
            Lab(Account(folder / "ours", variables)),
            Lab(Account(folder / "peer", variables, peer), "--allow-root"),
        ]
        for lab in labs:
            stack.callback(lab.stop)
        ours, theirs = (lab.wait_until_serving() for lab in labs)
        print(f"{'':<26}{'calls':>6}{'Python':>8}{'':>7}{'kB':>9}{'Python':>8}")
        sizes = [
            (play(ours, model, task, True), play(theirs, model, task, False)) for task in TASKS
        ]
        for task, (mine, other) in zip(TASKS, sizes, strict=True):
            print_row(task.name, mine, other)
        print_row(
            "All three",
            *([size for each in side for size in each] for side in zip(*sizes, strict=True)),
        )
        print_row("The opening request", sizes[0][0][:1], sizes[0][1][:1])


if __name__ == "__main__":
    main()
