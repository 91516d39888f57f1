"""Measure this checkout's release build beside the Python package of the same name.

Usage: python3 scripts/bench.py [--runs N]
"""

import os
import subprocess
import sys

import environment
from environment import PYTHON, ROOT

PEER = "langstage-jupyter==0.6.44"
PEER_VENV = ROOT / "target/peer"


def main() -> None:
    with environment.exit_on_failure():
        environment.activate("test")
        environment.install_product()
        environment.create(PEER_VENV)
        environment.pip("install", PEER, venv=PEER_VENV)
        peer = str(environment.scripts_of(PEER_VENV))
        subprocess.run(
            [str(PYTHON), "-m", "benches.compare", "--peer", peer, *sys.argv[1:]],
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
            check=True,
        )


if __name__ == "__main__":
    main()
