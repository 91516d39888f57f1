"""Which route an edit takes when pages come, go, multiply or fall silent."""

import pytest
from playwright.sync_api import expect

from support.kernels import wait_for_file
from support.model import Hold
from support.notebooks import Notebook
from support.routes import assert_succeeded, failed
from support.waiting import wait_until


@pytest.mark.usefixtures("no_autosave")
def test_of_two_pages_the_dirty_or_last_focused_one_is_used(notebook, screen, other_screen, agent):
    screen.visit(notebook.write("a"))
    other_screen.visit(notebook)
    screen.page.locator(".jp-DirListing-content").click()
    screen.editor(0).click()

    agent.do(notebook.insert_code("b"))
    other_screen.expect_sources(["a", "b"])
    assert "applied" in screen.page.evaluate("link.answers")
    assert other_screen.page.evaluate("link.answers") == []

    other_screen.type(0, "1")
    screen.page.locator(".jp-DirListing-content").click()
    agent.do(notebook.insert_code("c"))
    assert (screen.sources, other_screen.sources) == (["a", "b"], ["a1", "b", "c"])

    screen.type(1, "2")
    [result] = agent.attempt(notebook.insert_code("d"))
    assert failed(result)
    assert "two browser pages" in result
    assert (screen.sources, other_screen.sources) == (["a", "b2"], ["a1", "b", "c"])

    # A page that is left has no say any more.
    other_screen.unload()
    agent.do(notebook.state(), notebook.insert_code("d"))
    assert screen.sources == ["a", "b2", "d"]
    screen.expect_no_dialog()


def test_two_views_are_one_notebook(notebook, screen, agent):
    screen.visit(notebook.write("1 + 1")).command("docmanager:clone")
    expect(screen.panel).to_have_count(2)

    agent.do(notebook.execute(0))

    expect(screen.outputs).to_have_text(["2", "2"])
    assert len(screen.page.evaluate("link.open")) == 1
    screen.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
    agent.do(notebook.insert_code("b"))
    expect(screen.cells).to_have_count(2)


def test_a_dropped_page_is_passed_over_only_if_it_was_clean(notebook, screen, agent):
    screen.visit(notebook.write("a")).cut()
    agent.do(notebook.insert_code("b"))
    assert notebook.sources == ["a", "b"]
    screen.reconnect()
    screen.expect_sources(["a", "b"])

    screen.type(0, "1")
    screen.cut()
    [result] = agent.attempt(notebook.insert_code("c"))
    assert failed(result)
    assert notebook.path in result
    assert "not answering" in result

    screen.reconnect()
    agent.do(notebook.insert_code("c"))
    assert screen.sources == notebook.sources == ["a1", "b", "c"]
    screen.expect_no_dialog()


def test_a_silent_clean_page_is_passed_over_until_it_answers(lab, notebook, screen, agent):
    screen.visit(notebook.write("a")).page.evaluate("link.holds = 'probe'")
    code = f"print('one', flush=True)\nopen('started', 'w').close()\n{wait_for_file('go')}"

    agent.start(notebook.insert_code(code), notebook.execute())
    wait_until((lab.root / "started").exists, "the cell to start")
    assert notebook.sources == ["a", code]
    screen.expect_sources(["a", code])

    screen.page.evaluate("link.release()")
    expect(screen.outputs).to_have_text(["one"])
    (lab.root / "go").touch()
    assert_succeeded(agent.finish())


def test_an_edit_that_outlives_its_lease_is_made_afresh(notebook, screen, agent):
    screen.visit(notebook.write("a")).page.evaluate("link.holds = 'apply'")
    agent.start(notebook.insert_code("b"))
    screen.until("link.held.length")

    screen.release(lease_has_expired=True)

    assert_succeeded(agent.finish())
    assert screen.page.evaluate("link.answers")[:2] == ["cells", "stale"]
    assert screen.sources == notebook.sources == ["a", "b"]


@pytest.mark.parametrize("lost", ["cells", "applied"])
def test_a_lost_answer_neither_loses_nor_doubles_a_cell(notebook, screen, agent, lost):
    screen.visit(notebook.write("a")).type(0, "1")
    screen.page.evaluate("lost => link.cutsAt = lost", lost)

    agent.do(notebook.insert_code("b"), notebook.insert_code("c"))

    screen.expect_sources(["a1", "b", "c"])
    assert notebook.sources == ["a1", "b", "c"]
    assert screen.page.evaluate("link.cutsAt") is None
    screen.expect_no_dialog()


def test_a_tab_closed_in_the_middle_of_an_edit_leaves_it_to_the_server(notebook, screen, agent):
    screen.visit(notebook.write("a")).page.evaluate("link.holds = 'apply'")
    agent.start(notebook.insert_code("b"))
    screen.until("link.held.length")

    screen.close_tab()
    screen.page.evaluate("link.release()")

    assert_succeeded(agent.finish())
    assert notebook.sources == ["a", "b"]


def test_a_run_survives_its_tab_closing_and_opening(lab, notebook, screen, agent):
    code = f"print('one')\n{wait_for_file('1')}print('two')\n{wait_for_file('2')}print('three')"
    screen.visit(notebook.write(code))
    agent.start(notebook.execute(0))
    expect(screen.outputs).to_have_text(["one"])

    screen.close_tab()
    (lab.root / "1").touch()
    screen.open(notebook)
    expect(screen.outputs).to_have_text(["one two"])
    expect(screen.prompts).to_have_text(["[*]:"])
    screen.close_tab()
    (lab.root / "2").touch()

    assert_succeeded(agent.finish())
    assert notebook.texts(0) == ["one\ntwo\nthree\n"]


def test_a_run_is_not_left_at_a_star_by_a_lost_connection(lab, notebook, screen, agent):
    screen.visit(notebook.write(f"print('one')\n{wait_for_file('go')}print('two')"))
    agent.start(notebook.execute(0))
    expect(screen.outputs).to_have_text(["one"])

    screen.cut()
    expect(screen.prompts).to_have_text(["[1]:"])
    screen.reconnect()
    expect(screen.prompts).to_have_text(["[*]:"])
    screen.cut()
    (lab.root / "go").touch()
    assert_succeeded(agent.finish())
    screen.reconnect()

    expect(screen.outputs).to_have_text(["one two"])
    expect(screen.prompts).to_have_text(["[1]:"])
    screen.expect_no_dialog()


def test_a_run_that_ends_in_another_page_ends_in_both(lab, notebook, screen, other_screen, agent):
    screen.visit(notebook.write(f"print('one')\n{wait_for_file('go')}print('two')"))
    agent.start(notebook.execute(0))
    expect(screen.outputs).to_have_text(["one"])
    other_screen.visit().open(notebook)
    expect(other_screen.outputs).to_have_text(["one"])

    (lab.root / "go").touch()

    assert_succeeded(agent.finish())
    for each in (screen, other_screen):
        expect(each.outputs).to_have_text(["one two"])
        expect(each.prompts).to_have_text(["[1]:"])


def test_switching_tabs_does_not_change_the_target(lab, model, notebook, screen):
    other = Notebook(lab.root, "other.ipynb").write("other")
    screen.visit(notebook.write("a"))
    hold = Hold()
    model.script([hold, notebook.insert_code("1 + 1"), notebook.execute()], "Done.")
    frames = lab.start_chat("Go ahead.", focused_widget=notebook.path)
    hold.wait_until_reached()

    screen.open(other)
    screen.type(0, "1")
    hold.release()
    list(frames)
    screen.page.keyboard.type("2")

    assert screen.sources == ["other12"]
    assert (notebook.sources, notebook.texts(1)) == (["a", "1 + 1"], ["2"])
    screen.open(notebook)
    expect(screen.outputs).to_have_text(["2"])


def test_a_rename_of_a_closed_notebooks_folder_is_followed(lab, screen, agent):
    notebook = Notebook(lab.root, "old/a.ipynb").write("a")
    agent.do(notebook.state())

    screen.visit().rename("old", "new")
    agent.do(notebook.insert_code("b"))

    assert Notebook(lab.root, "new/a.ipynb").sources == ["a", "b"]
    assert not (lab.root / "old").exists()
