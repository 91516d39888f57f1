"""Notebooks from public repositories. Their licences keep them outside this one."""

import functools
import json
import shutil
import tempfile
from pathlib import Path

import nbclient
import nbformat
import pytest

from support.account import Account
from support.notebooks import outcome
from support.preservation import assert_takes_one_cell_edits
from support.routes import assert_succeeded

PUBLIC = Path(__file__).parents[3] / "shared/notebooks"
WILD = sorted(
    file for file in PUBLIC.glob("wild/*.ipynb") if json.loads(file.read_bytes())["nbformat"] == 4
)
RUNNABLE = sorted(PUBLIC.glob("runnable/*.ipynb"))
assert WILD, f"no notebooks in {PUBLIC}"


@pytest.mark.parametrize("file", WILD, ids=lambda file: file.stem)
def test_a_wild_notebook_takes_an_edit_and_keeps_the_rest(route, notebook, file):
    shutil.copyfile(file, notebook.file)

    assert_takes_one_cell_edits(route, notebook)


@pytest.mark.parametrize("file", RUNNABLE, ids=lambda file: file.stem)
def test_a_runnable_notebook_gives_nbclients_outputs(route, notebook, file):
    expected = run_by_nbclient(file)
    shutil.copyfile(file, notebook.file)
    notebook.change(forget_outputs)
    code = [index for index, cell in enumerate(expected.cells) if is_runnable(cell)]

    assert_succeeded(route.run(*map(notebook.execute, code)))

    assert outcome(notebook.load()) == outcome(expected)


@functools.cache
def run_by_nbclient(file):
    """It runs here and now, as plots and tables vary with the libraries' versions."""
    client = nbclient.NotebookClient(nbformat.read(file, 4), kernel_name="python3")
    with tempfile.TemporaryDirectory() as folder:
        account = Account(Path(folder), {})
        return client.execute(cwd=account.workspace, env=account.environment())


def is_runnable(cell):
    return cell.cell_type == "code" and cell.source.strip()


def forget_outputs(cells):
    for cell in filter(is_runnable, cells):
        cell.update(outputs=[], execution_count=None)
