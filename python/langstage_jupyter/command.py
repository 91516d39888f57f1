"""Finds the engine's binary."""

import shutil
import sysconfig

COMMAND = "langstage-jupyter"


def find_command() -> str:
    """Look where pip puts commands, not on PATH, which may hold another installation."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    for folder in folders:
        if command := shutil.which(COMMAND, path=folder):
            return command
    raise FileNotFoundError(f"no {COMMAND} command in {' or '.join(folders)}")
