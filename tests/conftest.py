"""Fixtures. The product under test is the one installed beside the Python that runs pytest."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

pytest.register_assert_rewrite("support")
# What `QUICK_IMPORTS` does for the processes that tests start.
sys.path.insert(0, str(Path(__file__).with_name("support") / "absent"))

from support.account import Account
from support.chromium import launch_browser
from support.lab import QUICK_IMPORTS, Lab
from support.model import ScriptedModel
from support.notebooks import Notebook
from support.routes import ROUTES, LocalRoute, ServerRoute
from support.web import Web

_BROWSER_PATIENCE_MS = 45_000


def pytest_collection_modifyitems(items):
    """The install takes minutes and mostly one core, so it must not be left for last."""
    items.sort(key=lambda item: item.path.parent.name != "install")


@pytest.fixture(scope="session")
def model_server():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def model(model_server):
    """The scripted model. A request that a real API would refuse fails the test."""
    yield model_server
    faults = model_server.faults
    model_server.reset()
    assert not faults, "\n".join(faults)


@pytest.fixture
def account(tmp_path, model):
    return Account(tmp_path, model.environment() | QUICK_IMPORTS)


@pytest.fixture
def launch(account):
    """Starts labs of the test's own, with the arguments of `Lab`."""
    labs = []

    def start(*args, account=account, **options):
        labs.append(Lab(account, *args, **options))
        return labs[-1].wait_until_serving()

    yield start
    for lab in labs:
        lab.stop()
        print(lab.stderr)


@pytest.fixture
def serve(account):
    """Starts web stages on the account's workspace, with the arguments of `Web`."""
    servers = []

    def start(*args, **options):
        servers.append(Web(account, *args, **options))
        return servers[-1].wait_until_serving()

    yield start
    for server in servers:
        server.stop()
        print(server.log)


@pytest.fixture(scope="session")
def shared_lab(tmp_path_factory, model_server):
    account = Account(tmp_path_factory.mktemp("lab"), model_server.environment())
    with Lab(account) as lab:
        yield lab.wait_until_serving()


@pytest.fixture
def lab(shared_lab, model):
    """One lab for many tests. Each finds it with an empty root and no kernels."""
    shared_lab.clear()
    logged = len(shared_lab.stderr)
    yield shared_lab
    print(shared_lab.stderr[logged:])


@pytest.fixture(params=ROUTES)
def route(request, model):
    """Runs the test twice: through `--ask`, and through `chat` under a server."""
    if request.param == "local":
        return LocalRoute(model, request.getfixturevalue("account"))
    return ServerRoute(model, request.getfixturevalue("lab"))


@pytest.fixture(params=ROUTES)
def route_with(request, model, account, launch):
    """Like `route`, for a test that needs environment variables of its own."""

    def start(**env):
        if request.param == "local":
            return LocalRoute(model, account, env)
        return ServerRoute(model, launch(env=env))

    return start


@pytest.fixture
def notebook(route):
    """A notebook in the route's root, not yet written."""
    return Notebook(route.root)


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=_BROWSER_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def page(browser):
    """A Chromium tab; `page.context.new_page()` opens another. Our uncaught errors fail a test."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(_BROWSER_PATIENCE_MS)
    stacks = []
    context.on("weberror", lambda event: stacks.append(event.error.stack or ""))
    yield context.new_page()
    context.close()
    assert [stack for stack in stacks if "extensions/langstage-jupyter/" in stack] == []
