"""pip builds the product from a git URL, on a machine with no Node."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.fresh_install import install_and_work

ROOT = Path(__file__).parents[2]


def from_git_url_without_node(tmp_path):
    """Commits a copy of the working tree, so that uncommitted work is tested too."""
    repository = tmp_path / "repository"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in [
        ["init", "--quiet"],
        ["add", "."],
        [*author, "commit", "--quiet", "-m", "Copy"],
    ]:
        subprocess.run(["git", *command], cwd=repository, check=True)
    # Node often shares a folder with the compiler, so it is masked, not taken off PATH.
    masks = tmp_path / "masks"
    masks.mkdir()
    for name in ["node", "npm"]:
        (masks / name).symlink_to(shutil.which("false"))
    return f"git+{repository.as_uri()}", {
        "PATH": f"{masks}{os.pathsep}{os.environ['PATH']}",
        # The dependencies are compiled already; only this crate is built again, unoptimised.
        "CARGO_TARGET_DIR": os.environ.get("CARGO_TARGET_DIR", str(ROOT / "target")),
        "MATURIN_PEP517_ARGS": "--config profile.release.package.langstage.opt-level=0",
    }


@pytest.mark.timeout(1800)
def test_an_install_from_a_git_url_does_the_main_job(tmp_path, model, launch, page):
    requirement, variables = from_git_url_without_node(tmp_path)
    install_and_work(requirement, tmp_path, model, launch, page, variables)
