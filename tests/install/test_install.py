"""The product as users get it: built, installed outside the checkout, and put to work."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.fresh_install import install_and_work
from support.notebooks import Notebook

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


def test_a_fresh_install_does_the_main_job(wheel, tmp_path, model, launch, page):
    install_and_work(wheel, tmp_path, model, launch, page)
