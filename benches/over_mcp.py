"""Inserting and running a cell over MCP, beside jupyter-mcp-server.

Both are reached on stdio with the official client, and each has a JupyterLab of its own.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mcp import StdioServerParameters

from support.account import Account
from support.lab import Lab
from support.mcp_clients import McpClient, connected, over_http, over_stdio
from support.model import call
from support.notebooks import Notebook
from support.replies import Call

from .measuring import OFFLINE


def time_cells(client: McpClient, insert_and_run: Callable[[str], Call], runs: int) -> float:
    """The median in milliseconds. The first cell, which starts the kernel, is left out."""
    times = []
    for number in range(runs + 1):
        began = time.perf_counter()
        result = client.call(insert_and_run(f"print({number} * 1001 + 7)"))
        times.append(1000 * (time.perf_counter() - began))
        if str(number * 1001 + 7) not in str(result.content):
            raise SystemExit(f"Unexpected result: {result}")
    return statistics.median(times[1:])


def measure(folder: Path, peer: Path, cells: int, runs: int) -> dict[str, float]:
    def write(root: Path) -> Notebook:
        return Notebook(root).write(*[f"x = {number}" for number in range(cells)])

    ours, theirs = Account(folder / "ours", OFFLINE), Account(folder / "peer", OFFLINE, peer)
    figures, notebook = {}, write(ours.workspace)

    def insert(code: str) -> Call:
        return notebook.insert_code(code, execute=True)

    with over_stdio(ours) as client:
        figures["ours, on files"] = time_cells(client, insert, runs)
    with contextlib.ExitStack() as stack:
        labs = [Lab(ours), Lab(theirs, plain=True)]
        for lab in labs:
            stack.callback(lab.stop)
            lab.wait_until_serving()
        labs[0].health()
        for name, connecting in {"stdio": over_stdio(ours), "HTTP": over_http(labs[0])}.items():
            write(ours.workspace)
            with connecting as client:
                figures[f"ours, attached, {name}"] = time_cells(client, insert, runs)

        path = write(theirs.workspace).path
        named = {"JUPYTER_URL": labs[1].url.rstrip("/"), "JUPYTER_TOKEN": labs[1].token}
        variables = theirs.environment(named | {"OTEL_SDK_DISABLED": "true"})
        command = StdioServerParameters(command=str(peer / "jupyter-mcp-server"), env=variables)
        with connected(command, "Benchmark") as client:
            client.call(call("use_notebook", notebook_name="ours", notebook_path=path))
            figures["jupyter-mcp-server"] = time_cells(
                client,
                lambda code: call("insert_execute_code_cell", cell_index=-1, cell_source=code),
                runs,
            )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    for cells in (10, 200):
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(Path(scratch), options.peer, cells, options.runs)
        print(f"\nA notebook of {cells} cells")
        for name, figure in figures.items():
            print(f"{name:<24}{figure:>8.0f} ms{figures['jupyter-mcp-server'] / figure:>8.1f}x")


if __name__ == "__main__":
    main()
