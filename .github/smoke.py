"""Install a wheel in a new environment, and try each of its parts.

Usage: python .github/smoke.py WHEEL
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

COMMANDS = ["langstage-jupyter", "langstage", "langshark"]
FRONT_ENDS = ["jupyter/labextensions/langstage-jupyter/package.json", "langstage/web/index.html"]


def try_installed(prefix: Path, workspace: Path, wheel: Path) -> None:
    scripts = prefix / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *args: str | Path) -> str:
        print("$", program, *args, flush=True)
        finished = subprocess.run(
            [scripts / program, *args], cwd=workspace, stdout=subprocess.PIPE, encoding="utf-8"
        )
        assert finished.returncode == 0, finished
        return finished.stdout

    run("python", "-m", "pip", "install", "--quiet", "--no-compile", wheel)
    version = wheel.name.split("-")[1]
    for command in COMMANDS:
        assert version in run(command, "--version")
    for file in FRONT_ENDS:
        assert (prefix / "share" / file).is_file(), f"the wheel lacks {file}"

    run("langstage-jupyter", "--demo", "--ask", "Try this.\n```python\n6 * 7\n```")
    cell = json.loads((workspace / "demo.ipynb").read_bytes())["cells"][-1]
    assert ["".join(output["data"]["text/plain"]) for output in cell["outputs"]] == ["42"], cell
    run("langstage", "notebook", "check", "demo.ipynb")
    assert "Try this." in run("langshark", "--json")
    run("langstage-jupyter", "--serve-check")


def main() -> None:
    [wheel] = [Path(argument).resolve() for argument in sys.argv[1:]]
    assert "-py3-none-" in wheel.name, f"{wheel.name} is not for every Python"
    # Windows does not delete a file that an ending process still has open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        prefix, workspace = Path(folder, "environment"), Path(folder, "workspace")
        venv.create(prefix, with_pip=True, symlinks=os.name != "nt")
        workspace.mkdir()
        try_installed(prefix, workspace, wheel)
    print(f"{wheel.name} works.")


if __name__ == "__main__":
    main()
