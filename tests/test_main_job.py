"""Ask for an analysis, get an executed notebook."""

import pytest

from support.lab import reply_in
from support.model import PROVIDERS
from support.notebooks import Notebook
from support.story import ANSWER, QUESTION, Story


@pytest.mark.parametrize("provider", PROVIDERS)
def test_ask_analyses_a_csv_with_no_browser_and_no_server(account, model, provider):
    story = Story(model, account.workspace)

    finished = account.run("--ask", QUESTION, env=model.environment(provider))

    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.strip().split("\n\n") == [
        "I will look at the data first.",
        "The column's name is in lower case.",
        ANSWER,
    ]
    assert "[ ok ]" in finished.stderr
    story.assert_notebook_is_executed()


def test_ask_uses_a_configured_server_and_its_kernel(account, model, lab):
    story = Story(model, lab.root)

    finished = account.run(
        "--ask", QUESTION, env=lab.settings | {"LANGSTAGE_WORKSPACE_ROOT": lab.root}
    )

    assert finished.returncode == 0, finished.stderr
    story.assert_notebook_is_executed()
    assert [session["path"] for session in lab.sessions()] == ["sales.ipynb"]


def test_chat_analyses_a_csv(lab, model):
    story = Story(model, lab.root)

    assert reply_in(lab.chat(QUESTION)).endswith(ANSWER)
    story.assert_notebook_is_executed()


def test_the_demo_echoes_with_no_key(account):
    finished = account.run("--demo", "--ask", "hello there", env={"ANTHROPIC_API_KEY": None})

    assert finished.returncode == 0
    assert finished.stdout.strip() == "(demo agent) You said: hello there"


def test_the_demo_runs_a_fenced_block_in_a_real_notebook(account):
    message = "Try this:\n```python\nprint(6 * 7)\n```"

    finished = account.run("--demo", "--ask", message, env={"ANTHROPIC_API_KEY": None})

    assert finished.returncode == 0, finished.stderr
    assert Notebook(account.workspace, "demo.ipynb").texts(-1) == ["42\n"]


def test_the_demo_adds_a_fenced_block_to_the_focused_notebook(launch):
    lab = launch("--demo", env={"ANTHROPIC_API_KEY": None})
    mine = Notebook(lab.root, "mine.ipynb").write("x = 1")

    lab.chat("```python\nprint(6 * 7)\n```", focused_widget="mine.ipynb")

    assert lab.health()["agent_name"] == "Demo Agent"
    assert mine.sources == ["x = 1", "print(6 * 7)"]
    assert mine.texts(1) == ["42\n"]
    assert not (lab.root / "demo.ipynb").exists()
