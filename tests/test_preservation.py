"""An edit keeps all that it does not touch."""

import shutil
from pathlib import Path

import nbformat
import pytest

from support.notebooks import Notebook
from support.preservation import assert_takes_one_cell_edits
from support.routes import LocalRoute, ServerRoute, assert_succeeded

CASES = Path(__file__).parent / "fixtures/notebooks"
UNUSUAL_CONTENT = [
    *("attachments", "duplicate_ids", "formfeed_u2028", "string_source", "unknown_metadata"),
    *("v4_0_no_ids", "v4_4_no_ids", "v4_5_missing_ids"),
]
UNUSUAL_BYTES = [
    *("ascii_escaped", "bom", "crlf", "indent2_unsorted", "lone_surrogate", "numbers"),
    *("string_source", "v4_0_no_ids", "v4_9_future"),
]


@pytest.fixture
def local(model, account):
    return LocalRoute(model, account)


@pytest.mark.parametrize("case", UNUSUAL_CONTENT)
def test_unusual_content_is_kept(route, notebook, case):
    shutil.copyfile(CASES / f"{case}.ipynb", notebook.file)

    assert_takes_one_cell_edits(route, notebook)


@pytest.mark.parametrize("case", UNUSUAL_BYTES)
def test_a_local_edit_changes_only_its_own_bytes(local, case):
    notebook = Notebook(local.root)
    before = (CASES / f"{case}.ipynb").read_bytes()
    notebook.file.write_bytes(before)

    assert_succeeded(local.run(notebook.modify(0, "x = 99")))

    assert notebook.file.read_bytes() == before.replace(b"x = 1", b"x = 99")


def test_a_local_edit_keeps_mode_and_symlink(local):
    real = Notebook(local.root, "real.ipynb").write("x = 1")
    real.file.chmod(0o640)
    link = Notebook(local.root, "link.ipynb")
    link.file.symlink_to("real.ipynb")

    local.run(link.modify(0, "x = 2"))

    assert link.file.is_symlink()
    assert real.sources == ["x = 2"]
    assert real.file.stat().st_mode & 0o777 == 0o640


def test_under_a_server_edits_pass_through_its_save_hooks(launch, account, model):
    account.configure_jupyter(
        "def stamp(model, **_): model['content']['metadata']['hooked'] = True\n"
        "c.ContentsManager.pre_save_hook = stamp"
    )
    lab = launch()
    notebook = Notebook(lab.root).write("x = 1")

    ServerRoute(model, lab).run(notebook.modify(0, "x = 2"))

    assert notebook.sources == ["x = 2"]
    assert notebook.load().metadata.hooked


@pytest.mark.parametrize("trusted", [True, False])
def test_under_a_server_a_notebook_keeps_its_trust(lab, model, trusted):
    # A signature covers the content, so each case needs content of its own.
    html = nbformat.v4.new_output("display_data", {"text/html": f"<b>{trusted}</b>"})
    notebook = Notebook(lab.root).write(nbformat.v4.new_code_cell("old", outputs=[html]))
    if trusted:
        lab.post(f"api/contents/{notebook.path}/trust")

    ServerRoute(model, lab).run(
        notebook.insert_code("display({'text/html': 'new'}, raw=True)"), notebook.execute()
    )

    cells = lab.get(f"api/contents/{notebook.path}").json()["content"]["cells"]
    assert [cell["metadata"]["trusted"] for cell in cells] == [trusted, trusted]
