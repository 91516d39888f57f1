"""Set up what is missing, then run the Rust, TypeScript and Python tests."""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import environment
import front_end
from environment import PYTHON, ROOT

# The release profile shares compiled dependencies with the wheel. This crate's own tests gain more
# from a quick build and from assertions than from being optimised.
CARGO_OPTIONS = [
    *("--release", "--locked"),
    *("--config", "profile.release.package.langstage.opt-level=0"),
    *("--config", "profile.release.package.langstage.debug-assertions=true"),
    *("--config", "profile.release.package.langstage.overflow-checks=true"),
]


def check(*command: str) -> None:
    print(f"\n$ {' '.join(command)}", flush=True)
    program = shutil.which(command[0])
    if not program:
        sys.exit(f"`{command[0]}` is not on PATH. The README says what must be installed.")
    subprocess.run([program, *command[1:]], cwd=ROOT, check=True)


def set_up(*, lint: bool) -> None:
    environment.activate("test", *(["lint"] if lint else []))
    if node := front_end.node_requirements():
        environment.pip("install", *node)
    front_end.install(with_dev_tools=True)
    if not (os.environ.get("CHROMIUM") or shutil.which("chromium")):
        environment.run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")


def lint_sources() -> None:
    check("ruff", "format", "--check")
    check("ruff", "check")
    check("npm", "run", "lint")
    check("cargo", "fmt", "--check")


def test_rust(*, lint: bool) -> None:
    """With clippy as the compiler, one build serves both. Its warnings are errors in our crates."""
    wrapper = ["--config", 'build.rustc-workspace-wrapper="clippy-driver"'] if lint else []
    check("cargo", "test", *CARGO_OPTIONS, *wrapper)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lint", action="store_true", help="also run linters and type checkers")
    parser.add_argument(
        "--all", action="store_true", help="also test installs and public notebooks"
    )
    options = parser.parse_args()
    with environment.exit_on_failure():
        set_up(lint=options.lint)
        if options.lint:
            lint_sources()
        check("npm", "test")
        environment.install_product()
        # Each of these keeps about one core busy.
        with ThreadPoolExecutor() as beside:
            types = beside.submit(check, "mypy") if options.lint else None
            test_rust(lint=options.lint)
        if types:
            types.result()
        # Tests also wait, on timeouts and on the network, so one more worker than cores is best.
        workers = f"--numprocesses={min((os.cpu_count() or 1) + 1, 5)}"
        everything = ["--override-ini=norecursedirs=outside __pycache__"] if options.all else []
        check("pytest", workers, "--dist=worksteal", "--durations=10", *everything)


if __name__ == "__main__":
    main()
