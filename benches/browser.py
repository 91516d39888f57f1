"""What the fixtures give a test, for a benchmark that runs without pytest."""

import contextlib
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from support.account import Account
from support.chromium import launch_browser
from support.lab import Lab
from support.model import ScriptedModel


@contextlib.contextmanager
def lab_in_chromium():
    """Yields a blank page, a running lab and its scripted model."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ScriptedModel())
        stack.callback(model.shutdown)
        lab = Lab(Account(folder, model.environment()))
        stack.callback(lab.stop)
        browser = launch_browser(stack.enter_context(sync_playwright()))
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        yield page, lab.wait_until_serving(), model
