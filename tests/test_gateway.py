"""Kernels on a real Jupyter Kernel Gateway."""

import functools
from types import SimpleNamespace

import pytest

from support.account import Account
from support.graphs import Thread
from support.kernels import wait_for_file
from support.lab import QUICK_IMPORTS, free_port
from support.notebooks import ENDLESS_CELL, Notebook
from support.relay import Relay
from support.routes import ServerRoute, assert_succeeded, failed
from support.services import serving
from support.waiting import wait_until


@pytest.fixture
def start_gateway(tmp_path):
    account, port = Account(tmp_path / "gateway", QUICK_IMPORTS), free_port()
    command = [account.python, "-m", "kernel_gateway", "--ip=127.0.0.1", f"--port={port}"]
    listing = "--JupyterWebsocketPersonality.list_kernels=True"
    start = functools.partial(serving, account, port, *command, listing)
    start.port, start.folder = port, account.workspace
    return start


@pytest.fixture
def gateway(start_gateway):
    """A relay to it. Its kernels work in `folder`."""
    with start_gateway(), Relay(SimpleNamespace(port=start_gateway.port, token="")) as relay:
        relay.folder = start_gateway.folder
        yield relay


def test_a_gateway_that_dies_is_named_and_its_successor_is_used(start_gateway, launch, model):
    with start_gateway() as first:
        lab = launch(f"--gateway-url=http://127.0.0.1:{start_gateway.port}")
        notebook = Notebook(lab.root).write(ENDLESS_CELL)
        model.script([notebook.execute(0), notebook.use("run_code", code="1")], "Done.")
        frames = lab.start_chat("Run.")
        wait_until((start_gateway.folder / "started").exists, "the cell to start")
        first.kill()
        list(frames)
    during, after = model.requests[-1].results

    with start_gateway():
        [back] = ServerRoute(model, lab).run(notebook.use("run_code", code="1"))
        lab.stop()

    assert "lost its connection to the kernel gateway" in during
    assert "cannot reach its kernel gateway" in after
    assert back.startswith("1")


def test_the_tools_work_on_a_gateways_kernels(gateway, launch, model):
    lab = launch(f"--gateway-url=http://127.0.0.1:{gateway.server_address[1]}")
    route, notebook, thread = ServerRoute(model, lab), Notebook(lab.root), Thread(lab)

    *results, variables, stale = route.run(
        notebook.create(),
        notebook.insert_code("import os, numpy as np; a = np.ones(2); os.getcwd()", execute=True),
        notebook.insert_code("import matplotlib.pyplot as plt; plt.plot(a);", execute=True),
        notebook.use("list_variables"),
        notebook.execute(0),
    )
    assert_succeeded(results)
    assert notebook.texts(0) == [repr(str(gateway.folder))]
    assert "Data: a: 2 float64" in results[1]
    assert len(model.requests[-1].images) == 1
    assert "ndarray" in variables
    assert stale.endswith("Stale: [1]")

    checked = lab.chat("Check.", command={"type": "check", "path": notebook.path})
    assert "analysis.ipynb reproduces" in str(checked)
    assert len(lab.get("api/kernels").json()) == 1

    model.script(notebook.insert_code(ENDLESS_CELL, execute=True))
    frames = thread.start("Run.")
    wait_until((gateway.folder / "started").exists, "the cell to start")
    thread.stop()
    assert list(frames)[-1]["status"] == "cancelled"
    assert notebook.texts(2) == ["started\n", "KeyboardInterrupt"]

    code = f"open('runs', 'a').write('x')\n{wait_for_file('go')}print('done')"
    model.script(notebook.insert_code(code, execute=True), "Done.")
    frames = thread.start("Run.")
    wait_until((gateway.folder / "runs").exists, "the cell to start")
    gateway.cut()
    (gateway.folder / "go").touch()
    gateway.is_up.set()
    list(frames)
    dropped = model.requests[-1].results[-1]
    assert "done" in dropped or "connection" in dropped, dropped
    assert (gateway.folder / "runs").read_text() == "x"

    model.script(
        notebook.use("restart_kernel"), notebook.use("run_code", code="'a' in dir()"), "Done."
    )
    thread.chat()
    thread.resume({"type": "approve"})
    assert model.requests[-1].results[-1].startswith("False")

    died, after = route.run(
        notebook.use("run_code", code="import os; os._exit(1)"), notebook.use("run_code", code="1")
    )
    assert failed(died)
    assert after.startswith("1")
