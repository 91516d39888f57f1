"""Which folder the agent works in. `test_launcher.py` has the folder that a launch serves."""

from support.notebooks import Notebook
from support.replies import call
from support.routes import ServerRoute


def test_ask_works_in_a_pinned_workspace_and_creates_it(account):
    (account.workspace / "langstage.toml").write_text('workspace.root = "new/folder"')

    finished = account.run("--demo", "--ask", "```python\nimport os; print(os.getcwd())\n```")

    pinned = account.workspace / "new/folder"
    assert finished.returncode == 0, finished.stderr
    assert Notebook(pinned, "demo.ipynb").texts(-1) == [f"{pinned}\n"]
    assert not (account.workspace / ".langstage").exists()


def test_plain_jupyter_lab_warns_once_of_a_workspace_that_it_does_not_serve(
    launch, account, model, tmp_path
):
    pinned = tmp_path / "pinned"
    (account.workspace / ".env").write_text(f"LANGSTAGE_WORKSPACE_ROOT={pinned}")
    lab = launch(plain=True)
    notebook = Notebook(lab.root)

    ServerRoute(model, lab).run(notebook.create(), call("write_file", path="a.txt", content="a"))

    [warning] = [line for line in lab.stderr.splitlines() if str(pinned) in line]
    assert str(account.workspace) in warning
    assert lab.root == account.workspace
    assert notebook.file.exists()
    assert (pinned / "a.txt").read_text() == "a"
