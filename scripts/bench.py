"""Measure this checkout's release build, beside its peers."""

import argparse
import os
import subprocess

import environment
from environment import PYTHON, ROOT

# What is installed in each peer's environment.
PEERS = {
    "peer": ["langstage-jupyter==0.6.44", "matplotlib", "pandas"],
    "web-peer": ["langstage==0.13.60"],
    "runners": ["pynb-cli", "nbclient", "papermill", "ipykernel"],
    "mcp-peer": ["jupyter-mcp-server==2.2.*", "httpx", "jupyter-collaboration", "jupyterlab"],
}
BENCHMARKS = {
    "compare": ["peer"],
    "cells": ["peer", "runners"],
    "wide": [],
    "cost": ["peer"],
    "on_screen": [],
    "scale": [],
    "typing_latency": [],
    "stale": [],
    "notebook_run": ["runners"],
    "over_mcp": ["mcp-peer"],
    "web_stage": ["web-peer"],
    "task_board": ["web-peer"],
    "inspector": [],
}


def install_peer(name: str) -> str:
    venv = ROOT / "target" / name
    environment.create(venv)
    environment.pip("install", *PEERS[name], venv=venv)
    return str(environment.scripts_of(venv))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, help="run one, and pass it other options")
    chosen, options = parser.parse_known_args()
    with environment.exit_on_failure():
        environment.activate("test")
        environment.install_product()
        for name in [chosen.only] if chosen.only else BENCHMARKS:
            peers = ["--peer", *map(install_peer, BENCHMARKS[name])] if BENCHMARKS[name] else []
            print(f"\n== {name}", flush=True)
            subprocess.run(
                [str(PYTHON), "-m", f"benches.{name}", *peers, *options],
                cwd=ROOT,
                env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
                check=True,
            )


if __name__ == "__main__":
    main()
