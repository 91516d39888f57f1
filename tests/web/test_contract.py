"""REST calls that the Python `langstage` answers the same way.

With PEER set to the scripts folder of an environment that has that package, they go to it.
"""

import base64
import os
import re
from pathlib import Path

import pytest

from support.account import Account
from support.events import of_type
from support.web import Web, text_in

TOOL_DEMO = "langstage_core.demo.tools:graph"
PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
CANVAS = Path(__file__).parents[1] / "fixtures/canvas.md"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    scripts = [Path(peer)] if (peer := os.environ.get("PEER")) else []
    account = Account(tmp_path_factory.mktemp("web"), {"LANGSMITH_TRACING": "false"}, *scripts)
    server = Web(account, "-a", TOOL_DEMO, "--subtitle", "Q3", "--theme", "dark")
    try:
        yield server.wait_until_serving()
    finally:
        server.stop()


def files(web, action, path, method="GET", **options):
    return web.request(method, f"api/files/{action}", params={"path": path}, **options)


def test_health_and_config(web):
    ready, config = web.get("api/health?ready=1").json(), web.get("api/config").json()

    assert set(web.get("api/health").json()) == {"status", "version"}
    assert ready["checks"] == {"agent": "ok", "task_store": "ok", "frontend": "ok"}
    assert "{filename}" in config.pop("run_workflow_prompt")
    assert config.pop("save_workflow_prompt") != config.pop("create_workflow_prompt")
    assert config == {
        "title": "Tool Demo Agent",
        "agent_name": "Tool Demo Agent",
        "subtitle": "Q3",
        "welcome_message": "",
        "theme": "dark",
        "workspace_name": "workspace",
        "icon_url": "",
        "show_canvas": False,
        "show_files": True,
    }
    assert [web.get(f"api/{route}").status_code for route in ("custom-css", "icon")] == [204, 404]


def test_other_addresses_give_the_page_or_the_description(web):
    for page in ("", "some/where", "docs", "redoc"):
        assert web.get(page).headers["Content-Type"].startswith("text/html"), page
    assert "/api/chat/complete" in web.get("openapi.json").json()["paths"]
    unknown = web.get("api/nothing")
    assert (unknown.status_code, list(unknown.json())) == (404, ["detail"])


def test_a_stream_has_text_reasoning_and_tool_calls(web):
    session = web.session()

    echo, thought, called = map(session.chat, ["Hello there", "think", "use a tool"])

    assert text_in(echo).strip() == "(demo agent) You said: Hello there"
    assert set(echo[0]) == {"type", "content", "role", "node", "message_id"}
    assert echo[-1] == {"type": "complete", "outcome": "complete"}
    assert [set(frame) for frame in of_type("reasoning", thought)] == [
        {"type", "content", "node"}
    ] * 2
    [start], [end] = of_type("tool_start", called), of_type("tool_end", called)
    assert set(start) == {"type", "id", "name", "args", "node"}
    assert (start["name"], start["args"]) == ("demo_lookup", {"query": "use a tool"})
    assert (end["id"], end["status"], end["error_message"]) == (start["id"], "success", None)
    assert '"42"' in end["result"]
    assert "duration_ms" in end


def test_an_interrupt_is_answered(web):
    session = web.session()

    *_, interrupt, ending = session.chat("ask me")
    resumed = session.decide({"type": "respond", "message": "Ada"})

    assert interrupt["type"] == "interrupt"
    assert interrupt["action_requests"][0]["action"] == "ask_user"
    assert sorted(interrupt["allowed_decisions"]) == ["approve", "respond"]
    assert ending == {"type": "complete", "outcome": "interrupted"}
    assert "Ada" in text_in(resumed)


def test_a_turn_needs_no_stream(web):
    plain, called, paused = map(web.complete, ["Hello", "use a tool", "ask me"])

    assert set(plain) == {"session_id", "content", "tool_calls"}
    assert (plain["content"], plain["tool_calls"]) == ("(demo agent) You said: Hello", [])
    assert called["tool_calls"] == [{"name": "demo_lookup", "args": {"query": "use a tool"}}]
    assert (paused["outcome"], paused["interrupt"]["type"]) == ("interrupted", "interrupt")


def test_sessions_are_listed_injected_into_and_deleted(web):
    session, closed = web.session(), web.complete("Hello")["session_id"]

    def connected():
        return {row["session_id"]: row["connected"] for row in web.get("api/sessions").json()}

    def inject(session_id):
        return web.post(f"api/session/{session_id}/inject", {"content": "From outside"})

    assert (connected()[session.id], connected()[closed]) == (True, False)
    assert [inject(other).status_code for other in (closed, "unknown")] == [409, 404]
    accepted, frames = inject(session.id), session.turn()
    assert accepted.status_code == 202
    assert accepted.json() == {"status": "accepted", "session_id": session.id}
    assert frames[0] == {"type": "user_message", "content": "From outside"}
    assert "From outside" in text_in(frames)
    session.post("chat/cancel")
    for gone in (session.id, "unknown"):
        assert web.request("DELETE", f"api/session/{gone}").json() == {"ok": True}
    assert session.id not in connected()


def test_bad_requests_get_their_status(web):
    fields = {"session_id": "unknown", "content": "Hello", "decisions": []}
    for route in ("chat", "chat/interrupt", "chat/cancel"):
        assert web.post(f"api/{route}", fields).status_code == 404, route
    for body in ({}, {"content": 5}, []):
        refused = web.post("api/chat/complete", body)
        assert refused.status_code == 422, body
        assert refused.json()["detail"][0]["loc"][0] == "body"
    assert web.post("api/chat/complete", {}).json()["detail"][0]["loc"] == ["body", "content"]
    assert web.get("api/files/read").status_code == 422


def test_files_are_made_listed_read_and_deleted(web):
    def upload(path, name, content):
        return files(web, "upload", path, "POST", files={"file": (name, content)}).json()

    assert files(web, "mkdir", "lab/Raw", "POST").json() == {"path": "lab/Raw", "name": "Raw"}
    assert web.post("api/files/mkdir", {"path": "lab/Raw"}).status_code == 409
    assert upload("lab/", "b.py", "é\n") == {"path": "lab/b.py", "name": "b.py", "size": 3}
    assert upload("lab/Raw", "x.txt", "x")["path"] == "lab/Raw/x.txt"
    for path in ("lab/A.txt", "lab/.hidden", "lab/node_modules/a"):
        upload(path, "ignored", "")

    inner = {"name": "x.txt", "path": "/lab/Raw/x.txt", "is_dir": False, "size": 1}
    assert web.get("api/files/tree?path=/lab&depth=2").json() == {
        "root": "/lab",
        "entries": [
            {"name": "Raw", "path": "/lab/Raw", "is_dir": True, "children": [inner]},
            {"name": "A.txt", "path": "/lab/A.txt", "is_dir": False, "size": 0},
            {"name": "b.py", "path": "/lab/b.py", "is_dir": False, "size": 3},
        ],
    }
    text = {"content": "é\n", "language": "python", "size": 3, "path": "/lab/b.py"}
    assert files(web, "read", "/lab/b.py").json() == text
    download = files(web, "download", "lab/b.py")
    assert download.content == "é\n".encode()
    assert download.headers["Content-Disposition"] == 'attachment; filename="b.py"'
    assert web.post("api/files/delete", {"path": "lab/b.py"}).json()["name"] == "b.py"
    assert files(web, "delete", "lab", "DELETE").json() == {"path": "lab", "name": "lab"}
    assert not (web.root / "lab").exists()


def test_each_kind_of_file_has_its_preview(web):
    encoded = base64.b64encode(PIXEL).decode()
    table = {"language": "csv", "headers": ["a", "b"], "rows": [{"a": "1", "b": "x"}]}
    previews = {
        "a.md": (b"# a", "text", {"language": "markdown", "data": "# a"}),
        "a.html": (b"<b>", "html", {"language": "html", "data": "<b>"}),
        "a.gif": (PIXEL, "image", {"mime": "image/gif", "data": encoded}),
        "a.csv": (b"a,b\n1,x\n", "csv", {"data": "a,b\n1,x\n", **table}),
        "a.pdf": (
            PIXEL,
            "pdf",
            {"data": encoded, "download_url": "/api/files/download?path=a.pdf"},
        ),
        "a.bin": (b"\0\xff", "binary", {"download_url": "/api/files/download?path=a.bin"}),
    }
    for name, (content, kind, fields) in previews.items():
        (web.root / name).write_bytes(content)
        about = {"path": name, "name": name, "size": len(content), "preview_type": kind}
        assert files(web, "preview", name).json() == about | fields
    assert files(web, "read", "a.bin").status_code == 415


def test_no_path_leaves_the_workspace(web):
    secret = web.root.parent / "secret.txt"
    secret.write_text("secret")
    (web.root / "out").symlink_to(web.root.parent)

    for path in ("../secret.txt", "out/secret.txt"):
        for action in ("read", "preview", "download", "tree"):
            assert files(web, action, path).status_code == 400, (action, path)
        for action in ("mkdir", "delete", "upload"):
            refused = files(
                web, action, path, "POST", files={"file": "x"} if action == "upload" else None
            )
            assert refused.status_code == 400, (action, path)
    assert files(web, "read", "missing.txt").status_code == 404
    assert files(web, "delete", "/", "DELETE").status_code == 400
    assert files(web, "delete", "out", "DELETE").status_code == 200
    assert secret.read_text() == "secret"


def test_a_stored_canvas_is_read_and_cleared(web):
    folder = web.root / ".canvas"
    folder.mkdir(exist_ok=True)
    (folder / "canvas.md").write_text(CANVAS.read_text())
    (folder / "1_dot.gif").write_bytes(PIXEL)
    (folder / "2_figure.json").write_text('{"data": [], "layout": {}}')
    (folder / "3_page.html").write_text("<b>x</b>")

    items = web.get("api/canvas/items").json()

    assert {item.pop("created_at") for item in items} == {"2027-01-04T12:36:00.743668"}
    assert items == [
        {"id": "a", "type": "section", "data": "Sales", "level": 2},
        {
            "id": "b",
            "type": "markdown",
            "title": "Notes",
            "source_cell": 2,
            "data": "## Own\n\n---\nmore",
        },
        {"id": "c", "type": "mermaid", "data": "graph TD; A-->B"},
        {
            "id": "d",
            "type": "dataframe",
            "title": "Totals",
            "html": "<table>\n  <tr><td>1</td></tr>\n</table>",
        },
        {"id": "e", "type": "image", "file": "1_dot.gif", "data": base64.b64encode(PIXEL).decode()},
        {"id": "f", "type": "plotly", "file": "2_figure.json", "data": {"data": [], "layout": {}}},
        {"id": "g", "type": "html", "file": "3_page.html", "data": "<b>x</b>"},
    ]
    assert web.get("api/canvas/assets/1_dot.gif").content == PIXEL
    assert web.get("api/canvas/assets/none.gif").status_code == 404
    assert "graph TD" in web.get("api/canvas/export").json()["content"]
    assert web.request("DELETE", "api/canvas/items/z").status_code == 404
    assert web.request("DELETE", "api/canvas/items/c").json() == {"status": "ok"}
    assert [item["id"] for item in web.get("api/canvas/items").json()] == list("abdefg")
    assert web.request("DELETE", "api/canvas/items").json() == {"status": "ok"}
    assert web.get("api/canvas/items").json() == []


def test_other_sites_and_names_are_refused(web):
    def write(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.request("DELETE", "api/session/none", headers=named).status_code

    def allowed(origin):
        headers = web.get("api/config", headers={"Origin": origin}).headers
        return headers.get("Access-Control-Allow-Origin")

    assert [write(), write(Origin=web.url[:-1]), write(Origin="http://localhost:3000")] == [200] * 3
    assert [write(Origin="https://example.com"), write(Sec_Fetch_Site="cross-site")] == [403] * 2
    assert [write(Host="example.com"), write(Host="app.localhost")] == [403, 200]
    assert allowed("http://localhost:3000") == "http://localhost:3000"
    assert allowed("http://localhost.example.com") is None


def test_a_task_goes_through_review_and_takes_a_follow_up(web):
    def post(action, body=None):
        return web.post(f"api/tasks/{task_id}/{action}", body)

    made = web.post("api/tasks", {"prompt": "ask me"}).json()
    task_id = made.pop("task_id")
    waiting = web.wait_for(task_id, "review_needed")
    wrong_state = [post("retry"), post("message", {"message": "Hello"})]
    assert post("resume", {"decisions": [{"type": "respond", "message": "Ada"}]}).json() == {
        "ok": True
    }
    done = web.wait_for(task_id, "done")
    wrong_state += [post("cancel"), post("resume", {"decisions": []})]
    assert post("message", {"message": "Thanks"}).json() == {"ok": True}

    assert re.fullmatch("[0-9a-f]{32}", task_id)
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\+00:00", made.pop("created_at"))
    assert {name: value for name, value in made.items() if value} == {
        "title": "ask me",
        "prompt": "ask me",
        "state": "queued",
        "thread_id": f"task-{task_id}",
    }
    assert len(made) == 12
    assert (waiting["interrupt"]["type"], done["interrupt"]) == ("interrupt", None)
    assert "Ada" in done["result"]
    assert [response.status_code for response in wrong_state] == [400] * 4
    assert web.wait_for(task_id, "done")["result"].strip() == "(demo agent) You said: Thanks"
    frames = web.get(f"api/tasks/{task_id}/events").json()
    assert [frame["outcome"] for frame in of_type("complete", frames)] == [
        "interrupted",
        "complete",
        "complete",
    ]


def test_tasks_are_cancelled_retried_and_filtered(web):
    parent = web.add_task("Hello", title="Parent")
    child = web.add_task("ask me", parent_id=parent)
    web.wait_for(child, "review_needed")

    assert web.post(f"api/tasks/{child}/cancel").json() == {"ok": True}

    for query in (f"parent_id={parent}", "state=cancelled"):
        assert [task["task_id"] for task in web.get(f"api/tasks?{query}").json()] == [child]
    assert web.post(f"api/tasks/{child}/retry").json() == {"ok": True}
    assert web.task(child)["state"] != "cancelled"


def test_a_bad_task_is_refused_and_not_stored(web):
    before = len(web.get("api/tasks").json())
    bodies = [{"prompt": " \n"}, {"prompt": "Go", "agent_spec": "a:b"}, {"title": "Go"}]

    assert [web.post("api/tasks", body).status_code for body in bodies] == [400, 422, 422]
    assert [web.get(f"api/tasks/none{more}").status_code for more in ("", "/events")] == [404] * 2
    assert web.post("api/tasks/none/cancel").status_code == 400
    assert len(web.get("api/tasks").json()) == before


def test_a_schedule_is_added_run_and_deleted(web):
    fields = {"name": "New year", "cron": "0 0 1 jan *", "prompt": "Hello"}
    faults = [
        {"cron": "@daily"},
        {"cron": "0 0 * * * *"},
        {"name": " "},
        {"prompt": ""},
        {"more": 1},
    ]

    refused = [web.post("api/cron", fields | fault).status_code for fault in faults]
    made = web.post("api/cron", fields)
    route = f"api/cron/{made.json()['id']}"
    assert web.post(f"{route}/run").json() == {"ok": True}
    [listed] = web.get("api/cron").json()

    assert (refused, made.status_code) == ([400, 400, 400, 400, 422], 201)
    assert listed["next_run"].endswith("-01-01T00:00:00+00:00")
    expected = {"created_by": "user", "enabled": True, "last_status": "queued", "run_count": 1}
    assert listed.items() >= (fields | expected | {"session_id": f"cron-{listed['id']}"}).items()
    assert web.wait_for(listed["last_task_id"], "done")["title"] == "New year"
    assert web.get("api/cron").json()[0]["last_run_state"] == "done"
    assert web.request("DELETE", route).json() == {"ok": True}
    assert [web.request("DELETE", route).status_code, web.post(f"{route}/run").status_code] == [
        404
    ] * 2
