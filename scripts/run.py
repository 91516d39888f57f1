"""Run `langstage-jupyter` from this checkout, building it first if its sources have changed.

Usage: python3 scripts/run.py [launcher options]
"""

import os
import signal
import subprocess
import sys

import environment


def main() -> None:
    with environment.exit_on_failure():
        environment.activate("analysis")
        environment.install_product()
    command = [str(environment.scripts_of(environment.VENV) / "langstage-jupyter"), *sys.argv[1:]]
    if os.name == "nt":
        # There `execv` neither waits nor quotes. Ctrl-C reaches the command too, which handles it.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
