"""Our tools in the official MCP client, over stdio and HTTP."""

import base64
import re
import threading

import pytest
import requests

from support.kernels import start_users_kernel, wait_for_file
from support.mcp_clients import over_http, over_stdio
from support.model import call
from support.notebooks import ENDLESS_CELL, Notebook
from support.relay import Relay
from support.waiting import PATIENCE, wait_until
from support.web_page import picture

PLOT = f"from IPython.display import Image; print('drawn'); Image({picture()!r})"
COUNTED = "open('runs', 'a').write('x')"


@pytest.fixture(params=["local", "launch", "http", "http with sessions"])
def connected(request):
    """A client, and the folder that it works in."""
    if request.param == "local":
        account = request.getfixturevalue("account")
        connecting = over_stdio(account, mode="legacy")
    else:
        lab = request.getfixturevalue("lab")
        account, mode = lab.account, "legacy" if "sessions" in request.param else "auto"
        connecting = over_stdio(account) if request.param == "launch" else over_http(lab, mode=mode)
    with connecting as client:
        yield client, account.workspace


def test_a_client_builds_runs_reads_and_cancels(connected):
    (client, root), moved_on = connected, threading.Event()
    notebook = Notebook(root)

    async def progress(*_):
        moved_on.set()

    tools = client.tools()
    client.call(notebook.create())
    ran = client.call(notebook.insert_code(PLOT, execute=True))
    read, raised = (
        client.call(notebook.read(0)),
        client.call(notebook.insert_code("x", execute=True)),
    )
    endless = client.start(
        notebook.modify(1, ENDLESS_CELL, execute=True), progress_callback=progress
    )
    assert moved_on.wait(PATIENCE)
    wait_until((root / "started").exists, "the cell to start")
    endless.cancel()
    after = client.text(notebook.insert_code("1 + 1", execute=True))

    hints = {name: tool.annotations for name, tool in tools.items()}
    assert hints["read_cell"].read_only_hint
    assert hints["delete_cell"].destructive_hint
    assert not hints["insert_markdown_cell"].destructive_hint
    assert not hints["insert_markdown_cell"].read_only_hint
    for text, image in (ran.content, read.content):
        assert "drawn" in text.text
        assert base64.b64decode(image.data).startswith(b"\x89PNG")
    assert (ran.is_error, raised.is_error) == (False, True)
    assert after.endswith("\n2")
    assert notebook.texts(1) == ["started\n", "KeyboardInterrupt"]


def test_attached_clients_share_the_users_kernel_and_each_has_its_own_ledger(lab, account):
    notebook = Notebook(lab.root).write("a = 1")
    start_users_kernel(lab, notebook)

    with over_stdio(account, env=lab.settings) as one, over_http(lab, "Other") as other:
        one.call(notebook.state())
        other.call(notebook.modify(0, "a = 2", execute=True))
        refused = one.text(notebook.modify(0, "lost"))
        shared = one.text(notebook.use("run_code", code="a"))

    assert "edited since you last saw it" in refused
    assert shared == "2"
    assert len(lab.get("api/kernels").json()) == 1
    assert {"Coder", "Other"} <= {
        each["title"] for each in lab.get("langstage-jupyter/threads").json()
    }


def test_http_needs_jupyters_authentication_and_our_own_origin(lab):
    url, body = f"{lab.url}langstage-jupyter/mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    with requests.Session() as stranger:
        stranger.trust_env = False
        assert stranger.post(url, json=body, timeout=PATIENCE).status_code == 403
    foreign = lab.post("langstage-jupyter/mcp", body, headers={"Origin": "http://other.invalid"})
    assert foreign.status_code == 403


def test_a_dropped_connection_loses_no_result_and_repeats_no_call(lab, account):
    notebook = Notebook(lab.root).write()
    with Relay(lab) as relay, over_stdio(account, env=relay.environment) as client:
        client.call(notebook.state())
        code = f"{COUNTED}\nopen('started', 'w')\n{wait_for_file('go')}'done'"
        running = client.start(notebook.insert_code(code, execute=True))
        wait_until((lab.root / "started").exists, "the cell to start")
        relay.cut()
        relay.is_up.set()
        (lab.root / "go").touch()

        assert running.result(PATIENCE).content[0].text.endswith("'done'")
    assert (lab.root / "runs").read_text() == "x"
    assert notebook.sources == [code]


def test_a_launch_that_crashes_or_ends_is_named_and_never_replaced_by_files(account, launch):
    notebook = Notebook(account.workspace).write(f"{COUNTED}\n{ENDLESS_CELL}")
    with over_stdio(account) as client:
        lab = launch()
        lab.health()
        running = client.start(notebook.execute(0))
        wait_until((lab.root / "started").exists, "the cell to start")
        lab.engine().kill()
        crashed = running.result(PATIENCE).content[0].text
        lab.stop()
        ended = client.text(notebook.insert_code("1"))

    assert "unknown" in crashed
    assert (lab.root / "runs").read_text() == "x"
    assert "JupyterLab on this workspace has ended" in ended
    assert len(notebook.sources) == 1


def test_settings_apply_and_their_faults_are_results(account):
    (account.workspace / "inner").mkdir()
    (account.workspace / "inner/langstage.toml").write_text('agent.mode = "read_only"')
    with over_stdio(account, "--workspace", "inner") as client:
        assert "langstage.toml" in client.text(call("list_files"))
        assert "read-only" in client.text(Notebook(account.workspace).create())
    with over_stdio(account, env={"LANGSTAGE_JUPYTER_SERVER_URL": "http://127.0.0.1:9"}) as client:
        assert "unreachable" in client.text(call("list_files"))


def test_calls_that_overlap_are_one_reply_and_a_long_result_is_paged(account):
    notebook = Notebook(account.workspace).write(wait_for_file("go"), "b")
    with over_stdio(account) as client:
        client.call(notebook.state())
        notebook.change(lambda cells: cells[1].update(source="theirs"))
        calls = [notebook.execute(0), notebook.modify(1, "lost"), notebook.modify(1, "lost too")]
        pending = [client.start(each) for each in calls]
        client.tools()
        (account.workspace / "go").touch()
        refusals = [each.result(PATIENCE).is_error for each in pending]
        long = client.text(notebook.use("run_code", code="print(*range(9000))"))
        [(kept, offset)] = re.findall(r"id=(\d+), offset=(\d+)", long)
        middle = client.text(call("read_more", id=int(kept), offset=int(offset)))

    assert refusals == [False, True, True]
    assert notebook.sources[1] == "theirs"
    assert " 4500 " in middle


def test_a_server_without_our_extension_is_used_through_its_own_api(account, launch):
    account.configure_jupyter("c.ServerApp.jpserver_extensions = {'langstage_jupyter': False}")
    lab, notebook = launch(plain=True), Notebook(account.workspace).write("6 * 7")
    assert lab.get("langstage-jupyter/health").status_code == 404

    with over_stdio(account, env=lab.settings) as client:
        assert client.text(notebook.execute(0)).endswith("42")

    assert [session["path"] for session in lab.sessions()] == [notebook.path]
