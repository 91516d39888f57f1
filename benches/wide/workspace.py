"""The inputs at one size, and the servers that an interface starts on them."""

import contextlib
import json
import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

from support.account import Account
from support.lab import Lab
from support.many_threads import add_threads
from support.notebooks import Notebook
from support.web import Web
from support.web_page import picture, write_files

from ..measuring import OFFLINE
from .puppet import Puppet

# It is due only on a leap day.
SCHEDULE = {"name": "Digest", "cron": "0 3 29 2 *", "prompt": "Sum up"}


class Workspace:
    """Each of these is multiplied by the scale.

    There are 100 cells and variables, 1,000 files, a table of 20,000 rows, a text of 2,000 lines,
    an upload of 5 MB, 200 threads and one of 100 steps, 30 canvas items, 100 tasks, 10 schedules,
    20 sessions, a plan of 5 steps and a picture of a megapixel. A run of several cells takes the
    head, which has 5.
    """

    def __init__(self, folder: Path, scale: int) -> None:
        self.account, self.scale = Account(folder, OFFLINE), scale
        self.root, self.dice = self.account.workspace, random.Random(scale)
        self.book, self.head = Notebook(self.root), 5 * scale
        self.text, self.upload = self.lines(2000 * scale), self.dice.randbytes(scale * 5_000_000)
        add_threads(self.account, 200 * scale, 100 * scale)
        files = {f"src/part-{n // 50}/module-{n}.py": self.lines(80) for n in range(1000 * scale)}
        rows = (
            f"{n},{self.dice.choice('NESW')},{self.dice.random()}\n" for n in range(20_000 * scale)
        )
        files |= {"data.csv": "id,region,value\n" + "".join(rows), "upload.bin": self.upload}
        write_files(self.root, files | {"long.txt": self.text})
        Image.effect_mandelbrot((1000, 1000 * scale), (-2, -1, 1, 1), 50).save(
            self.root / "plot.png"
        )
        self.cells = self.make_cells()
        self.items = [f"item-{number}" for number in range(30 * scale)]
        self.fill_board()

    def lines(self, count: int) -> str:
        return "".join(f"value_{line} = {self.dice.random()}\n" for line in range(count))

    def make_cells(self) -> list[NotebookNode]:
        """As after a run. Those of the head depend on the first, and the rest on the next."""
        values, cells = [], []
        for n in range(100 * self.scale):
            root = 0 if n < self.head else self.head
            parent = self.dice.randrange(root, n) if n > root else None
            values.append(1 if parent is None else values[parent] + 1)
            source = f"v{n} = {0 if parent is None else f'v{parent}'} + 1\nprint(v{n})"
            outputs = [new_output("stream", text=f"{values[n]}\n")]
            cells.append(new_code_cell(source, execution_count=n + 1, outputs=outputs))
        return cells

    def fill_board(self) -> None:
        with contextlib.ExitStack() as stack:
            web = Bench(self, stack).web("--demo")
            for _ in range(10 * self.scale):
                web.post("api/cron", SCHEDULE).raise_for_status()
            for task in [web.add_task(f"Row {number}") for number in range(100 * self.scale)]:
                web.wait_for(task, "done")

    def write_canvas(self) -> None:
        table = "<table>" + "<tr><td>north</td><td>1.5</td></tr>" * 20 + "</table>"
        bodies = {"markdown": "Sales are **up**. " * 30, "dataframe": table, "image": "![](a.png)"}
        kinds, parts = list(bodies), []
        for number, name in enumerate(self.items):
            label = {"id": name, "type": kinds[number % len(kinds)], "created_at": "2027-01-01"}
            parts.append(f"<!-- canvas-item: {json.dumps(label)} -->\n\n{bodies[label['type']]}\n")
        write_files(self.root / ".canvas", {"canvas.md": "\n".join(parts), "a.png": picture()})

    def restore(self) -> None:
        self.book.write(*self.cells)
        self.write_canvas()


@dataclass
class Bench:
    """What one interface works with. All that it starts ends with the stack."""

    workspace: Workspace
    stack: contextlib.ExitStack

    def __post_init__(self) -> None:
        self.account, self.book = self.workspace.account, self.workspace.book
        self.workspace.restore()

    @cached_property
    def model(self) -> Puppet:
        model = self.stack.enter_context(Puppet())
        self.stack.callback(model.shutdown)
        return model

    def serve(self, kind: type[Lab | Web], *args: str) -> Lab | Web:
        server = kind(self.account, *args, env=self.model.environment())
        self.stack.callback(server.stop)
        self.stack.callback(self.model.reset)
        return server.wait_until_serving()

    def lab(self, *args: str) -> Lab:
        return self.serve(Lab, *args)

    def web(self, *args: str) -> Web:
        return self.serve(Web, *args)


def address_of(lab: Lab) -> dict[str, object]:
    """The variables that lead another process to this server."""
    return lab.settings | {"JUPYTER_RUNTIME_DIR": lab.runtime}
