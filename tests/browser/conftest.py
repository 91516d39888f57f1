"""Fixtures for tests of a notebook that is open while the agent works."""

import pytest

from support.notebooks import Notebook
from support.screen import Agent, Screen
from support.waiting import PATIENCE


@pytest.fixture
def notebook(lab):
    """A notebook in the lab's root, not yet written."""
    return Notebook(lab.root)


@pytest.fixture
def agent(model, lab):
    return Agent(model, lab)


@pytest.fixture(scope="module")
def loaded_screen(browser, shared_lab):
    """Loading JupyterLab takes longer than most tests, so those of one file share a page."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(1000 * PATIENCE)
        yield Screen(context.new_page(), shared_lab)


@pytest.fixture
def screen(loaded_screen, lab):
    """A page with no document open."""
    yield loaded_screen
    loaded_screen.clear()
    errors, loaded_screen.errors = loaded_screen.errors, []
    assert [stack for stack in errors if "extensions/langstage-jupyter/" in stack] == []


@pytest.fixture
def other_screen(page, lab):
    return Screen(page, lab)


@pytest.fixture
def no_autosave(screen):
    screen.visit().command("docmanager:toggle-autosave")
    yield
    screen.command("docmanager:toggle-autosave")
