import pytest

from support.account import Account
from support.graphs import SPEC, Thread
from support.lab import Lab


@pytest.fixture(scope="session")
def shared_lab(tmp_path_factory, model_server):
    """Here `lab` runs the `agent.py` of its root, once a test has loaded one."""
    account = Account(tmp_path_factory.mktemp("graphs"), model_server.environment())
    with Lab(account, "-a", SPEC) as lab:
        yield lab.wait_until_serving()


@pytest.fixture
def thread(lab):
    return Thread(lab)
