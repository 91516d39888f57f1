"""Stale cells in an open notebook, and the two actions that need no model."""

from playwright.sync_api import expect

from support.sidebar import Sidebar


def run_all(screen, count):
    screen.command("notebook:run-all-cells")
    expect(screen.prompts.last).to_have_text(f"[{count}]:")


def expect_stale(screen, *indexes):
    stale = """wanted => `${jupyterapp.shell.currentWidget.content.widgets.flatMap(
        (cell, at) => cell.node.querySelector('.ls-stale-badge') ? [at] : [])}` === wanted"""
    screen.until(stale, ",".join(map(str, indexes)))


def test_the_users_edits_and_runs_mark_cells_and_one_click_mends_them(screen, notebook, agent):
    screen.visit(notebook.write("a = 1", "b = a + 1", "c = 5", "b * c"))
    run_all(screen, 4)
    badges = screen.panel.locator(".ls-stale-badge")

    screen.type(0, "0")
    expect_stale(screen, 0, 1, 3)
    screen.run(0)
    expect_stale(screen, 1, 3)
    screen.editor(1).click()
    for command in ("cut-cell", "paste-cell-above"):
        screen.command(f"notebook:{command}")
    expect_stale(screen, 1, 3)
    why = "This cell uses `a` from cell 1, which has run since."
    expect(badges.first).to_have_attribute("title", why)
    assert agent.do(notebook.state())[0].endswith("Stale: [1], [3]")

    screen.panel.get_by_role("button", name="Rerun 2 stale cells").click()

    expect(screen.outputs).to_have_text("55")
    expect_stale(screen)
    expect(screen.prompts).to_have_text(["[5]:", "[6]:", "[3]:", "[7]:"])
    expect(Sidebar(screen.page).step("Reran 2 of 4 cells")).to_be_visible()
    assert "stale" not in notebook.file.read_text()

    agent.do(notebook.delete(2))
    expect_stale(screen, 2)
    screen.unload()
    screen.visit(notebook)
    why = "This cell uses `c` from deleted code, and no cell above defines it."
    expect(badges).to_have_attribute("title", why)


def test_the_sidebar_shows_receipts_and_checks_that_a_notebook_reproduces(
    screen, sidebar, notebook, model
):
    screen.visit(notebook.write("import os, pandas as pd", "os.getpid()"))
    frame = notebook.insert_code("df = pd.DataFrame({'<b>': [1, None]}); df", execute=True)
    model.script([notebook.use("execute_cells"), frame], "Done.")
    sidebar.ask("Go.")
    expect(sidebar.steps.last).to_contain_text("df: 2 rows, 1 column; 1 null")
    sidebar.steps.last.locator(".ls-disclosure").click()
    expect(sidebar.steps.last.locator("pre").last).to_have_css("white-space", "pre")

    sidebar.button("Check that the notebook reproduces").click()
    screen.dialog.get_by_role("button", name="Run the check").click()

    expect(sidebar.step("Cell 2 differs")).to_contain_text("stored")
    model.script("Seen.")
    sidebar.ask("Why?")
    assert "Cell [1] differs" in model.requests[-1].said_by("tool")[-1]
