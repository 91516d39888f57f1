"""Every tool and route, through each interface, at a usual size and at ten times that.

It has no peer. It shows what is slowest, and what grows faster than its input.
"""

import argparse
import contextlib
import itertools
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import requests
from playwright.sync_api import Page, sync_playwright

from support.account import Account
from support.chromium import launch_browser
from support.lab import Lab
from support.many_threads import add_threads
from support.model import Call, ScriptedModel, call
from support.notebooks import Notebook
from support.sidebar import Sidebar
from support.web import Web

from .cells import Caller, in_script
from .measuring import OFFLINE, in_turn, time_command, timed

Cases = Iterator[tuple[str, Callable[[], object]]]

numbers = itertools.count()


def fill(account: Account, scale: int) -> Notebook:
    """100 cells, 1,000 files, 20,000 rows, 200 threads and one of 100 steps, times the scale."""
    root, dice = account.workspace, random.Random(scale)
    add_threads(account, 200 * scale, 100 * scale)
    for number in range(1000 * scale):
        file = root / f"src/part-{number // 50}/module-{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value_{line} = {dice.random()}\n" for line in range(80)))
    rows = (f"{row},{dice.choice('NESW')},{dice.random()}\n" for row in range(20_000 * scale))
    (root / "data.csv").write_text("id,region,value\n" + "".join(rows))
    cells = (f"v{n} = v{dice.randrange(n)} + 1\nprint(v{n})" for n in range(1, 100 * scale))
    return Notebook(root).write("v0 = 0", *cells)


def notebook_calls(book: Notebook) -> dict[str, Callable[[], Call]]:
    return {
        "list cells": book.state,
        "read a cell": partial(book.read, 5),
        "insert a cell": lambda: book.insert_code("1", cell_index=50),
        "edit a cell": lambda: book.modify(0, f"v0 = {next(numbers)}"),
        "run a cell": partial(book.execute, 0),
    }


def agent_cases(chat: Callable[[], object], model: ScriptedModel, calls: dict) -> Cases:
    def turn(make: Callable[[], Call]) -> None:
        model.reset()
        model.script(make(), "Done.")
        chat()
        if (result := model.requests[-1].results[0]).startswith("Error"):
            raise SystemExit(result)

    return ((name, partial(turn, make)) for name, make in calls.items())


def getting(client: Lab | Web, *routes: str) -> Cases:
    return ((route, lambda it=route: client.get(it).raise_for_status()) for route in routes)


def under_jupyter(lab: Lab, model: ScriptedModel, book: Notebook, page: Page) -> Cases:
    calls = notebook_calls(book) | {
        "move a cell": lambda: book.use("move_cell", cell_index=50, to_index=51),
        "search cells": lambda: book.use("search_notebook", pattern="v7"),
        "list variables": lambda: book.use("list_variables"),
        "find files": lambda: call("list_files", pattern="**/*7.py"),
        "search files": lambda: call("search_files", pattern="nowhere_[0-9]+"),
        "read a file": lambda: call("read_file", path="data.csv", offset=15_000),
    }
    for name, work in agent_cases(partial(lab.chat, "Go."), model, calls):
        yield f"HTTP: {name}", work

    def reply_in_long_thread() -> None:
        model.reset()
        model.script("Done.")
        lab.chat("Go.", thread_id="long")

    yield "HTTP: a turn in the long thread", reply_in_long_thread
    yield from getting(lab, "langstage-jupyter/threads")
    with in_script(lab.account, lab) as send:
        for name, make in notebook_calls(book).items():
            yield f"Stub: {name}", lambda make=make: Caller(send, book).time(make())
    use = mcp_session(lab)
    for name, make in notebook_calls(book).items():
        yield f"MCP: {name}", lambda make=make: use(make())

    page.goto(lab.page_url(book.path))
    sidebar = Sidebar(page).open()
    page.locator(".jp-Notebook .jp-Cell").first.wait_for()

    def ask() -> None:
        replies = sidebar.replies.count()
        sidebar.ask("Go.")
        sidebar.replies.nth(replies).wait_for()

    for name, work in agent_cases(ask, model, notebook_calls(book)):
        yield f"Sidebar: {name}", work
    page.goto("about:blank")


def mcp_session(lab: Lab) -> Callable[[Call], None]:
    headers = {"Accept": "application/json, text/event-stream"}

    def post(method: str, **fields: object) -> requests.Response:
        body = {"jsonrpc": "2.0", "method": method, **fields}
        return lab.post("langstage-jupyter/mcp", body, headers=headers)

    def use(made: Call) -> None:
        params = {"name": made.name, "arguments": made.args}
        if '"isError":false' not in (
            text := post("tools/call", id=next(numbers), params=params).text
        ):
            raise SystemExit(text)

    about = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "b", "version": "1"},
    }
    headers["Mcp-Session-Id"] = post("initialize", id=0, params=about).headers["Mcp-Session-Id"]
    post("notifications/initialized")
    return use


def on_the_stage(web: Web, model: ScriptedModel, book: Notebook, page: Page) -> Cases:
    calls = {
        "show a table": lambda: call("display_inline", file_path="data.csv"),
        "a table to the canvas": lambda: call("add_to_canvas", content="data.csv"),
    }
    for name, work in agent_cases(partial(web.complete, "Go."), model, calls):
        yield f"Stage: {name}", work
    files = [f"api/files/preview?path={path}" for path in ["data.csv", book.path]]
    yield from getting(web, "api/files/tree?depth=3", *files, "api/canvas/items")

    def open_page(query: str, text: str) -> None:
        page.goto(f"{web.url}{query}")
        page.get_by_text(text).last.wait_for()

    yield "Page: open", partial(open_page, "", "data.csv")
    yield "Page: open the long thread", partial(open_page, "?thread=long", "Done.")


def commands(account: Account, book: Notebook) -> Cases:
    for command in [
        f"langstage notebook run {book.path}",
        f"langstage notebook check {book.path}",
        "langstage-jupyter --demo --ask Hi",
        "langshark --json",
        "langshark --json --thread long",
        "langshark --json --search nowhere",
    ]:
        program, *args = command.split()
        yield (
            command,
            partial(time_command, account, [account.command.with_name(program), *args], ""),
        )


def measure(scale: int, runs: int, page: Page) -> dict[str, float]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel())
        account = Account(folder, OFFLINE | model.environment())
        book = fill(account, scale)

        def cases() -> Cases:
            yield from commands(account, book)
            stack.callback((lab := Lab(account)).stop)
            yield from under_jupyter(lab.wait_until_serving(), model, book, page)
            stack.callback((web := Web(account)).stop)
            yield from on_the_stage(web.wait_until_serving(), model, book, page)

        return {name: 1000 * in_turn(runs, partial(timed, work))[0] for name, work in cases()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with sync_playwright() as playwright:
        page = launch_browser(playwright).new_page(viewport={"width": 1400, "height": 900})
        usual, large = (measure(scale, runs, page) for scale in (1, 10))
    for name, time in usual.items():
        print(f"{name:<46}{time:8.1f} ms{large[name]:9.1f} ms{large[name] / time:6.1f}x")


if __name__ == "__main__":
    main()
