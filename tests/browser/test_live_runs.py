"""A cell that the agent runs, on screen and under the user's hands."""

import re

from nbformat.v4 import new_code_cell, new_output
from playwright.sync_api import expect

from support.kernels import wait_for_file
from support.notebooks import Notebook
from support.routes import assert_succeeded

TWO_PARTS = f"print('one')\n{wait_for_file('go')}print('two')"

RICH = {
    "plot": "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]);",
    "html": "from IPython.display import HTML\nHTML('<b id=bold>x</b><script>hit = true</script>')",
    "plotly": "import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1, 3, 2]))",
    "slider": "import ipywidgets\nslider = ipywidgets.IntSlider(7)\nslider",
    "output": "out = ipywidgets.Output()\ndisplay(out)\nwith out:\n    print('captured')",
}


def start_run(notebook, screen, agent, *cells_below):
    screen.visit(notebook.write(TWO_PARTS, *cells_below))
    agent.start(notebook.execute(0))
    expect(screen.outputs).to_have_text(["one"])
    expect(screen.prompts.first).to_have_text("[*]:")


def finish_run(lab, agent):
    (lab.root / "go").touch()
    [result] = agent.finish()
    assert "one\ntwo" in result
    return result


def test_output_streams_into_the_cell_and_is_not_redrawn(lab, notebook, screen, agent):
    code = (
        "from IPython.display import HTML\ndisplay(HTML('<input id=field>'))\nprint('one')\n"
        f"{wait_for_file('1')}print('two\\n10%', end='', flush=True)\n"
        f"{wait_for_file('2')}print('\\r99%', flush=True)\n{wait_for_file('3')}print('end')"
    )
    screen.visit(notebook.write(code))
    agent.start(notebook.execute(0))
    screen.page.locator("#field").fill("kept")

    for gate, text in enumerate(["one", "one two 10%", "one two 99%"], 1):
        expect(screen.outputs.last).to_have_text(text)
        expect(screen.prompts).to_have_text(["[*]:"])
        assert screen.page.evaluate("link.open[0].dirty") is False
        assert notebook.outputs(0) == []
        (lab.root / str(gate)).touch()

    assert_succeeded(agent.finish())
    expect(screen.outputs.last).to_have_text("one two 99% end")
    expect(screen.prompts).to_have_text(["[1]:"])
    expect(screen.page.locator("#field")).to_have_value("kept")
    assert notebook.texts(0)[1:] == ["one\ntwo\n99%\nend\n"]


def test_a_flood_is_drawn_by_its_ends_and_saved_whole(notebook, screen, agent):
    screen.visit(notebook.write("print('\\n'.join(map(str, range(200_000))))"))

    agent.do(notebook.execute(0))

    expect(screen.prompts).to_have_text(["[1]:"])
    expect(screen.outputs).to_have_text(re.compile(r"^0\s+1\s.*not drawn here.*199999\s*$", re.S))
    assert notebook.texts(0)[0].split() == list(map(str, range(200_000)))


def test_cleared_and_updated_outputs_are_shown_as_they_change(lab, notebook, screen, agent):
    code = (
        "from IPython.display import clear_output\nprint('old')\ndisplay('old')\n"
        f"{wait_for_file('1')}clear_output(wait=True)\nshown = display(1, display_id=True)\n"
        f"print('below')\n{wait_for_file('2')}shown.update(2)\n1 / 0"
    )
    screen.visit(notebook.write(code))
    agent.start(notebook.execute(0))
    expect(screen.outputs).to_have_text(["old", "'old'"])
    (lab.root / "1").touch()
    expect(screen.outputs).to_have_text(["1", "below"])
    (lab.root / "2").touch()

    agent.finish()

    expect(screen.outputs).to_contain_text(["2", "below", "ZeroDivisionError"])
    assert notebook.texts(0) == ["2", "below\n", "ZeroDivisionError"]


def test_rich_outputs_render_in_a_notebook_that_the_agent_makes(notebook, screen, agent):
    screen.visit()
    steps = [(notebook.insert_code(code), notebook.execute()) for code in RICH.values()]

    agent.do(notebook.create(), *(call for step in steps for call in step))

    cell = dict(zip(RICH, map(screen.cells.nth, range(len(RICH))), strict=True))
    expect(cell["output"].locator(".widget-output")).to_have_text("captured")
    expect(cell["slider"].locator(".widget-readout")).to_have_text("7")
    expect(cell["plotly"].locator(".bars .point")).to_have_count(3)
    expect(cell["plot"].locator("img")).to_have_count(1)
    assert screen.page.evaluate("hit") is True
    assert screen.page.evaluate("link.open[0].dirty") is False

    cell["slider"].get_by_role("slider").press("ArrowRight")
    expect(cell["slider"].locator(".widget-readout")).to_have_text("8")
    assert (
        agent.do(notebook.insert_code("slider.value"), notebook.execute())[1].rstrip().endswith("8")
    )
    screen.expect_no_dialog()


def test_a_run_trusts_its_own_cell_only_and_undo_trusts_none(lab, notebook, screen, agent):
    def stored(name):
        html = new_output("display_data", {"text/html": f"{name}<script>stored = true</script>"})
        return new_code_cell(repr(name), outputs=[html])

    def is_signed():
        cells = lab.get(f"api/contents/{notebook.path}").json()["content"]["cells"]
        return cells[0]["metadata"]["trusted"]

    screen.visit(notebook.write(stored("a"), stored("b"), stored("c")))
    agent.do(notebook.execute(0), notebook.modify(1, "1"), notebook.execute(1), notebook.delete(2))
    assert (screen.trust, is_signed()) == ([True, True], True)

    agent.undo_first_turn()
    expect(screen.outputs).to_have_text(["a", "b", "c"])
    assert (screen.trust, is_signed()) == ([False, False, False], False)

    agent.do(notebook.read(1))
    agent.do(notebook.execute(1))
    assert (screen.trust, is_signed()) == ([False, True, False], False)
    assert screen.page.evaluate("window.stored") is None


def test_the_user_edits_moves_and_saves_during_a_run(lab, notebook, screen, agent):
    start_run(notebook, screen, agent, "b")

    screen.type(1, "1")
    screen.save()
    screen.editor(0).click()
    screen.command("notebook:move-cell-down")
    expect(screen.prompts).to_have_text(["[ ]:", "[*]:"])
    screen.save()
    finish_run(lab, agent)

    expect(screen.outputs).to_have_text(["one two"])
    expect(screen.prompts).to_have_text(["[ ]:", "[1]:"])
    assert notebook.sources == ["b1", TWO_PARTS]
    assert (notebook.texts(0), notebook.texts(1)) == ([], ["one\ntwo\n"])
    screen.expect_no_dialog()


def test_typing_in_the_running_cell_keeps_both_text_and_output(lab, notebook, screen, agent):
    start_run(notebook, screen, agent)

    screen.type(0, " # note")
    finish_run(lab, agent)

    expect(screen.prompts).to_have_text(["[1]:"])
    expect(screen.outputs).to_have_text(["one two"])
    assert notebook.sources == [f"{TWO_PARTS} # note"]


def test_a_cell_that_the_user_reruns_is_theirs(lab, notebook, screen, agent):
    start_run(notebook, screen, agent)

    screen.editor(0).fill("print('mine')")
    screen.run(0)
    expect(screen.outputs).to_have_count(0)
    finish_run(lab, agent)

    expect(screen.prompts).to_have_text(["[2]:"])
    expect(screen.outputs).to_have_text(["mine"])


def test_deleting_one_of_the_cells_that_share_a_save_spares_the_rest(lab, notebook, screen, agent):
    screen.visit(notebook.write(*"0123", TWO_PARTS)).page.evaluate("link.holds = 'apply'")
    agent.start(notebook.use("execute_cells"))
    # A slow first save earns a long rest, in which the quick cells run.
    screen.until("link.held.length")
    screen.settle()
    screen.page.evaluate("link.release(), link.holds = 'apply'")
    screen.until("link.held.length")

    screen.editor(2).click()
    screen.command("notebook:delete-cell")
    screen.page.evaluate("link.release()")
    (lab.root / "go").touch()

    agent.finish()
    expect(screen.prompts).to_have_text(["[1]:", "[2]:", "[4]:", "[5]:"])
    assert [notebook.texts(index) for index in range(4)] == [["0"], ["1"], ["3"], ["one\ntwo\n"]]


def test_a_cell_that_the_user_deletes_stays_deleted(lab, notebook, screen, agent):
    start_run(notebook, screen, agent, "b")

    screen.editor(0).click()
    screen.command("notebook:delete-cell")
    finish_run(lab, agent)

    assert screen.sources == ["b"]
    expect(screen.outputs).to_have_count(0)
    expect(screen.prompts).to_have_text(["[ ]:"])


def test_a_run_follows_a_rename(lab, notebook, screen, agent):
    start_run(notebook, screen, agent)

    screen.rename(notebook.path, "renamed.ipynb")
    finish_run(lab, agent)

    expect(screen.outputs).to_have_text(["one two"])
    expect(screen.prompts).to_have_text(["[1]:"])
    assert Notebook(lab.root, "renamed.ipynb").texts(0) == ["one\ntwo\n"]
    assert not notebook.file.exists()


def test_a_conflict_at_the_end_of_a_run_takes_the_star_off(lab, notebook, screen, agent):
    start_run(notebook, screen, agent, "b")

    screen.type(1, "1")
    notebook.change(lambda cells: cells.pop())

    assert "changed on disk" in finish_run(lab, agent)
    expect(screen.prompts.first).to_have_text("[1]:")
    assert screen.sources == [TWO_PARTS, "b1"]


def test_a_cell_too_large_for_the_socket_can_still_be_edited(notebook, screen, agent):
    large = new_output("display_data", {"text/plain": "large", "application/x-large": "x" * 2**24})
    screen.visit(notebook.write(new_code_cell("a", outputs=[large])))

    agent.do(notebook.modify(0, "b"))

    assert "refused" in screen.page.evaluate("link.answers")
    assert screen.sources == notebook.sources == ["b"]
