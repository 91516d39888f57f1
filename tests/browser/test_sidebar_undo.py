"""The sidebar's Undo controls."""

from playwright.sync_api import expect

from support.model import Hold, call
from support.notebooks import Notebook


def test_undo_takes_back_one_change_or_a_turn_and_says_what_it_kept(lab, model, sidebar):
    notebook = Notebook(lab.root).write("a = 1", "b = 1")
    notes = lab.root / "notes.txt"
    hold = Hold()
    model.script(
        [
            notebook.modify(0, "a = 2"),
            notebook.modify(1, "b = 2"),
            call("write_file", path="notes.txt", content="the agent's"),
        ],
        ["Edited.", hold],
    )
    sidebar.send("edit")
    expect(sidebar.replies).to_have_text(["Edited."])
    sidebar.step("cell 1").locator(".ls-disclosure").click()
    expect(sidebar.button("Undo this change")).to_be_disabled()
    hold.release()

    sidebar.button("Undo this change").click()
    expect(sidebar.log).to_contain_text("Undid 1 change. Kernel variables stay as they are.")
    assert notebook.sources == ["a = 1", "b = 2"]

    notes.write_text("the user's")
    sidebar.button("Undo this turn").click()
    expect(sidebar.log).to_contain_text("Undid 2 changes. Left 1 change in place.")
    expect(sidebar.step("notes.txt")).to_contain_text("Not undone: ")
    assert notebook.sources == ["a = 1", "b = 1"]
    assert notes.read_text() == "the user's"

    notes.write_text("the agent's")
    sidebar.page.reload()
    sidebar.open().run_command("Undo the Agent's Last Edits")
    expect(sidebar.log).to_contain_text("Undid 3 changes. Kernel")
    expect(sidebar.button("Undo this turn")).to_have_count(0)
    assert not notes.exists()
