"""The tool stubs: their signatures, their order, and that nothing runs twice."""

import inspect
import subprocess

from langstage_jupyter import notebook_tools
from support.graphs import interrupt_in, load_agent
from support.lab import reply_in
from support.model import call
from support.notebooks import Notebook


def run_script(account, source):
    command = [account.python, "-c", f"from langstage_jupyter.notebook_tools import *\n{source}"]
    options = {"cwd": account.workspace, "env": account.environment(), "text": True}
    return subprocess.check_output(command, **options)


def test_the_eight_tools_have_their_documented_signatures():
    signatures = [
        f"{tool.__name__}{inspect.signature(tool)}" for tool in notebook_tools.NOTEBOOK_TOOLS
    ]
    assert [signature.removesuffix(" -> str").replace(": str", "") for signature in signatures] == [
        "get_notebook_state(notebook_path)",
        "read_cell(notebook_path, cell_index: int)",
        "create_notebook(notebook_path, overwrite: bool = False)",
        "insert_code_cell(code, notebook_path, cell_index: int = -1)",
        "insert_markdown_cell(text, notebook_path, cell_index: int = -1)",
        "modify_cell(notebook_path, cell_index: int, new_code)",
        "delete_cell(notebook_path, cell_index: int)",
        "execute_cell(notebook_path, cell_index: int = -1)",
    ]


def test_the_calls_of_one_reply_run_in_the_models_order(lab, thread, model):
    load_agent(lab, "graph = agent()")
    notebook = Notebook(lab.root)
    calls = [notebook.create()]
    for number in range(12):
        calls += [notebook.insert_code(f"print({number})"), notebook.execute()]
    model.script(calls, "Done.")
    frames = thread.chat()
    assert [notebook.texts(index) for index in range(12)] == [[f"{n}\n"] for n in range(12)]
    results = [frame["name"] for frame in frames if "tool_result" in frame]
    assert results == [call.name for call in calls]


def test_a_resumed_node_does_not_run_a_cell_twice(lab, thread):
    notebook = Notebook(lab.root).write("open('runs', 'a').write('x')")
    load_agent(
        lab,
        f"""
        def work(state):
            first = execute_cell({notebook.path!r})
            interrupt("Go on?")
            return say(first + execute_cell({notebook.path!r}))
        graph = chain(work)
        """,
    )
    interrupt_in(thread.chat())
    reply = reply_in(thread.resume({"type": "approve"}))
    assert "In[1]" in reply
    assert "In[2]" in reply
    assert (lab.root / "runs").read_text() == "xx"


def test_a_thread_that_the_graph_starts_shows_its_steps(lab, thread):
    load_agent(
        lab,
        """
        from concurrent.futures import ThreadPoolExecutor
        from langstage_jupyter.agent_tools import list_files
        graph = chain(lambda state: say(ThreadPoolExecutor().submit(list_files).result()))
        """,
    )
    frames = thread.chat()
    assert "agent.py" in reply_in(frames)
    assert [frame["name"] for frame in frames if "tool_result" in frame] == ["list_files"]


def test_a_plain_script_may_call_from_many_threads(account):
    printed = run_script(
        account,
        """
from concurrent.futures import ThreadPoolExecutor
create_notebook("a.ipynb")
list(ThreadPoolExecutor(8).map(lambda n: insert_code_cell(f"{n} + 0", "a.ipynb"), range(20)))
print(execute_cell("a.ipynb"), read_cell("a.ipynb", 99), sep="\\n")
""",
    )
    notebook = Notebook(account.workspace, "a.ipynb")
    assert sorted(notebook.sources) == sorted(f"{n} + 0" for n in range(20))
    assert notebook.texts(19) == [notebook.sources[19].split()[0]]
    assert printed.splitlines()[-1].startswith("Error: cell_index 99")


def test_a_graph_in_a_plain_script_keeps_the_models_order(account, model):
    notebook = Notebook(account.workspace)
    model.script([notebook.create(), *(notebook.insert_code(str(n)) for n in range(10))], "Done.")
    run_script(
        account,
        """
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
model = ChatAnthropic(model="scripted", streaming=True)
create_agent(model, NOTEBOOK_TOOLS).invoke({"messages": ["Go ahead."]})
""",
    )
    assert notebook.sources == [str(n) for n in range(10)]


def test_a_script_passes_the_proxy_by_until_its_engine_is_replaced(account, launch):
    lab = launch()
    lab.health()
    notebook = Notebook(lab.root).write("a = 1")
    settings = f"LANGSTAGE_JUPYTER_SERVER_URL={lab.url}\nLANGSTAGE_JUPYTER_TOKEN={lab.token}"
    (lab.root / ".env").write_text(settings)
    printed = run_script(
        account,
        f"""
import psutil
server, engine = psutil.Process({lab.engine().ppid()}), psutil.Process({lab.engine().pid})
read_cell({notebook.path!r}, 0)
server.suspend()
try:
    print(read_cell({notebook.path!r}, 0))
finally:
    server.resume()
engine.kill()
engine.wait()
print(modify_cell({notebook.path!r}, 0, "a = 2"))
""",
    )
    assert "a = 1" in printed
    assert notebook.sources == ["a = 2"], printed


def test_a_script_is_told_when_its_server_is_unreachable(account):
    (account.workspace / ".env").write_text("LANGSTAGE_JUPYTER_SERVER_URL=http://127.0.0.1:9")
    printed = run_script(account, "print(create_notebook('a.ipynb'))")
    assert printed.startswith("Error: ")
    assert "unreachable" in printed
    assert not (account.workspace / "a.ipynb").exists()


def test_ctrl_c_in_a_script_stops_the_cell_and_keeps_the_kernel(account):
    printed = run_script(
        account,
        """
import os
create_notebook("a.ipynb")
insert_code_cell(f"import os, time; x = 5; os.kill({os.getpid()}, 2); time.sleep(1e4)", "a.ipynb")
try:
    execute_cell("a.ipynb")
except KeyboardInterrupt:
    insert_code_cell("x", "a.ipynb")
    print(execute_cell("a.ipynb"))
""",
    )
    assert printed.endswith("\n5\n")


def test_the_full_set_runs_as_it_inserts_and_asks_before_a_restart(lab, thread, model):
    load_agent(
        lab,
        """
        from langchain.agents import create_agent
        graph = create_agent("anthropic:scripted", AGENT_TOOLS)
        """,
    )
    notebook = Notebook(lab.root).write()
    restart = call("restart_kernel", notebook_path=notebook.path)
    model.script([notebook.insert_code("6 * 7", execute=True), restart], "Done.")

    [request] = interrupt_in(thread.chat())["action_requests"]
    thread.resume({"type": "approve"})

    assert request["name"] == "restart_kernel"
    assert [result.split()[-1] for result in model.requests[-1].results] == ["42", "variables."]
    assert len(notebook.sources) == 1
