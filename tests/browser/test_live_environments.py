"""The open notebook on the oldest JupyterLab that we support, and under jupyter-collaboration."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.account import Account
from support.environments import layer_over_ours
from support.kernels import wait_for_file
from support.notebooks import wait_until_saved
from support.routes import assert_succeeded
from support.screen import Agent, Screen
from support.sidebar import Sidebar
from support.story import ANSWER, QUESTION, Story

OLDEST = ["jupyterlab==4.0.0", "jupyter-server==2.11.2"]
COLLABORATION = ["jupyterlab<5", "jupyter-collaboration"]
APPLICATION = "share/jupyter/lab"
EXTENSION = "share/jupyter/labextensions/langstage-jupyter"

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def launch_beside(tmp_path, model, launch):
    """Starts the product under test in an environment that adds these packages to ours."""

    def start(requirements):
        prefix = tmp_path / "venv"
        layer_over_ours(prefix)
        for folder in ["etc/jupyter", "share/jupyter/kernels", EXTENSION]:
            shutil.copytree(Path(sys.prefix, folder), prefix / folder)
        shutil.copy(Path(sys.prefix, "bin/langstage-jupyter"), prefix / "bin")
        pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install"]
        options = ["--quiet", "--no-compile", "--no-warn-conflicts"]
        subprocess.run([*pip, *options, *requirements], check=True)
        if not (prefix / APPLICATION).exists():
            (prefix / APPLICATION).symlink_to(Path(sys.prefix, APPLICATION))
        return launch(account=Account(tmp_path / "user", model.environment(), prefix / "bin"))

    return start


def tell_the_story(lab, model, screen):
    story = Story(model, lab.root)
    sidebar = Sidebar(screen.visit().page).open()

    sidebar.ask(QUESTION)

    expect(sidebar.replies.last).to_have_text(ANSWER)
    expect(sidebar.input).to_be_focused()
    expect(screen.outputs).to_have_text(["4", "best: north 420"])
    expect(screen.prompts).to_have_text(["[1]:", "[3]:"])
    assert len(lab.get("api/kernels").json()) == 1
    return story


def type_during_a_run(lab, model, notebook, screen):
    agent = Agent(model, lab)
    screen.type(1, " # before")
    code = f"print('one')\n{wait_for_file('go')}print('two')"
    agent.start(notebook.insert_code(code, cell_index=1), notebook.execute(1))
    expect(screen.outputs.first).to_have_text("one")
    expect(screen.prompts.first).to_have_text("[*]:")
    screen.page.keyboard.type(" and during")
    (lab.root / "go").touch()

    assert_succeeded(agent.finish())
    expect(screen.outputs).to_have_text(["one two", "4", "best: north 420"])
    expect(screen.prompts.first).to_have_text("[4]:")
    assert screen.sources[2].endswith("len(rows) # before and during")
    screen.expect_no_dialog()


def test_the_main_story_on_the_oldest_jupyterlab(launch_beside, model, page):
    lab = launch_beside(OLDEST)
    screen = Screen(page, lab)

    story = tell_the_story(lab, model, screen)
    story.assert_notebook_is_executed()
    assert page.evaluate("jupyterapp.version") == "4.0.0"

    type_during_a_run(lab, model, story.notebook, screen)
    assert story.notebook.sources == screen.sources

    story.notebook.change(lambda cells: cells.pop(0))
    Agent(model, lab).do(story.notebook.delete(0))
    assert len(screen.sources) == 2
    assert story.notebook.sources == screen.sources
    screen.expect_no_dialog()


def test_with_collaboration_one_page_applies_and_the_room_saves(launch_beside, model, page):
    lab = launch_beside(COLLABORATION)
    screen, other = Screen(page, lab), Screen(page.context.new_page(), lab)
    notebook = tell_the_story(lab, model, screen).notebook
    assert page.evaluate("link.open[0].shared") is True
    other.visit(notebook).type(2, " # theirs")

    type_during_a_run(lab, model, notebook, screen)

    assert len(screen.sources) == 4
    assert screen.sources[3].endswith(" # theirs")
    other.expect_sources(screen.sources)
    expect(other.outputs).to_have_text(["one two", "4", "best: north 420"])
    expect(other.prompts.first).to_have_text("[4]:")
    other.expect_no_dialog()
    wait_until_saved(lambda: notebook.sources == screen.sources)
    wait_until_saved(lambda: notebook.texts(1) == ["one\ntwo\n"])
