"""The main job as a user does it: in the sidebar of a launched JupyterLab."""

from playwright.sync_api import expect

from support.notebooks import Notebook
from support.sidebar import Sidebar
from support.story import ANSWER, QUESTION, Story


def test_the_sidebar_analyses_a_csv_in_a_notebook_on_screen(launch, model, page):
    """`test_live_environments.py` tells the same story with Anthropic's format."""
    lab = launch(env=model.environment("openai"))
    story = Story(model, lab.root)
    page.goto(lab.page_url())
    sidebar = Sidebar(page).open()

    sidebar.ask(QUESTION)

    expect(sidebar.replies.last).to_have_text(ANSWER)
    expect(sidebar.steps).to_have_count(9)
    expect(sidebar.failures).to_have_count(0)
    outputs = page.locator(".jp-NotebookPanel .jp-OutputArea-output")
    expect(outputs).to_have_text(["4", "best: north 420"])
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    story.assert_notebook_is_executed()
    assert len(lab.get("api/kernels").json()) == 1


def test_the_demo_runs_a_fenced_block_with_no_key(launch, page):
    lab = launch("--demo", env={"ANTHROPIC_API_KEY": None})
    page.goto(lab.page_url())

    Sidebar(page).open().ask("```python\nprint(6 * 7)\n```")

    expect(page.locator(".jp-NotebookPanel .jp-OutputArea-output")).to_have_text("42")
    assert Notebook(lab.root, "demo.ipynb").texts(-1) == ["42\n"]
