"""A case for each tool, through any interface that can make a call."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from support.model import Call, call
from support.routes import failed
from support.web import Web

from .puppet import WAIT, Puppet
from .timing import Case, Cases, numbers, require_cases
from .workspace import SCHEDULE, Workspace

PLOT = "from IPython.display import Image\nImage('plot.png')"

# By a tool or a route, and any remark: what is expected, and its arguments or what makes them.
Table = dict[str, tuple[str | Callable[[], bool], dict | Callable[[], dict]]]


@dataclass
class Caller:
    send: Callable[[Call], str]
    offered: Collection[str]
    new_thread: Callable[[], object] = lambda: None

    def use(self, name: str, /, **args: object) -> str:
        if failed(result := self.send(call(name, **args))):
            raise SystemExit(f"{name} gave {result[:2000]}")
        return result

    def cases(self, table: Table, only: Collection[str] | None = None) -> Cases:
        """In the table's order. A tool that is offered and is not in the table ends the run."""
        tools = {name: name.split(",")[0] for name in table}
        require_cases(self.offered, tools.values())

        def prepare(args: dict | Callable[[], dict]) -> dict:
            self.new_thread()
            return args() if callable(args) else args

        for name, (expected, args) in table.items():
            if tools[name] in (only or self.offered):
                yield Case(name, partial(self.use, tools[name]), expected, partial(prepare, args))


def in_turns(model: Puppet, turn: Callable[[str], object], new_thread: Callable) -> Caller:
    """Each call is a whole turn of an agent. A first one shows which tools it has."""
    new_thread()
    ending = turn("Hello.")
    if not model.offered:
        raise SystemExit(f"The agent has offered no tools: {ending} {model.faults}")
    return Caller(partial(model.result_of, turn), model.offered, new_thread)


def new_value(workspace: Workspace) -> dict:
    """An edit that makes the head of the notebook stale."""
    code = f"v0 = {next(numbers)}\nprint(v0)"
    return workspace.book.modify(0, code).args


def common_tools(workspace: Workspace, caller: Caller) -> Table:
    """A row may need what those above it have done."""
    book, scale = {"notebook_path": workspace.book.path}, workspace.scale
    middle, plan = book | {"cell_index": 50}, [{"content": "Look", "status": "pending"}] * 5 * scale

    def make_stale() -> dict:
        caller.use("modify_cell", **new_value(workspace))
        return book

    def with_kernel(**args: object) -> Callable[[], dict]:
        def start() -> dict:
            caller.use(
                "run_code", **book, code="\n".join(f"w{n} = [{n}]" for n in range(100 * scale))
            )
            caller.new_thread()
            return book | args

        return start

    def long_result() -> dict:
        result = caller.use("run_code", **book, code="print(open('long.txt').read())")
        found = re.search(r"read_more\(id=(\d+), offset=(\d+)", result)
        return {"id": int(found[1]), "offset": int(found[2])}

    def new_text() -> dict:
        return {"path": "notes.txt", "content": f"# {next(numbers)}\n{workspace.text}"}

    def one_line() -> dict:
        edit = {"old_text": "value_999 =", "new_text": f"value_999 = {next(numbers)} +"}
        return {"path": "notes.txt", **edit}

    return {
        "get_notebook_state": ("v5 =", book),
        "read_cell": ("v50 =", middle),
        "search_notebook": ("v7 =", book | {"pattern": "v7"}),
        "check_notebook": ("reproduces", book),
        "execute_cells": (f"[{workspace.head - 1}]", with_kernel(last=workspace.head - 1)),
        "run_stale_cells": (f"Reran {workspace.head} of", make_stale),
        "list_variables": (f"w{100 * scale - 1}", with_kernel()),
        "run_code": ("42", book | {"code": "6 * 7"}),
        "run_code, a plot": ("image", book | {"code": PLOT}),
        "read_file, a picture": ("plot.png", {"path": "plot.png"}),
        "read_more": ("value_", long_result),
        "modify_cell": ("Modified", partial(new_value, workspace)),
        "execute_cell": ("Cell [0] In[", book | {"cell_index": 0}),
        "insert_code_cell": ("Inserted", middle | {"code": "1"}),
        "insert_markdown_cell": ("Inserted", middle | {"text": "# Results"}),
        "move_cell": ("Moved", middle | {"to_index": 60}),
        "delete_cell": ("Deleted", book | {"cell_index": -1}),
        "list_files": ("data.csv", {}),
        "list_files, by a glob": ("7.py", {"pattern": "**/*7.py"}),
        "search_files": ("long.txt", {"pattern": "value_19[0-9]9 "}),
        "read_file": (f"{15_000 * scale},", {"path": "data.csv", "offset": 15_000 * scale}),
        "write_file": ("Wrote", new_text),
        "edit_file": ("1 replacement", one_line),
        "write_todos": (f"of {len(plan)} done", {"todos": plan}),
        "interrupt_kernel": ("sent", book),
        "restart_kernel": ("restarted", with_kernel()),
        "create_notebook": ("Created", lambda: {"notebook_path": f"src/new-{next(numbers)}.ipynb"}),
    }


def task_in(web: Web, state: str, prompt: str = "Count.") -> dict:
    return {"task_id": web.wait_for(web.add_task(prompt), state)["task_id"]}


def new_schedule(web: Web) -> dict:
    return {"job_id": web.post("api/cron", SCHEDULE).json()["id"]}


def canvas_item(workspace: Workspace) -> dict:
    workspace.write_canvas()
    return {"item_id": workspace.items[3]}


def stage_tools(workspace: Workspace, web: Web) -> Table:
    item, ended = partial(canvas_item, workspace), partial(task_in, web, "done")
    return {
        "display_inline": ("data.csv", {"file_path": "data.csv"}),
        "add_to_canvas": ("markdown item", {"content": "Costs are **down**."}),
        "add_to_canvas, a table": ("dataframe item", {"content": "data.csv"}),
        "add_canvas_section": ("section item", {"title": "Findings"}),
        "update_canvas_item": ("item-3", lambda: item() | {"content": "Sales are flat."}),
        "reorder_canvas": (workspace.items[-1], {"item_ids": workspace.items[::-1]}),
        "remove_canvas_item": ("Removed", item),
        "bash": ("value_0", {"command": "cat long.txt"}),
        "think_tool": ("Why?", {"reflection": "Why?"}),
        "schedule_run": ("Scheduled", SCHEDULE),
        "list_scheduled_runs": ("Digest", {}),
        "cancel_scheduled_run": ("Deleted", partial(new_schedule, web)),
        "start_async_task": ("Queued", {"title": "Count", "prompt": "Count."}),
        "check_async_task": ("state: done", ended),
        "list_async_tasks": ("[done]", {}),
        "update_async_task": ("accepted", lambda: ended() | {"message": "Again."}),
        "cancel_async_task": ("Cancelled", partial(task_in, web, "ongoing", WAIT)),
    }
