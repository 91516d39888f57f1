"""Run `langstage-jupyter` from this checkout, building it first if its sources have changed.

Usage: python3 scripts/run.py [launcher options]
"""

import os
import sys

import environment


def main() -> None:
    with environment.exit_on_failure():
        environment.activate("analysis")
        environment.install_product()
    command = environment.scripts_of(environment.VENV) / "langstage-jupyter"
    os.execv(command, [str(command), *sys.argv[1:]])


if __name__ == "__main__":
    main()
