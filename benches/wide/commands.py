"""The commands, and the inspector's screens."""

import contextlib
from functools import partial

from support.graphs import SPEC, write_agent
from support.terminal import ENTER, Terminal

from ..measuring import time_command
from .timing import Case, Cases
from .workspace import Bench, address_of


def command_cases(bench: Bench, table: dict[str, str], env: dict | None = None) -> Cases:
    """The table has a part of what each command prints."""
    for command, expected in table.items():
        program, *args = command.split()
        line = [bench.account.command.with_name(program), *args]
        yield Case(command, partial(time_command, bench.account, line, expected, env))


def commands(bench: Bench) -> Cases:
    write_agent(bench.workspace.root, "graph = chain(lambda state: say('Done.'))")
    table = {
        f"langstage notebook check --json {bench.book.path}": '"ok": true',
        f"langstage notebook run --json {bench.book.path}": '"ok": true',
        "langstage chat Hello": "Done.",
        "langstage check --live --json": '"ok": true',
        "langstage config": "workspace",
        "langstage init --force --path example.toml": "example.toml",
        "langstage-jupyter --ask Hello": "Done.",
        "langstage-jupyter --demo --ask Hello": "You said",
        f"langstage-jupyter -a {SPEC} --ask Hello": "Done.",
        "langstage-jupyter --verify": "",
        "langstage-jupyter --serve-check": "",
        "langstage-jupyter --show-config": "workspace",
    }
    yield from command_cases(bench, table, bench.model.environment())
    servers = bench.stack.enter_context(contextlib.ExitStack())
    launches = Bench(bench.workspace, servers)
    launches.model = bench.model
    yield Case(
        "langstage run", lambda: launches.web().get("api/health?ready=1"), "ok", servers.close
    )
    yield Case("langstage-jupyter", lambda: launches.lab().health(), "healthy", servers.close)
    servers.close()
    yield from command_cases(
        bench, {"langstage-jupyter --check-connection": ""}, address_of(bench.lab())
    )


def inspector(bench: Bench) -> Cases:
    table = {
        "langshark --json": "Question 99",
        "langshark --json --thread long": "part-99.csv",
        "langshark --json --search part-99.csv": "A long one",
        "langshark --json --status idle --limit 50": "Row",
    }
    yield from command_cases(bench, table)
    screens = bench.stack.enter_context(contextlib.ExitStack())

    def start(shown: str, *args: str) -> Terminal:
        screen = screens.enter_context(contextlib.closing(Terminal(bench.account, *args)))
        return screen.shows(shown)

    def ready(opening: partial) -> dict:
        screens.close()
        return {"screen": opening()}

    threads, steps = partial(start, "Row"), partial(start, "read_file", "--thread=long")
    yield Case("the threads", threads, prepare=screens.close)
    yield Case("the long thread", steps, prepare=screens.close)
    keys = {
        "search the threads": (threads, f"fpart-99.csv{ENTER}", "A long one"),
        "the stats": (threads, "s", "Threads by agent"),
        "delete a thread": (threads, f"jd{ENTER}", "Deleted"),
        "open a step": (steps, ENTER, "Tab tree"),
        "go to the far end of the long thread": (steps, "G", "input"),
    }
    for name, (opening, pressed, shown) in keys.items():
        yield Case(name, partial(press, pressed, shown), prepare=partial(ready, opening))
    yield Case(
        "copy the long thread's last step", lambda screen: screen.copy(), "{", partial(ready, steps)
    )


def press(keys: str, shown: str, screen: Terminal) -> None:
    screen.press(keys).shows(shown, without=["Loading"])
