"""`execute_cell` on real kernels, on both routes."""

import json
import sys
import uuid

import nbformat

from support.account import write_json
from support.notebooks import ENDLESS_CELL, PYTHON, Notebook
from support.routes import ServerRoute, assert_succeeded, failed
from support.waiting import wait_until


def run_cells(route, *sources):
    """Write a notebook and run it from the top. Returns it, and what the model was told."""
    notebook = Notebook(route.root).write(*sources)
    return notebook, route.run(*map(notebook.execute, range(len(sources))))


def test_each_kind_of_output_is_told_and_saved(route):
    notebook, (mixed, silent, error, after) = run_cells(
        route,
        "import sys\nprint('out', flush=True)\nprint('err', file=sys.stderr, flush=True)\n"
        "display('shown')\n6 * 7",
        "x = 5",
        "1 / 0",
        "x",
    )

    for expected in ["In[1]", notebook.path, "[stdout] out", "[stderr] err", "[display] 'shown'"]:
        assert expected in mixed
    assert "42" in mixed
    assert "(no output)" in silent
    assert "ERROR: ZeroDivisionError: division by zero" in error
    assert "\x1b" not in error
    assert "In[4]" in after
    assert [notebook.texts(index) for index in range(4)] == [
        ["out\n", "err\n", "'shown'", "42"],
        [],
        ["ZeroDivisionError"],
        ["5"],
    ]
    assert [cell.execution_count for cell in notebook.load().cells] == [1, 2, 3, 4]


def test_clear_output_and_display_updates_apply(route):
    notebook, results = run_cells(
        route,
        "from IPython.display import clear_output\nprint('erased')\nclear_output()\nprint('kept')",
        "for i in range(3):\n    clear_output(wait=True)\n    print('frame', i, flush=True)\n"
        "clear_output(wait=True)",
        "handle = display('v0', display_id=True)\nhandle.update('v1')",
        "handle.update('v2')",
        "display('first', display_id='twice')\ndisplay('second', display_id='twice');",
    )

    assert [notebook.texts(index) for index in range(5)] == [
        ["kept\n"],
        ["frame 2\n"],
        ["'v2'"],
        [],
        ["'second'", "'second'"],
    ]
    assert "erased" not in results[0]
    assert "'v1'" in results[2]


def test_a_flood_is_saved_whole_and_told_in_brief(route):
    notebook, [result] = run_cells(route, "for i in range(30_000): print('line', i)")

    assert notebook.texts(0) == ["".join(f"line {i}\n" for i in range(30_000))]
    assert "line 0\n" in result
    assert "line 29999" in result
    assert len(result) < 50_000


def test_rich_outputs_are_saved_exactly_and_told_as_text(route):
    picture = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="  # noqa: E501
    numbers = {"big": 2**70, "whole": 1.0, "small": 1e-07, "zero": -0.0}
    notebook, (image, html, _) = run_cells(
        route,
        f"display({{'image/png': '{picture}'}}, raw=True)",
        "from IPython.display import HTML\nHTML('<b>forty-three</b>')",
        f"display({{'application/json': {numbers}}}, raw=True)",
    )

    assert notebook.outputs(0)[0].data["image/png"].strip() == picture
    assert picture[:20] not in image
    assert "forty-three" in html
    saved = notebook.outputs(2)[0].data["application/json"]
    assert json.dumps(saved, sort_keys=True) == json.dumps(numbers, sort_keys=True)


def test_input_fails_instead_of_waiting(route):
    _, [result] = run_cells(route, "input('name? ')")

    assert "StdinNotImplementedError" in result


def test_a_timeout_interrupts_the_cell_and_keeps_its_output(route_with):
    route = route_with(LANGSTAGE_EXECUTE_TIMEOUT="4")

    notebook, (_, timeout, _) = run_cells(route, "kept = 42", ENDLESS_CELL, "kept")

    assert "interrupted" in timeout.lower()
    assert "started" in timeout
    assert notebook.texts(1) == ["started\n", "KeyboardInterrupt"]
    assert notebook.texts(2) == ["42"]


def test_a_kernels_death_is_reported_and_the_next_cell_runs(route):
    # The kernel sends output from another thread, and a cell cannot tell when it has left.
    notebook, (death, _) = run_cells(
        route,
        "import os, time\nprint('last words', flush=True)\ntime.sleep(0.5)\nos._exit(1)",
        "6 * 7",
    )

    assert "died" in death.lower()
    assert "last words" in death
    assert notebook.texts(0)[0] == "last words\n"
    assert notebook.texts(1) == ["42"]


def test_a_save_while_the_cell_runs_is_kept_and_the_output_finds_its_cell(route):
    as_the_user = (
        "import nbformat\n"
        "saved = nbformat.read('analysis.ipynb', 4)\n"
        "saved.cells.insert(0, nbformat.v4.new_code_cell('users = 1'))\n"
        "nbformat.write(saved, 'analysis.ipynb')\n"
        "print('mine')"
    )

    notebook, results = run_cells(route, as_the_user)

    assert_succeeded(results)
    assert notebook.sources == ["users = 1", as_the_user]
    assert (notebook.texts(0), notebook.texts(1)) == ([], ["mine\n"])


def test_each_notebook_has_one_kernel_in_its_own_folder(route):
    first = Notebook(route.root, "reports/a.ipynb").write(
        "import os, sys\nprint(os.getcwd(), sys.prefix)\nmine = 1", "mine"
    )
    respelled = Notebook(route.root, "./reports/a.ipynb")
    second = Notebook(route.root, "b.ipynb").write("mine")

    route.run(first.execute(0), respelled.execute(), second.execute())

    assert first.texts(0) == [f"{first.file.parent.resolve()} {sys.prefix}\n"]
    assert first.texts(1) == ["1"]
    assert second.texts(0) == ["NameError"]


def test_a_notebook_runs_on_its_own_kernelspec(route, notebook):
    spec = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Other",
        "language": "python",
        "env": {"WHICH_KERNEL": "other"},
    }
    write_json(route.account.jupyter_data / "kernels/other/kernel.json", spec)
    notebook.write("import os\nos.environ['WHICH_KERNEL']", kernelspec=PYTHON | {"name": "other"})

    route.run(notebook.execute())

    assert notebook.texts(0) == ["'other'"]


def test_a_missing_kernelspec_falls_back_within_its_language_only(route):
    python = Notebook(route.root, "a.ipynb").write("1", kernelspec=PYTHON | {"name": "conda-old"})
    cobol = {"name": "cobol-85", "display_name": "COBOL", "language": "cobol"}
    foreign = Notebook(route.root, "b.ipynb").write("1", kernelspec=cobol)

    fallback, refusal = route.run(python.execute(), foreign.execute())

    assert python.texts(0) == ["1"]
    assert "conda-old" in fallback
    assert foreign.texts(0) == []
    assert failed(refusal)
    assert "cobol" in refusal


def start_users_kernel(lab, notebook):
    session = {"path": notebook.path, "type": "notebook", "kernel": {"name": "python3"}}
    kernel = lab.post("api/sessions", session).json()["kernel"]["id"]
    return lab.connect(f"api/kernels/{kernel}/channels?session_id=user")


def run_as_user(channels, code):
    """Start `code` as a tab does, and return once it has printed."""
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    message = {"header": header | {"session": "user", "username": "user"}, "channel": "shell"}
    content = {"code": code, "silent": False}
    channels.send(json.dumps(message | {"content": content, "parent_header": {}, "metadata": {}}))
    wait_until(lambda: json.loads(channels.recv())["msg_type"] == "stream", "the cell to print")


def test_the_agent_shares_the_users_kernel(lab, model):
    notebook = Notebook(lab.root).write("theirs + 1")
    with start_users_kernel(lab, notebook) as channels:
        run_as_user(channels, "theirs = 41; print('set')")

        ServerRoute(model, lab).run(notebook.execute())

    assert notebook.texts(0) == ["42"]
    assert len(lab.get("api/kernels").json()) == 1


def test_a_timeout_never_interrupts_the_users_cell(launch, model):
    lab = launch(env={"LANGSTAGE_EXECUTE_TIMEOUT": "4"})
    route = ServerRoute(model, lab)
    old = nbformat.v4.new_output("stream", text="old\n")
    notebook = Notebook(lab.root).write(
        nbformat.v4.new_code_cell("ours = True", outputs=[old]), "finished, 'ours' in dir()"
    )
    users_cell = (
        "import os, time\nprint('waiting', flush=True)\n"
        "while not os.path.exists('go'): time.sleep(0.01)\nfinished = True"
    )
    with start_users_kernel(lab, notebook) as channels:
        run_as_user(channels, users_cell)

        busy, _ = route.run(notebook.execute(0), (lab.root / "go").touch, notebook.execute(1))

    assert failed(busy)
    assert "busy" in busy
    assert notebook.texts(0) == ["old\n"]
    assert notebook.texts(1) == ["(True, False)"]
