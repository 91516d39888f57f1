"""Finds the engine's binaries, and ends their processes."""

import contextlib
import shutil
import subprocess
import sysconfig


def find_command(name: str = "langstage-jupyter") -> str:
    """Look where pip puts commands, not on PATH, which may hold another installation."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    for folder in folders:
        if command := shutil.which(name, path=folder):
            return command
    raise FileNotFoundError(f"no {name} command in {' or '.join(folders)}")


def end(process: "subprocess.Popen[bytes]", timeout: float = 5.0) -> int:
    """The end of its stdin tells an engine to exit."""
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        return process.wait()
