"""Fixtures for tests of a notebook that is open while the agent works."""

import pytest

from support.notebooks import Notebook
from support.screen import Agent, Screen
from support.sidebar import Sidebar
from support.waiting import PATIENCE


@pytest.fixture
def notebook(lab):
    """A notebook in the lab's root, not yet written."""
    return Notebook(lab.root)


@pytest.fixture
def agent(model, lab):
    return Agent(model, lab)


@pytest.fixture(scope="session")
def profile(browser):
    """Its pages share a cache, and a window, which takes Chromium a second to make."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(1000 * PATIENCE)
        context.new_page()
        yield context


@pytest.fixture
def page(profile):
    """A Chromium tab; `page.context.new_page()` opens another. Our uncaught errors fail a test."""
    earlier, stacks = set(profile.pages), []

    def note(event):
        stacks.append(event.error.stack or "")

    profile.on("weberror", note)
    yield profile.new_page()
    for page in set(profile.pages) - earlier:
        page.close()
    profile.remove_listener("weberror", note)
    assert ours_among(stacks) == []


def ours_among(stacks):
    return [stack for stack in stacks if "extensions/langstage-jupyter/" in stack]


@pytest.fixture(scope="package")
def loaded_screen(profile, shared_lab):
    """Loading JupyterLab takes longer than most tests, so they share a page."""
    with profile.new_page() as page:
        yield Screen(page, shared_lab)


@pytest.fixture
def screen(loaded_screen, lab, request):
    """A page with no document open. After a test that has failed, it is loaded afresh."""
    failures = request.session.testsfailed
    yield loaded_screen
    if request.session.testsfailed > failures:
        loaded_screen.unload()
    else:
        loaded_screen.clear()
    errors, loaded_screen.errors = loaded_screen.errors, []
    assert ours_among(errors) == []


@pytest.fixture
def sidebar(screen):
    """The screen's chat, in a new thread."""
    screen.visit().command("langstage:new-thread")
    sidebar = Sidebar(screen.page).open()
    sidebar.wait_idle()
    sidebar.input.fill("")
    return sidebar


@pytest.fixture
def other_screen(page, lab):
    return Screen(page, lab)


@pytest.fixture
def no_autosave(screen):
    screen.visit().command("docmanager:toggle-autosave")
    yield
    screen.command("docmanager:toggle-autosave")
