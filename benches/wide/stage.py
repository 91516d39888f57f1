"""The web stage's tools and routes."""

from functools import partial

from support.graphs import SPEC, write_agent
from support.web import Session, Web
from support.web_page import picture, write_files

from .jupyter import APPROVE
from .puppet import PAUSE, WAIT
from .routes import route_cases
from .timing import Case, Cases, numbers, require_cases
from .tools import Table, canvas_item, common_tools, in_turns, new_schedule, stage_tools, task_in
from .workspace import SCHEDULE, Bench, Workspace

AGENT = """
from langchain.agents import create_agent
from langstage import LANGSTAGE_TOOLS, tools

own = [it for name, it in vars(tools).items() if not name.startswith(("_", "stubs", "tool"))]
graph = create_agent("anthropic:scripted", [*LANGSTAGE_TOOLS, *own])
"""


class Chat:
    """Turns on a session's stream, in which whatever asks is approved."""

    def __init__(self, web: Web) -> None:
        self.web, self.session = web, web.session()

    def new_session(self) -> Session:
        self.session.close()
        self.session = self.web.session()
        return self.session

    def turn(self, message: str) -> list[dict]:
        frames = self.session.chat(message)
        return (
            self.session.decide(APPROVE) if frames[-1].get("outcome") == "interrupted" else frames
        )

    def post(self, route: str, **fields: object) -> list[dict]:
        """The frames until the turn has ended."""
        self.session.post(route, **fields)
        return self.session.turn()


def tool_cases(bench: Bench, chat: Chat) -> Cases:
    """The tools that the stage adds. The others run on files as they do over stdio."""
    caller = in_turns(bench.model, chat.turn, chat.new_session)
    common = common_tools(bench.workspace, caller)
    table = common | stage_tools(bench.workspace, chat.web)
    return caller.cases(table, only={*caller.offered} - {*common})


def file_routes(workspace: Workspace) -> Table:
    def folder() -> dict:
        write_files(workspace.root / "old", {f"{n}.txt": "1" for n in range(100 * workspace.scale)})
        return {"params": {"path": "old"}}

    def of(path: str) -> dict:
        return {"params": {"path": path}}

    return {
        "GET files/tree": ("module-7.py", {"params": {"depth": 3}}),
        "GET files/read": ("value_1999", of("long.txt")),
        "GET files/preview, a table": ("region", of("data.csv")),
        "GET files/preview, a notebook": ("v99", of(workspace.book.path)),
        "GET files/download": (
            workspace.upload[-99:].decode(errors="replace")[9:],
            of("upload.bin"),
        ),
        "POST files/upload": ("copy.bin", of("copy.bin") | {"files": {"file": workspace.upload}}),
        "POST files/mkdir": ("made", lambda: {"json": {"path": f"made/{next(numbers)}"}}),
        "POST files/delete": ("old", folder),
        "DELETE files/delete": ("old", folder),
        "GET page/find?query=module-77": ("module-77.py", {}),
    }


def canvas_routes(workspace: Workspace) -> Table:
    return {
        "GET canvas/items": (workspace.items[-1], workspace.write_canvas),
        "GET canvas/assets/{filename}": ("PNG", {"filename": "a.png"}),
        "GET canvas/export": (workspace.items[-1], {}),
        "DELETE canvas/items/{item_id}": ("ok", partial(canvas_item, workspace)),
        "DELETE canvas/items": ("ok", workspace.write_canvas),
    }


def board_routes(web: Web) -> Table:
    ended, paused = partial(task_in, web, "done"), partial(task_in, web, "review_needed", PAUSE)

    def cancelled() -> dict:
        task = paused()
        web.post("api/tasks/{task_id}/cancel".format_map(task)).raise_for_status()
        return task

    return {
        "GET tasks": ("Row 99", {}),
        "POST tasks": ("task_id", {"json": {"prompt": "Count."}}),
        "GET tasks/{task_id}": ("Done.", ended),
        "GET tasks/{task_id}/events": ("Done.", ended),
        "POST tasks/{task_id}/cancel": ("ok", paused),
        "POST tasks/{task_id}/retry": ("ok", cancelled),
        "POST tasks/{task_id}/resume": (
            "ok",
            lambda: paused() | {"json": {"decisions": [APPROVE]}},
        ),
        "POST tasks/{task_id}/message": ("ok", lambda: ended() | {"json": {"message": "Again."}}),
        "GET cron": ("Digest", {}),
        "POST cron": ("Digest", {"json": SCHEDULE}),
        "POST cron/{job_id}/run": ("ok", partial(new_schedule, web)),
        "DELETE cron/{job_id}": ("ok", partial(new_schedule, web)),
    }


def session_routes(chat: Chat) -> Table:
    def session() -> dict:
        return {"session_id": chat.new_session().id}

    hello = {"content": "Hello."}
    return {
        "GET health": ("ok", {"params": {"ready": 1}}),
        "GET config": ("title", {}),
        "GET custom-css": ("teal", {}),
        "GET icon": ("PNG", {}),
        "POST chat/complete": ("Done.", {"json": hello}),
        "POST chat/complete, in the long thread": (
            "Done.",
            {"json": hello | {"session_id": "long"}},
        ),
        "GET sessions": ("connected", {}),
        "POST session/{session_id}/inject": ("session_id", lambda: session() | {"json": hello}),
        "DELETE session/{session_id}": ("ok", session),
    }


def stream_cases(chat: Chat) -> Cases:
    def waiting() -> None:
        chat.new_session().post("chat", content=WAIT)
        chat.session.until("content")

    approve = partial(chat.post, "chat/interrupt", decisions=[APPROVE])
    yield Case("GET stream", chat.new_session)
    yield Case("POST chat", partial(chat.turn, "Hello."), "Done.", chat.new_session)
    yield Case("POST chat/interrupt", approve, "Done.", lambda: chat.new_session().chat(PAUSE))
    yield Case("POST chat/cancel", partial(chat.post, "chat/cancel"), "cancelled", waiting)


def built_in(bench: Bench) -> Cases:
    workspace = bench.workspace
    write_files(workspace.root, {"a.css": ":root { --color-primary: teal; }", "a.png": picture()})
    web = bench.web("--custom-css=a.css", "--icon-url=a.png")
    for _ in range(20 * workspace.scale):
        bench.stack.callback(web.session().close)
    chat = Chat(web)
    yield from tool_cases(bench, chat)
    table = file_routes(workspace) | canvas_routes(workspace) | board_routes(web)
    cases = [*route_cases(web, "api/", table | session_routes(chat)), *stream_cases(chat)]
    paths = web.get("openapi.json").json()["paths"]
    routes = (
        f"{verb.upper()} {path.removeprefix('/api/')}" for path in paths for verb in paths[path]
    )
    require_cases(routes, (case.name.split(",")[0] for case in cases))
    yield from cases


def stubs(bench: Bench) -> Cases:
    """Whole turns of a `create_agent` graph, since the tools of tasks work only in the stage."""
    write_agent(bench.workspace.root, AGENT)
    return tool_cases(bench, Chat(bench.web("-a", SPEC)))
