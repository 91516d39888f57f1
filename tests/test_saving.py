"""A change is reported as done only if it is in the file, and is there once."""

import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import nbformat
import psutil
import pytest

from support.events import StoredThread, of_type
from support.kernels import run_cells, saving_after
from support.notebooks import FIXTURES, Notebook
from support.relay import Relay
from support.routes import LocalRoute, ServerRoute, assert_succeeded, failed

COUNTING = """
def count(**_):
    with open("saves", "a") as file:
        file.write("+")

c.FileContentsManager.post_save_hook = count
"""
HOOKS = """
from tornado.web import HTTPError

def before(model, path, **_):
    cells = model["content"]["cells"]
    if path == "refused.ipynb":
        raise HTTPError(400, "the linter objects")
    if path == "dropped.ipynb":
        cells.pop()
    if path == "formatted.ipynb":
        cells[-1]["source"] = cells[-1]["source"].upper()
    if path == "stripped.ipynb":
        cells[0]["outputs"] = []

def after(os_path, **_):
    if os_path.endswith("late.ipynb"):
        raise RuntimeError("the export failed")

c.ContentsManager.pre_save_hook = before
c.ContentsManager.post_save_hook = after
"""


def test_what_save_hooks_do_is_told(launch, account, model):
    account.configure_jupyter(HOOKS)
    lab = launch()
    names = ["refused", "dropped", "formatted", "late", "stripped"]
    *edited, stripped = [Notebook(lab.root, f"{name}.ipynb").write("'a'") for name in names]

    refused, dropped, formatted, late, run = ServerRoute(model, lab).run(
        *[notebook.insert_code("b") for notebook in edited], stripped.execute()
    )

    assert [notebook.sources[1:] for notebook in edited] == [[], [], ["B"], ["b"]]
    assert [failed(result) for result in (refused, dropped, formatted, late)] == [1, 1, 0, 0]
    assert "the linter objects" in refused
    assert "save hook" in dropped
    assert "save hook" in formatted
    assert "the export failed" in late
    assert "save hook has kept these outputs out" in run


def test_a_read_only_file_and_a_locked_cell_are_named(route, notebook):
    shutil.copyfile(FIXTURES / "locked_cell.ipynb", notebook.file)
    before = notebook.file.read_bytes()

    edit, delete, read_only = route.run(
        notebook.modify(0, "x"),
        notebook.delete(0),
        lambda: notebook.file.chmod(0o444),
        notebook.insert_code("x"),
    )

    assert all(map(failed, [edit, delete, read_only]))
    assert "editable=false" in edit
    assert "deletable=false" in delete
    assert "read-only" in read_only
    assert notebook.file.read_bytes() == before


def test_a_write_that_the_disk_cuts_short_is_named_and_the_file_kept(route, notebook):
    notebook.write("1", "print('x' * 9_000_000)")
    before = []

    def allow(size):
        if route.name == "server":
            writer = psutil.Process(route.lab.info["pid"])
        else:
            [writer] = [
                child for child in psutil.Process().children() if "--ask" in child.cmdline()
            ]
        writer.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        before.append(notebook.file.read_bytes())

    _, full = route.run(
        notebook.execute(0),
        lambda: allow(8_000_000),
        notebook.execute(1),
        lambda: allow(resource.RLIM_INFINITY),
    )

    assert failed(full)
    assert "not saved" in full
    assert "File too large" in full
    assert notebook.file.read_bytes() == before[0]
    assert list(route.root.glob(".~*")) == []


def test_a_cell_that_is_rerun_deleted_or_renamed_during_its_run(route):
    theirs = nbformat.v4.new_output("stream", text="theirs")
    rerun = f"cells[0].update(execution_count=77, outputs=[{theirs}])"
    rename = "import os\nos.mkdir('done')\nos.rename('analysis.ipynb', 'done/final.ipynb')\n'ours'"
    notebook = Notebook(route.root).write(
        saving_after(rerun) + "print('ours')",
        rename,
        "'saved' in dir()",
        saving_after("cells.pop()") + "print('ours')",
    )

    results = route.run(*map(notebook.execute, [0, 3, 1, 2]))

    assert_succeeded(results)
    assert all("ours" in result for result in results[:3])
    assert all("not in the notebook" in result for result in results[:2])
    assert "done/final.ipynb" in results[2]
    assert not notebook.file.exists()
    final = Notebook(route.root, "done/final.ipynb")
    assert [final.texts(index) for index in range(3)] == [["theirs"], ["'ours'"], ["True"]]
    assert len(final.sources) == 3


def test_a_notebook_deleted_during_a_run_stays_deleted(route):
    notebook, [result] = run_cells(route, "import os\nos.remove('analysis.ipynb')\n'ours'")

    assert "not saved" in result
    assert "'ours'" in result
    assert not notebook.file.exists()


@pytest.mark.parametrize("fixture", ["crlf", "v4_4_no_ids"])
def test_a_save_or_its_answer_may_be_lost(lab, account, model, fixture):
    notebook = Notebook(lab.root)
    shutil.copyfile(FIXTURES / f"{fixture}.ipynb", notebook.file)
    before = notebook.sources
    with Relay(lab) as relay:
        results = LocalRoute(model, account, relay.environment).run(
            lambda: setattr(relay, "lose_answer_to", b"PUT"),
            notebook.insert_code(before[-1]),
            lambda: setattr(relay, "lose", b"PUT"),
            notebook.insert_code(before[-1]),
            lambda: setattr(relay, "lose_answer_to", b"PUT"),
            notebook.delete(0),
            notebook.insert_code(before[-1]),
        )

    assert (relay.lose, relay.lose_answer_to) == (None, None)
    assert_succeeded(results)
    assert notebook.sources == [*before[1:], *before[-1:] * 3]


def test_neighbouring_edits_share_a_save_and_each_has_its_own_result_and_undo(
    launch, account, model
):
    account.configure_jupyter(COUNTING)
    lab = launch()
    notebook, saves = Notebook(lab.root).write("a", "b", "c", "d"), lab.root / "saves"
    together = [notebook.modify(0, "A"), notebook.delete(1), notebook.insert_code("e")]
    together += [notebook.use("move_cell", cell_index=2, to_index=0)]
    apart = [notebook.modify(*edit) for edit in [(0, "D"), (0, "DD"), (9, "?"), (2, "C")]]

    def check():
        assert (notebook.sources, saves.read_text()) == (["d", "A", "c", "e"], "+")

    results = ServerRoute(model, lab).run(*together, check, *apart)

    assert list(map(failed, results)) == [False] * 6 + [True, False]
    assert "which now has 3 cells" in results[1]
    assert notebook.sources == ["DD", "A", "C", "e"]
    thread = StoredThread(lab.root, "Go ahead.")
    change = of_type("tool_result", thread.events())[1]["step"]["change"]
    assert lab.post("langstage-jupyter/undo", {"thread_id": thread.id, "change": change}).ok
    assert notebook.sources == ["DD", "A", "b", "C", "e"]


def test_edits_whose_shared_save_fails_all_say_so_and_can_be_made_again(route, notebook):
    notebook.write("a", "b").file.chmod(0o444)
    edits = [notebook.insert_code("new", cell_index=0), notebook.modify(2, "B")]

    results = route.run(*edits, lambda: notebook.file.chmod(0o644), *edits)

    assert ["read-only" in result for result in results] == [True, True, False, False]
    assert notebook.sources == ["new", "a", "B"]


def test_a_read_during_another_clients_save_does_not_undo_it(lab):
    notebook = Notebook(lab.root).write(*["x"] * 300)
    content, route = notebook.raw(), f"api/contents/{notebook.path}"
    is_over = threading.Event()

    def read():
        while not is_over.is_set():
            lab.get(route)

    with ThreadPoolExecutor() as pool:
        pool.submit(read)
        try:
            for version in map(str, range(8)):
                content["cells"][0]["source"] = version
                assert lab.request("PUT", route, json={"type": "notebook", "content": content}).ok
                assert notebook.sources[0] == version
        finally:
            is_over.set()

    assert list(lab.root.glob("*.invalid")) == []


def test_a_file_that_another_program_is_saving_is_waited_for(route, notebook):
    whole = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("theirs")]))
    notebook.file.write_text(whole[:40])
    finish = threading.Timer(0.2, notebook.file.write_text, [whole])

    assert_succeeded(route.run(finish.start, notebook.insert_code("ours")))

    assert notebook.sources == ["theirs", "ours"]
