import pytest

from support.account import Account
from support.graphs import SPEC, Thread
from support.lab import Lab


@pytest.fixture(scope="session")
def shared_graph_lab(tmp_path_factory, model_server):
    lab = Lab(Account(tmp_path_factory.mktemp("graphs"), model_server.environment()), "-a", SPEC)
    try:
        yield lab.wait_until_serving()
    finally:
        lab.stop()


@pytest.fixture
def lab(shared_graph_lab, model):
    """A lab that runs the `agent.py` of its root, once a test has loaded one."""
    shared_graph_lab.clear()
    logged = len(shared_graph_lab.stderr)
    yield shared_graph_lab
    print(shared_graph_lab.stderr[logged:])


@pytest.fixture
def thread(lab):
    return Thread(lab)
