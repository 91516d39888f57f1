"""`CoworkApp`, and the web stage's tools in a graph."""

import json
import signal
import subprocess
import textwrap
from pathlib import Path

import nbclient
import nbformat
import psutil
import pytest

from support.events import of_type
from support.graphs import SPEC, write_agent
from support.lab import free_port
from support.model import call
from support.waiting import PATIENCE, is_listening, wait_until
from support.web import Client, text_in


def test_the_example_of_the_manual_works(account, model):
    manual = (Path(__file__).parents[2] / "docs/web-server.md").read_text()
    example, port = manual.split("```python\n")[1].split("```")[0], free_port()
    variables = account.environment({"LANGSTAGE_PORT": port, "BROWSER": "true"})
    model.script(call("add_to_canvas", content="Hello"), "Done.")

    process = psutil.Popen([account.python, "-c", example], cwd=account.workspace, env=variables)
    try:
        wait_until(lambda: is_listening(port), "the server to listen")
        assert Client(f"http://127.0.0.1:{port}/").complete("Go")["content"] == "Done."
    finally:
        process.kill()
        process.wait()

    assert "Hello" in (account.workspace / "sales/.canvas/canvas.md").read_text()


def test_a_graph_has_the_canvas_and_inline_content(account, serve, model):
    write_agent(
        account.workspace,
        """
        import json
        from langstage.middleware import CanvasMiddleware
        from langstage.tools import add_to_canvas, display_inline

        def card() -> str:
            "Show a card."
            return json.dumps({"display_type": "html", "data": "<b>" + "x" * 60_000})

        def objects() -> str:
            "Add objects."
            import pandas, PIL.Image, plotly.graph_objects, matplotlib.figure
            made = pandas.DataFrame({"a": [1]}), PIL.Image.new("RGB", (1, 1))
            for content in *made, plotly.graph_objects.Figure(), matplotlib.figure.Figure():
                add_to_canvas(content)
            shown = {"type": "tool_call", "id": "own", "args": {"file_path": "a.txt"}}
            return display_inline.invoke(shown).artifact["data"]

        tools = card, objects, display_inline
        graph = agent(*tools, middleware=[CanvasMiddleware()], system_prompt="Be brief.")
        """,
    )
    (account.workspace / "a.txt").write_text("plain")
    web = serve("-a", SPEC)
    notes = [call("add_to_canvas", content=f"Note {number}") for number in range(8)]
    model.script(
        [*notes, call("display_inline", file_path="a.txt"), call("card")], call("objects"), "Done."
    )

    frames = web.session().chat()

    items = web.get("api/canvas/items").json()
    assert [item["data"] for item in items[:8]] == [f"Note {number}" for number in range(8)]
    assert [item["type"] for item in items[8:]] == ["dataframe", "image", "plotly", "image"]
    shown = {frame["tool_name"]: frame["data"]["data"] for frame in of_type("extraction", frames)}
    assert shown == {"display_inline": "plain", "card": "<b>" + "x" * 60_000}
    [card] = [frame for frame in of_type("tool_end", frames) if frame["name"] == "card"]
    assert len(card["result"].removesuffix("…(truncated)")) == 50_000
    assert model.requests[-1].results == ["plain"]
    assert "Be brief.\\n\\nThe user has a canvas" in json.dumps(model.requests[0].body)
    config = web.get("api/config").json()
    assert (config["show_canvas"], config["title"], config["agent_name"]) == (
        True,
        "LangStage",
        "Agent",
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_run_app_serves_a_live_graph_until_it_is_ended(account, ending):
    port = free_port()
    write_agent(
        account.workspace,
        f"""
        from langstage import run_app
        heard = []
        def step(state):
            heard.append(state["messages"][-1].content)
            create_notebook("a.ipynb")
            return say(f"{{len(state['messages'])}} in {{os.getcwd()}}")
        graph = chain(step, name="Live")
        run_app(graph, workspace="work", port={port}, auth_password="s3cret", open_browser=False)
        print(len(heard), "heard")
        """,
    )
    process = psutil.Popen(
        [account.python, "agent.py"],
        cwd=account.workspace,
        env=account.environment(),
        stdout=subprocess.PIPE,
    )
    try:
        assert f"localhost:{port}" in process.stdout.readline().decode()
        web = Client(f"http://127.0.0.1:{port}/")
        web.http.auth = ("admin", "s3cret")
        session = web.session()
        session.chat()
        assert web.post("api/page/reload").ok
        assert text_in(session.chat()).startswith(f"3 in {account.workspace / 'work'}")
        assert web.get("api/config").json()["title"] == "Live"
        assert "s3cret" not in str([child.cmdline() for child in process.children()])
    finally:
        process.send_signal(ending)

    assert process.stdout.read() == (b"2 heard\n" if ending == signal.SIGINT else b"")
    assert process.wait(PATIENCE) == (0 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not is_listening(port), "the server to end")
    assert (account.workspace / "work/a.ipynb").exists()


def test_in_a_notebook_it_serves_in_the_background(account):
    write_agent(account.workspace, "graph = chain(lambda state: say('Hello'), name='Mine')")
    cells = [
        f"""
        import os, pytest, requests, langstage
        from langstage import BackgroundServer, CoworkApp
        folder, http = os.getcwd(), requests.Session()
        http.trust_env = False
        app = CoworkApp(agent_spec="{SPEC}", workspace="work", port={free_port()}, show_files=False)
        server = app.run(open_browser=False)
        assert isinstance(server, BackgroundServer) and server.running and os.getcwd() == folder
        assert (app.agent.name, app.config.show_files, app.config.theme) == ("Mine", False, "auto")
        """,
        """
        answer = http.post(f"{server.url}/api/chat/complete", json={"content": "Hi"}).json()
        assert answer["content"] == "Hello"
        assert http.get(f"{server.url}/api/health").json()["version"] == langstage.__version__
        pytest.raises(RuntimeError, app.run, open_browser=False).match("another port")
        from langstage.tools import add_to_canvas
        add_to_canvas("From a cell")
        assert http.get(f"{server.url}/api/canvas/items").json()[0]["data"] == "From a cell"
        server.stop()
        assert not server.running
        """,
        """
        pytest.raises(ValueError, CoworkApp, theme="blue").match("the argument theme")
        pytest.raises(TypeError, CoworkApp("text", port=app.config.port).run).match("compiled")
        demo = CoworkApp(agent_spec="langstage_core.demo.stub:graph", port=app.config.port)
        demo.config.auth_password = "late"
        server = demo.run(open_browser=False)
        assert http.get(f"{server.url}/api/config").status_code == 401
        http.auth = ("admin", "late")
        assert http.get(f"{server.url}/api/config").json()["workspace_name"] == "workspace"
        server.stop()
        """,
    ]
    sources = [nbformat.v4.new_code_cell(textwrap.dedent(cell)) for cell in cells]
    client = nbclient.NotebookClient(nbformat.v4.new_notebook(cells=sources), timeout=PATIENCE)

    ran = client.execute(cwd=account.workspace, env=account.environment())

    assert "LangStage is at http://localhost" in ran.cells[0].outputs[0].text
