"""`langstage notebook run` beside other runners, as whole processes that take turns.

All of them start the same kernel, that of the peers' environment.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from support.account import Account, write_json
from support.notebooks import Notebook

from .measuring import OFFLINE, in_turn, time_command

KERNEL = {"name": "shared", "display_name": "Shared", "language": "python"}


def commands(account: Account, peer: Path, file: str) -> dict[str, list[str | Path]]:
    return {
        "ours": [account.command.with_name("langstage"), "notebook", "run", file],
        "nb-cli": [peer / "nb", "execute", file],
        "nbclient": [peer / "jupyter-execute", "--inplace", file],
        "papermill": [
            peer / "papermill",
            "--no-progress-bar",
            "--no-request-save-on-cell-execute",
            file,
            file,
        ],
    }


def time_run(account: Account, command: list[str | Path], peer: Path, cells: int) -> float:
    sources = [f"x{number} = {number} * 2\nprint(x{number})" for number in range(cells)]
    notebook = Notebook(account.workspace).write(*sources, kernelspec=KERNEL)
    seconds = time_command(account, command, "", {"PATH": f"{peer}:/usr/bin:/bin"})
    if "".join(notebook.texts(-1)) != f"{2 * (cells - 1)}\n":
        raise SystemExit(f"{command} did not save the outputs.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peers' scripts folder")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cells", type=int, nargs="+", default=[1, 200, 2000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        account = Account(Path(scratch), OFFLINE)
        argv = [str(options.peer / "python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        write_json(account.jupyter_data / "kernels/shared/kernel.json", KERNEL | {"argv": argv})
        runners = commands(account, options.peer, Notebook(account.workspace).path)
        print(f"{'cells':>6}" + "".join(f"{name:>18}" for name in runners))
        for cells in options.cells:
            sides = (partial(time_run, account, it, options.peer, cells) for it in runners.values())
            medians = in_turn(options.runs, *sides)
            figures = (f"{time:.2f} s, {time / medians[0]:.1f}x" for time in medians)
            print(f"{cells:>6}" + "".join(f"{figure:>18}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
