"""Measure this checkout's release build, beside its peers."""

import argparse
import os
import subprocess

import environment
from environment import PYTHON, ROOT

BENCHMARKS = [
    "compare",
    "cost",
    "on_screen",
    "scale",
    "typing_latency",
    "stale",
    "notebook_run",
    "over_mcp",
    "web_stage",
    "task_board",
    "inspector",
]
PYTHON_PACKAGE = ("peer", ["langstage-jupyter==0.6.44", "matplotlib", "pandas"])
WEB_PACKAGE = ("web-peer", ["langstage==0.13.60"])
# The name of each peer's environment, and what is installed in it.
PEERS = {
    "compare": PYTHON_PACKAGE,
    "cost": PYTHON_PACKAGE,
    "notebook_run": ("runners", ["pynb-cli", "nbclient", "papermill", "ipykernel"]),
    "web_stage": WEB_PACKAGE,
    "task_board": WEB_PACKAGE,
    "inspector": ("shark-peer", ["langshark==0.1.2"]),
    "over_mcp": (
        "mcp-peer",
        ["jupyter-mcp-server==2.2.*", "httpx", "jupyter-collaboration", "jupyterlab"],
    ),
}


def install_peer(name: str, requirements: list[str]) -> list[str]:
    venv = ROOT / "target" / name
    environment.create(venv)
    environment.pip("install", *requirements, venv=venv)
    return ["--peer", str(environment.scripts_of(venv))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, help="run one, and pass it other options")
    chosen, options = parser.parse_known_args()
    with environment.exit_on_failure():
        environment.activate("test")
        environment.install_product()
        for name in [chosen.only] if chosen.only else BENCHMARKS:
            peer = install_peer(*PEERS[name]) if name in PEERS else []
            subprocess.run(
                [str(PYTHON), "-m", f"benches.{name}", *peer, *options],
                cwd=ROOT,
                env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
                check=True,
            )


if __name__ == "__main__":
    main()
