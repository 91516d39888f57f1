"""`execute_cell` on real kernels, on both routes."""

import sys

import nbformat

from support.kernels import (
    IPYKERNEL,
    install_kernel,
    run_as_user,
    run_cells,
    saving_after,
    start_users_kernel,
    wait_for_file,
)
from support.notebooks import ENDLESS_CELL, PYTHON, Notebook
from support.routes import ServerRoute, assert_succeeded, failed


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
        saving_after(f"cells.insert(0, {nbformat.v4.new_code_cell('users = 1')})") + "print('mine')"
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
    other = install_kernel(route.account, "other", *IPYKERNEL, env={"WHICH_KERNEL": "other"})
    notebook.write("import os\nos.environ['WHICH_KERNEL']", kernelspec=other)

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
    users_cell = "print('waiting', flush=True)\n" + wait_for_file("go") + "finished = True"
    with start_users_kernel(lab, notebook) as channels:
        run_as_user(channels, users_cell)

        busy, _ = route.run(notebook.execute(0), (lab.root / "go").touch, notebook.execute(1))

    assert failed(busy)
    assert "busy" in busy
    assert notebook.texts(0) == ["old\n"]
    assert notebook.texts(1) == ["(True, False)"]
