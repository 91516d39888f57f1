"""The product as users get it: built, installed outside the checkout, and put to work."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.account import Account
from support.notebooks import Notebook
from support.sidebar import Sidebar
from support.story import ANSWER, QUESTION, Story
from support.web import Web

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.timeout(1800)


def run_from_checkout(*args, cwd):
    command = [sys.executable, ROOT / "scripts/run.py", *args]
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished


@pytest.fixture(scope="module")
def wheel():
    run_from_checkout("--version", cwd=ROOT)
    [built] = ROOT.glob("dist/langstage_jupyter-*.whl")
    return built


def test_the_run_script_builds_once_and_works_in_the_callers_folder(wheel, tmp_path):
    built_at = wheel.stat().st_mtime_ns

    finished = run_from_checkout("--demo", "--ask", "```python\nimport pandas\n```", cwd=tmp_path)

    assert finished.stdout.startswith("(demo agent)")
    assert Notebook(tmp_path, "demo.ipynb").load().cells[-1].execution_count == 1
    assert Notebook(tmp_path, "demo.ipynb").texts(-1) == []
    assert wheel.stat().st_mtime_ns == built_at


def test_one_wheel_holds_every_part(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        [metadata] = [archive.read(name).decode() for name in names if name.endswith("/METADATA")]

    for part in [
        ".data/scripts/langstage-jupyter",
        ".data/data/etc/jupyter/jupyter_server_config.d/langstage_jupyter.json",
        ".data/data/share/jupyter/labextensions/langstage-jupyter/package.json",
        ".data/data/share/jupyter/labextensions/langstage-jupyter/static/remoteEntry.",
        ".data/data/share/langstage/web/index.html",
        "langstage_jupyter/extension.py",
        "langstage/app.py",
    ]:
        assert len([name for name in names if part in name and not name.endswith(".txt")]) == 1
    for command in ["langstage", "langshark"]:
        assert any(name.endswith(f".data/scripts/{command}") for name in names)
    assert not [name for name in names if "node_modules" in name or "__pycache__" in name]
    required = re.findall(r"^Requires-Dist: ([\w-]+)", metadata, re.MULTILINE)
    assert sorted(required) == [
        "ipykernel",
        "jupyter-server",
        "jupyterlab",
        "langgraph",
        "langgraph-checkpoint-sqlite",
    ]


def from_git_url_without_node(tmp_path):
    """Commits a copy of the working tree, so that uncommitted work is tested too."""
    repository = tmp_path / "repository"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in [
        ["init", "--quiet"],
        ["add", "."],
        [*author, "commit", "--quiet", "-m", "Copy"],
    ]:
        subprocess.run(["git", *command], cwd=repository, check=True)
    # Node often shares a folder with the compiler, so it is masked, not taken off PATH.
    masks = tmp_path / "masks"
    masks.mkdir()
    for name in ["node", "npm"]:
        (masks / name).symlink_to(shutil.which("false"))
    return f"git+{repository.as_uri()}", {
        "PATH": f"{masks}{os.pathsep}{os.environ['PATH']}",
        # The dependencies are compiled already; only this crate is built again, unoptimised.
        "CARGO_TARGET_DIR": os.environ.get("CARGO_TARGET_DIR", str(ROOT / "target")),
        "MATURIN_PEP517_ARGS": "--config profile.release.package.langstage.opt-level=0",
    }


def test_a_fresh_install_does_the_main_job(tmp_path, model, launch, page):
    """pip builds the wheel and installs it. Every other test runs on the checkout's own wheel."""
    requirement, variables = from_git_url_without_node(tmp_path)
    scripts = tmp_path / "venv/bin"
    venv.create(scripts.parent, with_pip=True, symlinks=True)
    install = [scripts / "pip", "install", "--quiet", "--no-compile", requirement]
    subprocess.run(install, cwd=tmp_path, env=os.environ | variables, check=True)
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
