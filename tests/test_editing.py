"""The tools that read and change notebooks, on both routes."""

import nbformat
import pytest

from support.notebooks import Notebook
from support.routes import assert_succeeded, failed

new_code_cell = nbformat.v4.new_code_cell


def executed(source, count):
    output = nbformat.v4.new_output("stream", text="old output\n")
    return new_code_cell(source, execution_count=count, outputs=[output])


@pytest.mark.parametrize("path", ["new.ipynb", "a b/50% #1?/数据.ipynb"])
def test_a_new_notebook_is_empty_valid_and_names_its_kernelspec(route, path):
    notebook = Notebook(route.root, path)

    assert_succeeded(route.run(notebook.create(), notebook.state()))

    saved = notebook.load()
    assert (saved.nbformat, saved.cells) == (4, [])
    assert saved.metadata.kernelspec.name == "python3"
    assert saved.metadata.kernelspec.language == "python"


def test_create_works_in_old_and_new_folders(route):
    (route.root / "old").mkdir(exist_ok=True)
    made = [Notebook(route.root, path) for path in ["old/a.ipynb", "old/new/b.ipynb"]]

    assert_succeeded(route.run(*(notebook.create() for notebook in made)))

    assert [notebook.sources for notebook in made] == [[], []]


def test_create_keeps_an_existing_notebook(route, notebook):
    before = notebook.write("precious").file.read_bytes()

    [notice] = route.run(notebook.create())

    assert not failed(notice)
    assert "exists" in notice
    assert notebook.file.read_bytes() == before


def test_create_overwrites_when_told_to(route, notebook):
    notebook.write("old")

    assert_succeeded(route.run(notebook.create(overwrite=True)))

    assert notebook.sources == []


def test_create_keeps_bytes_that_undo_could_not_restore(route, notebook):
    before = notebook.write("# café").file.read_text().encode("cp1252")
    notebook.file.write_bytes(before)

    [refusal] = route.run(notebook.create(overwrite=True))

    assert failed(refusal)
    assert "utf-8" in refusal.lower()
    assert notebook.file.read_bytes() == before


def test_the_state_lists_each_cell_by_its_first_line(route, notebook):
    notebook.write(nbformat.v4.new_markdown_cell("# Title\nhidden"), executed("a = 1", 7), "b" * 99)

    [state] = route.run(notebook.state())

    for expected in ["[0] (markdown)", "# Title", "[1] (code)", "a = 1", "7", "[2] (code)"]:
        assert expected in state
    assert "b" * 40 in state
    assert "b" * 61 not in state
    assert "hidden" not in state


def test_read_cell_gives_a_header_then_the_source(route, notebook):
    notebook.write("first", "x = 1\ny = 2")

    for result in route.run(notebook.read(1), notebook.read(-1)):
        header, source = result.split("\n", 1)
        assert all(word in header for word in ["1", "code", notebook.path])
        assert source.startswith("x = 1\ny = 2")


def test_the_edits_of_one_reply_all_land_in_order(route, notebook):
    results = route.run(
        notebook.create(),
        *[notebook.insert_code(f"n = {number}") for number in range(8)],
        notebook.insert_markdown("# Top", cell_index=0),
        notebook.delete(2),
        notebook.modify(2, "n = 'two'"),
        notebook.delete(-1),
        notebook.insert_code("last", cell_index=7),
        notebook.modify(0, "# Title"),
    )

    assert_succeeded(results)
    middle = ["n = 0", "n = 'two'", "n = 3", "n = 4", "n = 5", "n = 6"]
    assert notebook.sources == ["# Title", *middle, "last"]
    cells = notebook.load().cells
    assert [cell.cell_type for cell in cells] == ["markdown"] + ["code"] * 7
    assert len({cell["id"] for cell in notebook.raw()["cells"]}) == 8


def test_modify_clears_only_that_cells_outputs(route, notebook):
    before = notebook.write(executed("a", 1), executed("b", 2)).load().cells

    route.run(notebook.modify(-1, "c"))

    cleared = {"source": "c", "outputs": [], "execution_count": None}
    assert notebook.load().cells == [before[0], {**before[1], **cleared}]


def test_spellings_of_a_path_name_one_notebook(route):
    notebook = Notebook(route.root, "dir/a.ipynb").write()
    paths = ["dir/a.ipynb", "./dir/a.ipynb", "/dir/a.ipynb", str(notebook.file)]

    results = route.run(*[Notebook(route.root, path).insert_code(path) for path in paths])

    assert_succeeded(results)
    assert notebook.sources == paths


@pytest.mark.parametrize(
    "act",
    [
        pytest.param(lambda notebook: notebook.delete(1), id="delete"),
        pytest.param(lambda notebook: notebook.modify(1, "new"), id="modify"),
        pytest.param(lambda notebook: notebook.execute(1), id="execute"),
    ],
)
def test_an_index_that_has_moved_since_it_was_read_changes_nothing(route, notebook, act):
    notebook.write("keep = 1", "scratch = 2")
    saved = []

    def user_inserts_above():
        notebook.change(lambda cells: cells.insert(0, new_code_cell("users = 0")))
        saved.append(notebook.file.read_bytes())

    _, refusal = route.run(notebook.state(), user_inserts_above, act(notebook))

    assert failed(refusal)
    assert "keep = 1" in refusal
    assert [notebook.file.read_bytes()] == saved


def test_a_cell_that_the_user_rewrote_is_shown_before_it_can_be_changed(route, notebook):
    notebook.write("rate = 1")

    def user_rewrites():
        notebook.change(lambda cells: cells[0].update(source="rate = 2  # checked"))

    def users_text_stands():
        assert notebook.sources == ["rate = 2  # checked"]

    _, refusal, retry = route.run(
        *(notebook.read(0), user_rewrites),
        *(notebook.modify(0, "rate = 3"), users_text_stands),
        notebook.modify(0, "rate = 3  # checked"),
    )

    assert failed(refusal)
    assert "rate = 2  # checked" in refusal
    assert not failed(retry)
    assert notebook.sources == ["rate = 3  # checked"]


def test_the_users_change_to_another_cell_is_kept(route, notebook):
    notebook.write("a", "b")

    def user_rewrites():
        notebook.change(lambda cells: cells[1].update(source="users"))

    assert_succeeded(route.run(notebook.state(), user_rewrites, notebook.modify(0, "agents")))

    assert notebook.sources == ["agents", "users"]
