"""What the analysis and the receipts cost, and how many cells a rerun spares in real notebooks.

Times are tools' own `duration_ms` under `--ask`, so they include reading the notebook.
"""

import argparse
import contextlib
import io
import re
import statistics
import tempfile
import tokenize
from collections.abc import Iterator
from pathlib import Path

import nbformat

from support.account import Account
from support.events import of_type, stored_events
from support.model import ScriptedModel
from support.notebooks import Notebook
from support.routes import LocalRoute, assert_succeeded

RUNNABLE = Path(__file__).parents[2] / "shared/notebooks/runnable"
CELLS = [
    "raw{n} = pd.read_csv('part{n}.csv', parse_dates=['day'])\nraw{n}.head()",
    "def clean{n}(frame, floor=0):\n    kept = frame[frame.amount > floor].copy()\n"
    "    kept['share'] = kept['amount'] / total\n    return kept.dropna()",
    "df = pd.concat([df, clean{n}(raw{n})])\ndf['step{n}'] = df['amount'].rolling(3).mean()",
    "for name, group in df.groupby('shop'):\n    if len(group) > 3:\n"
    "        results.append((name, group['step{n}'].sum()))",
    "%time fig, ax = plt.subplots()\ndf.plot(x='day', y='step{n}', ax=ax, title=f'{{total}}')",
]
SET_UP = "import pandas as pd, matplotlib.pyplot as plt\ndf, results, total = None, [], 1"


@contextlib.contextmanager
def new_route(model: ScriptedModel) -> Iterator[tuple[LocalRoute, Notebook]]:
    with tempfile.TemporaryDirectory() as scratch:
        account = Account(Path(scratch), model.environment() | {"PYTHONHASHSEED": "0"})
        yield LocalRoute(model, account), Notebook(account.workspace)


def durations(route: LocalRoute) -> list[int]:
    return [event["duration_ms"] for event in of_type("tool_result", stored_events(route.root))]


def time_analysis(model: ScriptedModel, count: int) -> list[int]:
    """The first look parses every cell, and a later one only those that have changed."""
    sources = [SET_UP, *(CELLS[at % 5].format(n=at // 5) for at in range(count - 1))]
    cells = [
        nbformat.v4.new_code_cell(source, execution_count=number)
        for number, source in enumerate(sources, 1)
    ]
    with new_route(model) as (route, notebook):
        notebook.write(*cells)
        _, edited = route.run(notebook.state(), notebook.modify(0, f"{SET_UP}0"))
        if "more" not in edited.partition("Stale: ")[2]:
            raise SystemExit(f"Too few cells are stale: {edited}")
        return durations(route)


def time_receipts(model: ScriptedModel, library: str) -> float:
    """Two cells do next to nothing, but only one binds a name, and so gets a receipt."""
    frame = "{name: np.zeros(10**7) for name in 'abcde'}"
    set_up = f"import numpy as np, {library}\nframe = {library}.DataFrame({frame})"
    with new_route(model) as (route, notebook):
        notebook.write(set_up, "df = frame", "pass")
        pairs = [notebook.execute(index) for _ in range(100) for index in (1, 2)]
        _, first, *_ = route.run(notebook.execute(0), *pairs)
        if "df: 10,000,000 rows" not in first:
            raise SystemExit(f"No receipt: {first}")
        _, *times = durations(route)
        return statistics.mean(times[0::2]) - statistics.mean(times[1::2])


def changed(source: str) -> str:
    """Its first number is a little larger. A cell that has none only gets a comment."""
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.NUMBER and re.fullmatch(r"[\d.]+", token.string):
                lines, (row, column) = source.split("\n"), token.start
                new = float(token.string) * 1.1 if "." in token.string else int(token.string) + 1
                line = lines[row - 1]
                lines[row - 1] = f"{line[:column]}{new}{line[token.end[1] :]}"
                return "\n".join(lines)
    return f"{source}\n# changed"


def spared(model: ScriptedModel, file: Path, limit: int) -> tuple[int, list[int], int]:
    """The code cells, how many of them each change left unrun, and how many reruns went wrong."""
    original = nbformat.read(file, 4).cells
    code = [at for at, cell in enumerate(original) if cell.cell_type == "code" and cell.source]
    counts, wrong = [], 0
    for index in code[:: -(-len(code) // limit)]:
        # A change that breaks the notebook shows nothing, so a comment takes its place.
        for source in (changed(original[index].source), f"{original[index].source}\n# same"):
            with new_route(model) as (route, notebook):
                notebook.file.write_bytes(file.read_bytes())
                ran, *results = route.run(
                    notebook.use("execute_cells"),
                    notebook.modify(index, source, execute=True),
                    notebook.use("run_stale_cells"),
                )
                assert_succeeded([ran])
                check = route.account.run("notebook", "check", notebook.path, program="langstage")
            if " raised " not in check.stdout:
                break
        reran = set(re.findall(r"Cell \[(\d+)\] In", "".join(results)))
        counts.append(
            len(code) - max(len(reran), *map(int, re.findall(r"^Reran (\d+)", results[1])), 1)
        )
        if check.returncode != 0:
            wrong += 1
            print(f"After a change of cell [{index}]: {check.stdout}")
    return len(code), counts, wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", default=sorted(RUNNABLE.glob("*.ipynb")))
    parser.add_argument("--changes", type=int, default=8, help="at most so many in a notebook")
    options = parser.parse_args()
    with ScriptedModel() as model, contextlib.ExitStack() as stack:
        stack.callback(model.shutdown)
        for count in (100, 1000, 10_000):
            rounds = [time_analysis(model, count) for _ in range(5)]
            first, edit = map(statistics.median, zip(*rounds, strict=True))
            print(f"{count} cells: first look {first} ms, an edit and its save {edit} ms")
        for library in ("pandas", "polars"):
            print(f"Receipt, 10M rows, {library}: {time_receipts(model, library):.1f} ms")
        if not options.files:
            print(f"To see what a rerun spares, name notebooks or put some in {RUNNABLE}.")
            return
        print(f"\n{'':<32}{'cells':>6}{'changes':>9}{'spared':>8}{'wrong':>7}")
        for file in options.files if options.changes else []:
            cells, counts, wrong = spared(model, file, options.changes)
            share = statistics.mean(counts) / cells
            print(f"{file.stem:<32}{cells:>6}{len(counts):>9}{share:>8.0%}{wrong:>7}", flush=True)


if __name__ == "__main__":
    main()
