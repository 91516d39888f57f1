"""A deferred module works as it would have, and costs nothing until it is used."""

import subprocess
import sys

SCRIPT = """
from langstage_jupyter.deferring import defer
defer("slow", "double")
defer("broken")
import broken
from slow import double
from slow.part import PART
print("imported", PART)
print(double(2))
from slow import *
import slow
print(WHOLE, hasattr(slow, "other") or hasattr(broken, "other"))
"""


def test_its_code_runs_once_and_only_when_it_is_needed(tmp_path):
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/part.py").write_text("PART = 1")
    (tmp_path / "broken.py").write_text("import not_installed")
    source = "print('loading')\nfrom .part import PART as WHOLE\ndouble = lambda x: 2 * x"
    (tmp_path / "slow/__init__.py").write_text(source)

    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)

    assert printed.splitlines() == ["imported 1", "loading", "4", "1 False"]
