"""Undo in a later process, on a notebook whose cells have no ids."""

import nbformat

from support.model import call
from support.notebooks import Notebook
from support.routes import LocalRoute, assert_succeeded


def test_undo_survives_a_restart_and_keeps_later_edits(account, model, launch):
    root = account.workspace
    notebook = Notebook(root).write("a = 1\n\n\nb = 2", "gone", "'ran'")
    old = notebook.load()
    old.nbformat_minor = 4
    for cell in old.cells:
        del cell["id"]
    old.cells[1].outputs = [nbformat.v4.new_output("stream", text="stored")]
    nbformat.write(old, notebook.file)
    (root / "notes.txt").write_bytes(b"one\r\ntwo\r\nthree\r\n")
    assert_succeeded(
        LocalRoute(model, account).run(
            notebook.modify(0, "a = 10\n\n\nb = 2"),
            notebook.delete(1),
            notebook.execute(1),
            notebook.insert_code("added"),
            call("edit_file", path="notes.txt", old_text="one", new_text="ONE"),
            call("write_file", path="new.txt", content="the agent's"),
            call("write_file", path="adopted.txt", content="the agent's"),
        )
    )
    notebook.change(lambda cells: cells[0].update(source="a = 10\n\n\nb = 20"))
    (root / "notes.txt").write_bytes(b"ONE\r\ntwo\r\nTHREE\r\n")
    (root / "adopted.txt").write_text("the user's")

    lab = launch()
    [thread] = lab.get("langstage-jupyter/threads").json()
    assert lab.post("langstage-jupyter/undo", {"thread_id": thread["id"], "turn": 1}).ok

    assert notebook.sources == ["a = 1\n\n\nb = 20", "gone", "'ran'"]
    assert [notebook.texts(1), notebook.texts(2)] == [["stored"], []]
    assert (root / "notes.txt").read_bytes() == b"one\r\ntwo\r\nTHREE\r\n"
    assert not (root / "new.txt").exists()
    assert (root / "adopted.txt").read_text() == "the user's"
