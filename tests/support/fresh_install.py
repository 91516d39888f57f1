"""Installs the product into an environment of its own, and has it do the main job."""

import contextlib
import os
import re
import shutil
import subprocess
import venv

from playwright.sync_api import expect

from .account import Account
from .sidebar import Sidebar
from .story import ANSWER, QUESTION, Story
from .web import Web


def install_and_work(requirement, tmp_path, model, launch, page, variables=None):
    scripts = tmp_path / "venv/bin"
    venv.create(scripts.parent, with_pip=True, symlinks=True)
    install = [scripts / "pip", "install", "--quiet", "--no-compile", requirement]
    subprocess.run(install, cwd=tmp_path, env=os.environ | (variables or {}), check=True)
    # Only a user's own graph needs it.
    shutil.rmtree(next(scripts.parent.glob("lib/*/site-packages/langgraph")))
    terminal, browser = (
        Account(tmp_path / name, model.environment() | {"PATH": os.defpath}, scripts)
        for name in ["terminal", "browser"]
    )

    story = Story(model, terminal.workspace)
    assert ANSWER in terminal.run("--ask", QUESTION).stdout
    story.assert_notebook_is_executed()

    assert QUESTION in terminal.run("--json", program="langshark").stdout

    story = Story(model, browser.workspace)
    page.goto(launch(account=browser).page_url())
    sidebar = Sidebar(page).open()
    sidebar.ask(QUESTION)
    expect(sidebar.replies.last).to_have_text(ANSWER)
    story.assert_notebook_is_executed()

    with contextlib.ExitStack() as stack:
        web = Web(terminal, "--demo")
        stack.callback(web.stop)
        page.goto(web.wait_until_serving().url)
        expect(page).to_have_title(re.compile("Demo Agent"))
