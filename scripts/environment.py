"""Keeps the checkout's `.venv` in step with its sources. Prints to stderr only."""

from __future__ import annotations

import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"

_WHEELS = "dist/langstage_jupyter-*.whl"
_WHEEL_SOURCES = [
    *("Cargo.toml", "Cargo.lock", "src", "pyproject.toml", "python", "jupyter-config/data/etc"),
    *("package.json", "package-lock.json", "tsconfig.base.json", "chat", "labextension", "web"),
    *("scripts/build_backend.py", "scripts/front_end.py"),
]
_GENERATED_FOLDERS = {"node_modules", "lib", "__pycache__"}


def scripts_of(venv: Path) -> Path:
    return venv / ("Scripts" if os.name == "nt" else "bin")


PYTHON = scripts_of(VENV) / "python"


@contextmanager
def exit_on_failure() -> Iterator[None]:
    """A command that fails has already said why, so a traceback would only bury it."""
    try:
        yield
    except subprocess.CalledProcessError as error:
        sys.exit(f"Failed: {shlex.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def pip(*args: str | Path, venv: Path = VENV) -> None:
    run(scripts_of(venv) / "python", "-m", "pip", "--quiet", "--disable-pip-version-check", *args)


def create(venv: Path) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("langstage-jupyter needs Python 3.11 or later. Run this script with one.")
    if not (scripts_of(venv) / ("pip.exe" if os.name == "nt" else "pip")).exists():
        run(sys.executable, "-m", "venv", venv)


def activate(*groups: str) -> None:
    """Put `.venv` first on PATH, with these dependency groups of `pyproject.toml` in it."""
    create(VENV)
    os.environ["VIRTUAL_ENV"] = str(VENV)
    os.environ["PATH"] = f"{scripts_of(VENV)}{os.pathsep}{os.environ['PATH']}"
    fingerprint = _fingerprint(["pyproject.toml"])
    for group in groups:
        if not _is_current(group, fingerprint):
            print(f"Installing the {group} packages into {VENV}", file=sys.stderr)
            pip("install", "pip>=25.1")
            # Most of their modules are never imported.
            pip("install", "--no-compile", "--group", group)
            _stamp(group).write_text(fingerprint)


def install_product() -> None:
    """Build the wheel into `dist/` and install it, unless that was done for these sources."""
    fingerprint = _fingerprint(_WHEEL_SOURCES)
    if _is_current("product", fingerprint) and any(ROOT.glob(_WHEELS)):
        return
    print("Building langstage-jupyter. The first build takes some minutes.", file=sys.stderr)
    for old in ROOT.glob(_WHEELS):
        old.unlink()
    pip("wheel", "--no-deps", "--wheel-dir", "dist", ".")
    [wheel] = ROOT.glob(_WHEELS)
    # pip keeps an installed package of the same version, unless it is forced.
    pip("install", "--force-reinstall", "--no-deps", wheel)
    pip("install", wheel)
    _stamp("product").write_text(fingerprint)


def _stamp(name: str) -> Path:
    return VENV / f"{name}.stamp"


def _is_current(name: str, fingerprint: str) -> bool:
    return _stamp(name).exists() and _stamp(name).read_text() == fingerprint


def _fingerprint(sources: list[str]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        for file in _files(ROOT / source):
            digest.update(bytes(file) + b"\0" + file.read_bytes())
    return digest.hexdigest()


def _files(path: Path) -> Iterator[Path]:
    if path.is_file() and path.suffix != ".tsbuildinfo":
        yield path
    elif path.is_dir() and path.name not in _GENERATED_FOLDERS:
        for child in sorted(path.iterdir()):
            yield from _files(child)
