"""Runs the interfaces at each size, and prints the table."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import __doc__ as about
from . import commands, jupyter, pages, stage
from .timing import Cases
from .workspace import Bench, Workspace

INTERFACES: dict[str, Callable[[Bench], Cases]] = {
    "inspector": commands.inspector,
    "commands": commands.commands,
    "http": jupyter.http,
    "stubs": jupyter.stubs,
    "graph": jupyter.graph,
    "mcp": jupyter.mcp,
    "mcp-attached": jupyter.mcp_attached,
    "mcp-stdio": jupyter.mcp_on_files,
    "mcp-client": jupyter.mcp_server_of_the_user,
    "sidebar": pages.sidebar,
    "page": pages.web_page,
    "stage": stage.built_in,
    "stage-stubs": stage.stubs,
}


def measure(interfaces: list[str], scale: int, runs: int) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), scale)
        for interface in interfaces:
            with contextlib.ExitStack() as stack:
                for case in INTERFACES[interface](Bench(workspace, stack)):
                    name, time = f"{interface}: {case.name}", 1000 * case.median(runs)
                    print(f"{scale}x {name}: {time:.1f} ms", file=sys.stderr)
                    yield name, time


def main() -> None:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--runs", type=int, default=3, help="slow cases get fewer")
    # `scripts/bench.py` takes `--only` for itself.
    parser.add_argument("--interface", choices=INTERFACES, help="run only this one")
    parser.add_argument("--scales", type=int, nargs="+", choices=range(1, 11), default=[1, 10])
    options = parser.parse_args()
    interfaces = [options.interface] if options.interface else list(INTERFACES)
    columns = [dict(measure(interfaces, scale, options.runs)) for scale in options.scales]
    for name, first in columns[0].items():
        times = "".join(f"{column[name]:9.1f} ms" for column in columns)
        print(f"{name:<58}{times}{columns[-1][name] / first:6.1f}x")
    print(f"{len(columns[0])} timings")


if __name__ == "__main__":
    main()
