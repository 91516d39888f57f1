"""The tools for workspace files."""

import pytest

from support.account import files_in
from support.model import call
from support.notebooks import Notebook
from support.routes import assert_succeeded, failed


@pytest.fixture
def project(route):
    (route.root / "data").mkdir()
    (route.root / "data/sales.csv").write_text("region,revenue\nnorth,120\nsouth,80\neast,5\n")
    (route.root / "data/notes.txt").write_text("The north grew.\n")
    (route.root / "model.py").write_bytes(b"rate = 1\r\nbase = 1\r\n")
    return route.root


def test_list_files_shows_a_folder_or_the_matches_of_a_pattern(route, project):
    top, folder, matches = route.run(
        call("list_files"), call("list_files", path="data"), call("list_files", pattern="**/*.csv")
    )

    assert all(name in top for name in ["data", "model.py"])
    assert ".langstage" not in top
    assert all(name in folder for name in ["sales.csv", "notes.txt"])
    assert "model.py" not in folder
    assert "sales.csv" in matches
    assert "notes.txt" not in matches


def test_read_file_pages_by_line(route, project):
    whole, page = route.run(
        call("read_file", path="data/sales.csv"),
        call("read_file", path="data/sales.csv", offset=2, limit=2),
    )

    lines = ["region,revenue", "north,120", "south,80", "east,5"]
    assert [line for line in lines if line in whole] == lines
    assert [line for line in lines if line in page] == lines[1:3]


def test_a_huge_or_binary_file_does_not_flood_the_model(route):
    (route.root / "huge.csv").write_text("1,2,3\n" * 500_000)
    (route.root / "data.bin").write_bytes(bytes(range(256)) * 100)

    huge, binary = route.run(call("read_file", path="huge.csv"), call("read_file", path="data.bin"))

    assert "1,2,3" in huge
    assert len(huge) < 200_000
    assert failed(binary)


def test_write_file_creates_folders(route):
    assert_succeeded(route.run(call("write_file", path="out/new/report.md", content="# Q3\n")))

    assert files_in(route.root) == {"out/new/report.md": b"# Q3\n"}


def test_edit_file_changes_only_the_text_that_it_names(route, project):
    (project / "model.py").chmod(0o755)

    route.run(
        call("edit_file", path="model.py", old_text="rate", new_text="gain"),
        call("edit_file", path="model.py", old_text="= 1", new_text="= 2", replace_all=True),
    )

    assert (project / "model.py").read_bytes() == b"gain = 2\r\nbase = 2\r\n"
    assert (project / "model.py").stat().st_mode & 0o777 == 0o755


def test_edit_file_refuses_text_that_is_absent_or_ambiguous(route, project):
    before = files_in(project)

    absent, ambiguous = route.run(
        call("edit_file", path="model.py", old_text="slope", new_text="x"),
        call("edit_file", path="model.py", old_text="= 1", new_text="= 2"),
    )

    assert failed(absent)
    assert failed(ambiguous)
    assert "replace_all" in ambiguous
    assert files_in(project) == before


def test_search_files_gives_file_line_and_text(route, project):
    everywhere, narrowed, broken = route.run(
        call("search_files", pattern="nor.h"),
        call("search_files", pattern="north", path="data", glob="*.txt"),
        call("search_files", pattern="(north"),
    )

    assert "data/sales.csv:2" in everywhere
    assert "The north grew." in everywhere
    assert "notes.txt" in narrowed
    assert "sales.csv" not in narrowed
    assert failed(broken)


def test_a_notebook_is_never_written_as_text(route):
    notebook = Notebook(route.root).write("x = 1")
    (route.root / "alias.txt").symlink_to(notebook.file)
    before = files_in(route.root)

    results = route.run(
        call("write_file", path="new.ipynb", content="{}"),
        call("write_file", path="NEW.IPYNB", content="{}"),
        call("write_file", path="alias.txt", content="{}"),
        call("edit_file", path=notebook.path, old_text="x = 1", new_text="x = 2"),
    )

    assert all(failed(result) and "notebook" in result for result in results), results
    assert files_in(route.root) == before
