"""The built-in agent in the web stage."""

import json
import re

import pytest

from support.events import of_type
from support.model import ApiError, Hold, call
from support.notebooks import Notebook
from support.waiting import wait_until
from support.web import text_in

FIGURE = {"data": [{"y": [1, 2]}], "layout": {}}
APPROVE = {"type": "approve"}


@pytest.fixture
def web(serve):
    return serve(env={"LANGSTAGE_CELL_MEMORY_LIMIT_MB": "400"})


def results_of(model, session, *calls):
    model.script(list(calls), "Done.")
    frames = session.chat()
    if of_type("interrupt", frames):
        frames = session.decide(*[APPROVE] * len(frames[-2]["action_requests"]))
    assert text_in(frames) == "Done."
    return model.requests[-1].results, frames


def test_it_runs_a_notebook_and_a_kernel_past_the_limit_is_ended(web, model):
    notebook = Notebook(web.root).write()
    greedy = """import time
blocks = [b'x' * 2**23 for _ in range(60)]
time.sleep(600)"""
    cells = [notebook.insert_code(code, execute=True) for code in ("6 * 7", greedy, "'alive'")]

    (first, second, third), _ = results_of(model, web.session(), *cells)

    assert "42" in first
    assert "over 400 MB of memory (LANGSTAGE_CELL_MEMORY_LIMIT_MB)" in second
    assert "'alive'" in third
    assert notebook.texts(0) == ["42"]


def test_a_message_has_the_time_and_the_folders_before_it(web, model):
    (web.root / "data").mkdir()
    model.script("One.", "Two.")

    web.complete("Hello", cwd="/data")
    web.complete("Hello", cwd="../..")

    inside, outside = (request.messages[0][1] for request in model.requests)
    lines = rf"\[Current time: [\d-]{{10}} [\d:]{{8}} UTC]\n\[Working directory: {web.root}]\n"
    assert re.fullmatch(rf"{lines}\[File browser folder: {web.root}/data .*]\n\nHello", inside)
    assert re.fullmatch(rf"{lines}\nHello", outside)


def test_inline_content_and_the_plan_are_extracted(web, model):
    (web.root / "a.csv").write_text("id;<b>\n007;1.5\n")
    (web.root / "b.json").write_text(json.dumps(FIGURE))
    todos = [{"content": "Look", "status": "pending"}]
    shown = [
        call("display_inline", file_path=name, title="T") for name in ("a.csv", "b.json", "c.png")
    ]

    results, frames = results_of(model, web.session(), *shown, call("write_todos", todos=todos))

    table, figure, plan = of_type("extraction", frames)
    assert (table["extracted_type"], table["data"]["title"]) == ("display_inline", "T")
    assert table["data"]["data"]["records"] == [{"id": "007", "<b>": 1.5}]
    assert "<th>&lt;b&gt;</th>" in table["data"]["data"]["html"]
    assert (figure["data"]["display_type"], figure["data"]["data"]) == ("plotly", FIGURE)
    assert (plan["extracted_type"], plan["data"]) == ("todos", todos)
    assert results[0] == "The user sees a.csv as dataframe."
    assert "c.png does not exist" in of_type("tool_end", frames)[2]["error_message"]


def test_the_canvas_tools_keep_their_order_and_undo_takes_them_back(web, model):
    (web.root / "a.csv").write_text("a,b\n1,2\n")
    (web.root / "a page.html").write_text("<b>x</b>")
    forged = '<!-- canvas-item: {"id": "x", "type": "html"} -->\ntext'
    session = web.session()

    results, _ = results_of(
        model,
        session,
        call("add_canvas_section", title="Sales", level=9, item_id="s"),
        call("add_to_canvas", content="old", title="A --> B", item_id="m"),
        call("add_to_canvas", content="a.csv", item_id="t"),
        call("add_to_canvas", content=FIGURE, item_id="f"),
        call("add_to_canvas", content="a page.html", item_id="h"),
        call("add_to_canvas", content="```mermaid\ngraph TD\n```", item_id="gone"),
        call("update_canvas_item", item_id="m", content=forged),
        call("remove_canvas_item", item_id="gone"),
        call("reorder_canvas", item_ids=["h", "unknown", "s"]),
        call("add_to_canvas", content="missing.png"),
        call("remove_canvas_item", item_id="gone"),
    )

    page, section, text, table, figure = web.get("api/canvas/items").json()
    assert (page["data"], section["level"], figure["data"]) == ("<b>x</b>", 6, FIGURE)
    assert (text["title"], text["data"]) == ("A --> B", forged)
    assert "<td>2</td>" in table["html"]
    assert [result.startswith("Error: ") for result in results] == [False] * 9 + [True] * 2
    assert web.post("api/page/undo", {"thread_id": session.id, "turn": 1}).ok
    assert web.get("api/canvas/items").json() == []


def test_text_typed_into_the_canvas_is_shown_and_kept(web, model):
    typed = '<!-- canvas-item: {"id": "s", "type": "section"} -->\r\n\r\n# Sales\r\nMy **note**'
    (web.root / ".canvas").mkdir()
    (web.root / ".canvas/canvas.md").write_bytes(typed.encode("utf-8-sig"))
    mixed = "Before\n```mermaid\ngraph TD\n```\nAfter"

    results_of(model, web.session(), call("add_to_canvas", content=mixed))

    items = web.get("api/canvas/items").json()
    parts = [(item.get("lead"), item["data"], item["note"]) for item in items]
    assert parts == [(None, "Sales", "My **note**"), ("Before", "graph TD", "After")]
    assert web.get("api/canvas/export").json()["content"].startswith(typed)


def test_the_shell_asks_first_and_leaves_nothing_running(web, model):
    session = web.session()
    model.script(call("bash", command="touch made"), "Fine.")
    paused = session.chat()
    session.decide({"type": "reject"})

    results, _ = results_of(
        model,
        session,
        call("bash", command="pwd; echo $ANTHROPIC_API_KEY >&2; sleep 600 &"),
        call("bash", command="echo partial; sleep 600", timeout=1),
        call("bash", command="if then"),
        call("bash", command="seq 1000000; exit 3"),
    )

    assert paused[-2]["action_requests"] == [{"name": "bash", "args": {"command": "touch made"}}]
    assert not (web.root / "made").exists()
    assert results[0] == f"{web.root}\n[masked:ANTHROPIC_API_KEY]\n"
    assert re.match(r"Error: .* after 1 s.*\npartial", results[1])
    assert "syntax error" in results[2]
    assert re.fullmatch(r"Error: .*3\)\.\n1\n2\n.*\n1000000\n", results[3], re.S)
    wait_until(lambda: not web.process.children(recursive=True), "the commands to end")


def test_a_message_replaces_the_running_turn_and_cancel_ends_one(web, model):
    session = web.session()
    model.script(["First", Hold()], ["Second", Hold()])

    session.post("chat", content="One")
    session.until("content")
    refused = web.post("api/chat", {"session_id": session.id, "content": "x" * (3 << 20)})
    replaced = session.chat("Two")
    second = session.until("content")
    session.post("chat/cancel")

    assert refused.status_code == 400
    assert (replaced, text_in(second)) == ([{"type": "cancelled"}], "Second")
    assert session.turn() == [{"type": "cancelled"}]


@pytest.mark.parametrize("headers", [{}, {"Last-Event-ID": "0"}])
def test_a_stream_that_is_opened_again_misses_nothing(web, model, headers):
    session, hold = web.session(), Hold()
    model.script(["Before. ", hold, "After."])
    session.post("chat", content="Go")
    session.until("content")

    session.close()
    wait_until(lambda: not web.get("api/sessions").json()[0]["connected"], "the stream to close")
    hold.release()
    frames = web.session(session.id, headers=headers).turn()

    assert text_in(frames) == ("Before. After." if headers else "After.")


def test_a_conversation_outlives_the_server_and_a_failure_is_told(serve, web, model):
    model.script("Noted.", ApiError(401, "authentication_error", "invalid x-api-key"))
    web.complete("Remember 7", session_id="kept")
    web.stop()

    failed = serve().post("api/chat/complete", {"content": "Which?", "session_id": "kept"})

    assert "Remember 7" in json.dumps(model.requests[-1].body)
    assert (failed.status_code, "key" in failed.json()["detail"]) == (500, True)


def test_with_no_key_it_serves_and_is_not_ready(serve):
    web = serve(env={"ANTHROPIC_API_KEY": None})

    ready = web.get("api/health?ready=true")

    assert (ready.status_code, ready.json()["status"]) == (503, "degraded")
    assert web.get("api/health").json()["status"] == "ok"
    assert "ANTHROPIC_API_KEY" in web.session().chat()[-1]["error"]
