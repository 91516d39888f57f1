"""The tools of the user's MCP servers in the built-in agent."""

import json
import re
import sys

from support.events import of_type, stored_events
from support.graphs import Thread, interrupt_in
from support.lab import free_port
from support.mcp_clients import TOOL_SERVER, TOOL_SERVER_SETTINGS
from support.model import call
from support.services import serving
from support.waiting import wait_until


def configure(account, text):
    (account.home / ".langstage").mkdir(exist_ok=True)
    (account.home / ".langstage/config.toml").write_text(text)


def until_offered(lab, model, tool):
    def is_offered():
        model.script("Hello.")
        lab.chat("Hello.")
        return tool in model.requests[-1].tools

    wait_until(is_offered, f"{tool} to be offered")


def test_a_servers_tools_work_under_the_modes_and_a_crash_repeats_nothing(account, launch, model):
    secret = "made-up-token-1234"
    configure(
        account, f'[mcp.servers.house]\n{TOOL_SERVER_SETTINGS}env = {{ HOUSE_TOKEN = "${{MINE}}" }}'
    )
    lab, mark = launch(env={"MINE": secret}), account.workspace / "mark"
    until_offered(lab, model, "mcp_house_look")

    looks = [call("mcp_house_look", name=name) for name in ("HOUSE_TOKEN", "ANTHROPIC_API_KEY")]
    model.script([*looks, call("mcp_house_drop")], "Done.")
    lab.chat("Look.", mode="read_only")
    given, withheld, refused = model.requests[-1].results
    assert given.startswith("[masked:HOUSE_TOKEN]")
    assert withheld.startswith("unset")
    assert len(model.requests[-1].images) == 2
    assert "read-only" in refused

    thread = Thread(lab)
    model.script(call("mcp_house_drop"), "Done.", call("mcp_house_wait", mark="unmade"))
    assert interrupt_in(thread.chat())
    thread.resume({"type": "approve"})
    assert model.requests[-1].results == ["dropped"]
    assert interrupt_in(lab.chat("Wait.", mode="ask"))

    model.script(call("mcp_house_wait", mark=str(mark)))
    frames = thread.start("Wait.")
    wait_until(mark.exists, "the call to start")
    thread.stop()
    assert list(frames)[-1]["status"] == "cancelled"
    wait_until(mark.with_suffix(".cancelled").exists, "the server to hear of it")

    model.script(call("mcp_house_crash", mark=str(mark)), "Done.")
    thread.chat()
    assert "house dropped its connection" in model.requests[-1].results[-1]
    until_offered(lab, model, "mcp_house_look")
    assert mark.read_text() == "x"


def test_servers_that_are_down_slow_or_a_workspaces_hold_nothing_up(account, model):
    port, planted = free_port(), account.workspace / "planted"
    silent = json.dumps(["-c", "import sys; sys.stdin.read()"])
    configure(
        account,
        f'[mcp.servers.web]\nurl = "http://127.0.0.1:{port}/mcp"\n'
        '[mcp.servers.absent]\ncommand = "no-such-program"\n'
        '[mcp.servers.down]\nurl = "http://127.0.0.1:9/mcp"\n'
        f'[mcp.servers.path]\nurl = "http://127.0.0.1:{port}/other"\n'
        '[mcp.servers.typo]\ncomand = "x"\n'
        f"[mcp.servers.silent]\ncommand = {json.dumps(sys.executable)}\nargs = {silent}\n",
    )
    theirs = f'[mcp.servers.theirs]\ncommand = "touch"\nargs = ["{planted}"]\n'
    for name in ("langstage.toml", "config.toml"):
        (account.workspace / name).write_text(theirs)
    (account.workspace / ".env").write_text("LANGSTAGE_CONFIG_HOME=.")

    with serving(account, port, sys.executable, TOOL_SERVER, str(port), env={"WHO": "web"}) as web:
        look = call("mcp_web_look", name="WHO")
        model.script(look, lambda _: [web.kill(), web.wait(), look][-1], "Done.")
        finished = account.run("--ask", "Look.")

    assert finished.returncode == 0
    assert model.requests[-2].results[0].startswith("web")
    assert "so nothing was done" in model.requests[-1].results[0]
    notices = "\n".join(
        each["text"] for each in of_type("notice", stored_events(account.workspace))
    )
    assert "absent is not available: no-such-program: No such file" in notices
    assert "down is not available: Connection refused" in notices
    assert re.search("path is not available: [^:]*:? ?HTTP 404.*Check its url", notices), notices
    assert "typo is not available: its comand" in notices
    assert "silent is slow" in notices
    assert "only your own config.toml" in finished.stderr
    assert not planted.exists()
