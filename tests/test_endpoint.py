"""`health`, `chat` and `cancel`, with the documented frames."""

import itertools
import sqlite3
import subprocess
import uuid
from contextlib import closing

import pytest

from support.lab import reply_in
from support.model import ApiError, Hold, Thinking, call
from support.notebooks import ENDLESS_CELL, Notebook
from support.routes import ServerRoute
from support.waiting import wait_until

COMPLETE = {"status": "complete", "outcome": "complete"}


@pytest.fixture
def thread():
    return str(uuid.uuid4())


def cancel(lab, thread):
    response = lab.post("langstage-jupyter/cancel", {"thread_id": thread})
    assert response.status_code == 200
    assert response.json()["message"]
    return response.json()["status"]


def test_health_is_green_with_a_key(lab):
    health = lab.health()

    assert health.pop("message")
    assert health == {
        "status": "healthy",
        "agent_loaded": True,
        "ready": True,
        "agent_name": "default-agent",
    }


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("chat", ""),
        ("chat", "not json"),
        ("chat", "{}"),
        ("chat", '{"message": ""}'),
        ("chat", '{"message": 5}'),
        ("cancel", ""),
        ("cancel", "{}"),
    ],
)
def test_a_missing_body_or_field_is_a_400(lab, route, body):
    response = lab.request("POST", f"langstage-jupyter/{route}", data=body)

    assert response.status_code == 400
    assert set(response.json()) == {"message", "reason"}


def test_chat_is_an_event_stream_in_the_default_thread(lab, model):
    model.script("One.", "Two.")

    response = lab.post("langstage-jupyter/chat", {"message": "First"})
    lab.chat("Second", thread_id="jupyter")

    assert response.headers["Content-Type"].startswith("text/event-stream")
    assert model.requests[1].said_by("user") == ["First", "Second"]


def test_frames_have_the_documented_fields(lab, model):
    (lab.root / "long.txt").write_text("é" * 900)
    calls = [call("read_file", path="long.txt"), call("read_file", path="absent.txt")]
    model.script([Thinking("Two files."), "Reading them.", *calls], "One is missing.")

    *frames, last = lab.chat("Read both")

    assert last == COMPLETE
    assert {frame.pop("status") for frame in frames} == {"streaming"}
    assert [fields for fields, _ in itertools.groupby(frames, set)] == [
        {"reasoning", "node"},
        {"chunk", "node", "message_id"},
        {"tool_calls"},
        {"tool_result", "id", "name", "tool_status", "duration_ms"},
        {"chunk", "node", "message_id"},
    ]
    assert "".join(frame.get("reasoning", "") for frame in frames) == "Two files."
    assert reply_in(frames) == "Reading them.One is missing."
    assert len({frame["message_id"] for frame in frames if "chunk" in frame}) == 2
    announced = [made for frame in frames for made in frame.get("tool_calls", [])]
    assert [call(made["name"], **made["args"]) for made in announced] == calls
    read, missed = results = [frame for frame in frames if "tool_result" in frame]
    assert [result["id"] for result in results] == [made["id"] for made in announced]
    assert (read["tool_status"], missed["tool_status"]) == ("success", "error")
    assert read["tool_result"] == model.requests[1].results[0][:500] + "…(truncated)"


def test_text_arrives_while_the_model_is_still_writing(lab, model):
    hold = Hold()
    model.script(["Early ", hold, "late."])

    frames = lab.start_chat("Hello")

    assert next(frames)["chunk"] == "Early "
    hold.release()
    assert reply_in(frames) == "late."


def test_many_threads_stream_at_once(lab, model):
    hold, count = Hold(), 15
    model.script(*[["Waiting ", hold, "done."]] * count)

    streams = [lab.start_chat("Hello") for _ in range(count)]

    assert [next(stream)["chunk"] for stream in streams] == ["Waiting "] * count
    hold.release()
    assert [list(stream)[-1] for stream in streams] == [COMPLETE] * count


def test_the_model_sees_what_the_user_was_looking_at(lab, model):
    model.script("I see.")

    lab.chat(
        "Explain",
        current_directory="reports",
        focused_widget="reports/notes.md",
        selected_text="net margin",
        selection_metadata="line_3",
    )

    [message] = model.requests[0].said_by("user")
    assert message.startswith("Explain\n\n")
    assert "Current directory: reports" in message
    assert "Currently focused file: reports/notes.md" in message
    assert "net margin" in message


def test_a_model_failure_ends_the_stream_and_the_thread_goes_on(lab, model, thread):
    model.script(ApiError(404, "not_found_error", "model: scripted"), "Better.")

    failure = lab.chat("Hello", thread_id=thread)[-1]

    assert set(failure) == {"status", "error"}
    assert failure["status"] == "error"
    assert failure["error"].partition(": ")[0].isidentifier()
    assert "scripted" in failure["error"]
    assert reply_in(lab.chat("Again", thread_id=thread)) == "Better."


def test_cancel_finds_nothing_in_an_idle_thread(lab, thread):
    assert cancel(lab, thread) == "not_found"


def test_cancel_ends_a_reply_and_the_next_message_works(lab, model, thread):
    model.script(["Half ", Hold(), "never sent"], "Fresh.")
    frames = lab.start_chat("Hello", thread_id=thread)
    next(frames)

    assert cancel(lab, thread) == "success"

    [last] = frames
    assert (last["status"], set(last)) == ("cancelled", {"status", "message"})
    assert reply_in(lab.chat("Again", thread_id=thread)) == "Fresh."


def test_cancel_interrupts_the_cell_and_runs_no_further_tool(lab, model, thread):
    notebook = Notebook(lab.root).write(ENDLESS_CELL, "6 * 7")
    model.script([notebook.execute(0), notebook.delete(1)], notebook.execute(1), "Done.")
    frames = lab.start_chat("Run it", thread_id=thread)
    wait_until((lab.root / "started").exists, "the cell to start")

    assert cancel(lab, thread) == "success"

    assert list(frames)[-1]["status"] == "cancelled"
    assert lab.chat("Run the other", thread_id=thread)[-1] == COMPLETE
    assert notebook.texts(0)[0] == "started\n"
    assert notebook.texts(1) == ["42"]


def test_a_thread_survives_a_restart_and_threads_stay_apart(launch, model, thread):
    model.script(call("list_files"), "Noted.", "Teal.", "No idea.")
    before = launch()
    before.chat("My colour is teal", thread_id=thread)
    before.stop()

    after = launch()
    after.chat("Which colour?", thread_id=thread)
    after.chat("And in another thread?")

    *_, earlier, resumed, other = model.requests
    added = [("assistant", "Noted."), ("user", "Which colour?")]
    assert resumed.messages == earlier.messages + added
    assert other.messages == [("user", "And in another thread?")]


def test_state_is_private_sqlite_that_git_ignores(lab, model):
    ServerRoute(model, lab).run()
    state = lab.root / ".langstage"

    subprocess.run(["git", "init", "--quiet"], cwd=lab.root, check=True)

    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=lab.root) == b""
    assert state.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(state / "state.db")) as database:
        assert any("Go ahead." in statement for statement in database.iterdump())
