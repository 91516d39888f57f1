"""The examples of the guide, as they stand in it."""

import re
import subprocess
from pathlib import Path

import pytest

from support.notebooks import Notebook

GUIDE = (Path(__file__).parents[2] / "docs/your-own-agent.md").read_text()
EXAMPLES = dict(re.findall(r"```python\n# (\w+\.py).*\n([^`]*)```", GUIDE))


@pytest.fixture(autouse=True)
def _examples(account):
    assert list(EXAMPLES) == ["echo.py", "analyst.py", "script.py", "asker.py"]
    for name, source in EXAMPLES.items():
        (account.workspace / name).write_text(source)


def test_the_echo_agent_verifies(account):
    assert account.run("-a", "echo.py:graph", "--verify").stdout.startswith("[ ok ] Echo")


def test_the_analyst_builds_a_notebook_and_asks_before_it_deletes(account, model):
    notebook = Notebook(account.workspace)
    model.script(
        [notebook.create(), notebook.insert_code("6 * 7"), notebook.execute()], notebook.delete(0)
    )
    finished = account.run("-a", "analyst.py:graph", "--ask", "Go ahead.")
    assert finished.returncode == 2, finished.stderr
    assert notebook.texts(0) == ["42"]


def test_the_script_prints_its_cells_output(account):
    options = {"cwd": account.workspace, "env": account.environment(), "text": True}
    assert subprocess.check_output([account.python, "script.py"], **options).endswith("\n45\n")


def test_the_asker_pauses(account):
    finished = account.run("-a", "asker.py:graph", "--ask", "Hello")
    assert finished.returncode == 2
    assert "Which year?" in finished.stderr
