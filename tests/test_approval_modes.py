"""Run freely, ask first and read-only, and the choice of a model."""

import json
import os
import pty
import stat

from support.graphs import Thread, interrupt_in
from support.kernels import receive, send_as_user, start_users_kernel
from support.model import API_KEY, ApiError, call
from support.notebooks import ENDLESS_CELL, Notebook
from support.routes import LocalRoute, failed

APPROVE, REJECT = {"type": "approve"}, {"type": "reject", "message": "Not that."}


def waiting(frames):
    return [request["name"] for request in interrupt_in(frames)["action_requests"]]


def test_ask_first_waits_for_each_change_until_it_is_allowed_for_the_thread(lab, model):
    notebook, thread = Notebook(lab.root).write("a"), Thread(lab)
    edited = notebook.insert_code("theirs")
    model.script(
        notebook.state(),
        [
            notebook.read(0),
            notebook.insert_code("b"),
            notebook.modify(0, "lost"),
            notebook.execute(0),
        ],
        notebook.insert_code("ours"),
        [notebook.insert_code("free"), notebook.insert_code("1", execute=True)],
        "Done.",
    )

    first = lab.chat("Go.", thread_id=thread.id, mode="ask")
    untouched = notebook.sources
    second = thread.resume(APPROVE, REJECT, APPROVE)
    _, _, rejected, unapproved = model.requests[-1].results
    assert thread.post_resume({"type": "respond", "message": "x"}).status_code == 400
    thread.resume({"type": "edit", "edited_action": {"name": edited.name, "args": edited.args}})
    told = model.requests[-1].results[0]
    thread.resume(APPROVE | {"always": True}, REJECT)
    model.script(notebook.delete(-1), notebook.execute(0), notebook.delete(-1))
    later, elsewhere = lab.chat("On.", thread_id=thread.id, mode="ask"), lab.chat("Go.", mode="ask")

    assert waiting(first) == ["insert_code_cell", "modify_cell", "execute_cell"]
    assert untouched == ["a"]
    assert waiting(second) == ["insert_code_cell"]
    assert "Not that." in rejected
    assert "turned down" in unapproved
    assert "theirs" in told
    assert (waiting(later), waiting(elsewhere)) == (["execute_cell"], ["delete_cell"])
    assert notebook.sources == ["a", "b", "theirs"]
    assert lab.sessions() == []


def test_an_approval_holds_for_the_shown_cells_only_also_after_a_restart(account, model, launch):
    notebook = Notebook(account.workspace).write("shown", "open('ran', 'w')")
    model.script([call("execute_cells", notebook_path=notebook.path), notebook.delete(0)], "Done.")
    paused = account.run("--ask", "Go.", env={"LANGSTAGE_AGENT_MODE": "Ask"})
    notebook.change(lambda cells: cells.reverse())
    thread = Thread(lab := launch())
    thread.id = lab.get("langstage-jupyter/threads").json()[0]["id"]

    thread.resume(APPROVE, APPROVE)

    assert paused.returncode == 2
    assert list(map(failed, model.requests[-1].results)) == [True, True]
    assert len(notebook.sources) == 2
    assert not (lab.root / "ran").exists()


def test_an_approved_run_may_have_cells_that_only_the_user_has_seen(lab, model):
    notebook, thread = Notebook(lab.root).write("old", "2"), Thread(lab)

    def after_the_users_edit(_):
        notebook.change(lambda cells: cells[0].update(source="1"))
        return [notebook.modify(1, "3"), notebook.use("execute_cells")]

    model.script(notebook.state(), after_the_users_edit, "Done.")
    lab.chat("Go.", thread_id=thread.id, mode="ask")
    thread.resume(APPROVE, APPROVE)

    assert (notebook.texts(0), notebook.texts(1)) == (["1"], ["3"])


def test_read_only_looks_and_changes_nothing(account, model):
    notebook = Notebook(account.workspace).write("a")
    before = notebook.file.read_bytes()
    (account.workspace / "langstage.toml").write_text('[agent]\nmode = "read-only"')
    on_kernel = ["restart_kernel", "interrupt_kernel", "execute_cells"]

    read, *refused = LocalRoute(model, account).run(
        *(notebook.read(0), notebook.modify(0, "b"), notebook.create(overwrite=True)),
        *(call(tool, notebook_path=notebook.path) for tool in on_kernel),
        call("run_code", notebook_path=notebook.path, code="1"),
        call("write_file", path="a.txt", content=""),
    )

    assert not failed(read)
    assert all(failed(result) and "read-only" in result for result in refused)
    assert "Read-only" in model.requests[0].said_by("user")[0]
    assert notebook.file.read_bytes() == before


def test_a_misspelt_mode_never_falls_back_to_running_freely(account):
    finished = account.run("--ask", "Go.", env={"LANGSTAGE_AGENT_MODE": "readonl"})

    assert finished.returncode == 1
    assert "auto, ask or read_only" in finished.stderr


def test_the_users_kernel_is_interrupted_or_restarted_only_with_their_approval(lab, model):
    notebook, thread = Notebook(lab.root).write("'time' in dir()"), Thread(lab)
    interrupt, restart = (
        call(f"{verb}_kernel", notebook_path=notebook.path) for verb in ["interrupt", "restart"]
    )
    model.script(interrupt, restart, restart, notebook.execute(), "Done.")
    with start_users_kernel(lab, notebook) as channels:
        receive(channels, "stream", theirs := send_as_user(channels, ENDLESS_CELL))

        asked = [thread.chat(), thread.resume(APPROVE | {"always": True})]
        assert receive(channels, "execute_reply", theirs)["ename"] == "KeyboardInterrupt"
        asked.append(thread.resume(REJECT))
        thread.resume(APPROVE)

    assert list(map(waiting, asked)) == [
        ["interrupt_kernel"],
        ["restart_kernel"],
        ["restart_kernel"],
    ]
    assert notebook.texts(0) == ["False"]


def test_a_kernel_of_our_own_is_restarted_unasked(account, model):
    notebook = Notebook(account.workspace).write("kept = 1", "'kept' in dir()")

    LocalRoute(model, account).run(
        notebook.execute(0),
        call("restart_kernel", notebook_path=notebook.path),
        notebook.execute(1),
    )

    assert notebook.texts(1) == ["False"]


def test_a_key_from_the_sidebar_is_private_and_goes_only_to_its_own_server(launch, account, model):
    unset = {"ANTHROPIC_API_KEY": None, "LANGSTAGE_MODEL_NAME": None}
    lab = launch(env=unset | {"OPENAI_API_KEY": "for-openai-alone"})
    stored = account.home / ".langstage/sidebar.json"

    def post(route, **choice):
        return lab.post(f"langstage-jupyter/{route}", choice)

    assert lab.health()["status"] == "needs_setup"
    assert (
        "invalid x-api-key" in post("models", provider="anthropic", key="wrong").json()["message"]
    )
    assert post("models", provider="anthropic", key=API_KEY).json()
    assert not stored.exists()
    answer = post("setup", provider="anthropic", model="picked", key=f" {API_KEY}\n")
    assert API_KEY not in answer.text
    assert lab.health()["ready"]
    model.script("Hi.", "Hi.", "Hi.", "Hi.")
    lab.chat("Hello")
    assert account.run("--ask", "Hello", env=unset).returncode == 0
    model.needs_key = False
    post("setup", provider="custom", model="local", url=model.url, key="for-this-server")
    lab.chat("Hello")
    post("setup", provider="custom", model="local", url=model.url.replace("127.0.0.1", "localhost"))
    lab.chat("Hello")

    sent = [(each.body["model"], each.headers.get("authorization")) for each in model.requests]
    assert sent == [*[("picked", None)] * 2, ("local", "Bearer for-this-server"), ("local", None)]
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert json.loads(stored.read_text())["ANTHROPIC_API_KEY"] == API_KEY
    assert not any(
        API_KEY.encode() in file.read_bytes() for file in lab.root.rglob("*") if file.is_file()
    )
    assert post("setup", provider="anthropic", model="picked").ok
    assert post("setup", provider="anthropic", key="").ok
    assert API_KEY not in stored.read_text()
    assert lab.health()["status"] == "needs_setup"


def test_ask_shows_progress_on_a_terminal_only(account, model):
    busy = ApiError(429, "rate_limit_error", "Slow down.", headers={"retry-after": "1"})
    model.script(busy, call("list_files"), "Done.", call("list_files"), "Done.")
    screen, terminal = pty.openpty()
    asking = account.start("--ask", "Go.", env={"TERM": "xterm"}, stdout=-1, stderr=terminal)
    os.close(terminal)
    seen = b""
    while b"[ ok ]" not in seen:
        seen += os.read(screen, 4096)
    os.close(screen)

    assert asking.communicate()[0] == b"Done.\n"
    assert "rate limit was reached. Trying again in 1 s" in seen.decode()
    assert "✓ Listed files" in seen.decode()
    assert account.run("--ask", "Go.").stderr == "[ ok ] The turn is complete.\n"
