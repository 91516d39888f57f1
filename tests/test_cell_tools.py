"""The tools that save a model steps: edit and run at once, ranges, ids, moves."""

import re
import shutil

import nbformat

from support.events import stored_events
from support.model import call
from support.notebooks import FIXTURES, Notebook
from support.routes import LocalRoute, ServerRoute, assert_succeeded, failed


def named(*ids):
    return [nbformat.v4.new_code_cell(f"{id_} = 1", id=id_) for id_ in ids]


def test_an_edit_can_run_its_cell_and_a_range_stops_at_an_error(route, notebook):
    notebook.write("n = 0", nbformat.v4.new_markdown_cell("# Count"), "", "n += 1; n")

    everything, raised, stopped, fixed, part = route.run(
        notebook.use("execute_cells"),
        notebook.insert_code("n + missing", cell_index=3, execute=True),
        notebook.use("execute_cells", first=1),
        notebook.modify(3, "40", old_text="missing", execute=True),
        notebook.use("execute_cells", first=-2, last=-1),
    )

    assert re.findall(r"Cell \[(\d)\]", everything) == ["0", "3"]
    assert "index 3" in raised
    assert "NameError" in raised
    assert failed(stopped)
    assert "1 after it did not" in stopped
    assert ":\n41\n" in fixed
    assert not failed(part)
    assert notebook.sources[3] == "n + 40"
    assert [notebook.texts(3), notebook.texts(4)] == [["41"], ["2"]]


def test_quick_cells_are_saved_while_a_slow_one_runs_and_before_an_error(route, notebook):
    watching = f"while 'late' + '19' not in open({notebook.path!r}).read(): pass"
    quick = [f"print('late' + '{number}')" for number in range(20)]
    notebook.write(*quick, watching, *quick, "1 / 0", "'never'")

    [result] = route.run(notebook.use("execute_cells"))

    assert "41 ran before it, and 1 after it did not" in result
    printed = [[f"late{number}\n"] for number in range(20)]
    assert [notebook.texts(index) for index in range(41)] == [*printed, [], *printed]
    assert [notebook.outputs(41)[0]["ename"], notebook.outputs(42)] == ["ZeroDivisionError", []]


def test_a_range_names_each_cell_whose_outputs_were_not_saved(account, model):
    notebook = Notebook(account.workspace)
    notebook.write(*"01234", f"open({notebook.path!r}, 'w').write('[]')", "'never'")

    [result] = LocalRoute(model, account).run(notebook.use("execute_cells"))

    assert failed(result)
    assert "never" not in result
    [named] = re.findall(r"(?:Its outputs|The outputs of (.*)) were not saved", result)
    assert "[1], [2], [3], [4], [5]".endswith(named)


def test_ids_name_cells_wherever_they_have_moved(route, notebook):
    notebook.write(*named("a", "b", "c"))

    state, *results, rewritten, deleted = route.run(
        notebook.state(),
        lambda: notebook.change(lambda cells: cells.insert(0, *named("users"))),
        lambda: notebook.change(lambda cells: cells[3].update(source="theirs")),
        notebook.use("read_cell", cell_id="b"),
        notebook.use("modify_cell", cell_id="b", new_code="b = 2"),
        notebook.use("insert_markdown_cell", cell_id="b", text="below b"),
        notebook.use("delete_cell", cell_id="a"),
        notebook.use("move_cell", cell_id="b", to_index=-1),
        notebook.use("modify_cell", cell_id="c", new_code="c = 2"),
        notebook.use("delete_cell", cell_id="a", cell_index=0),
    )

    assert "{id b, not run}" in state
    assert_succeeded(results)
    assert failed(rewritten)
    assert "theirs" in rewritten
    assert failed(deleted)
    assert notebook.sources == ["users = 1", "below b", "theirs", "b = 2"]


def test_a_move_and_its_reverse_leave_the_same_bytes(account, model):
    notebook = Notebook(account.workspace)
    shutil.copyfile(FIXTURES / "v4_4_no_ids.ipynb", notebook.file)
    before, sources, between = notebook.file.read_bytes(), notebook.sources, []

    results = LocalRoute(model, account).run(
        notebook.use("move_cell", cell_index=0, to_index=1),
        lambda: between.extend(notebook.sources),
        notebook.use("move_cell", cell_index=1, to_index=0),
    )

    assert_succeeded(results)
    assert between[:2] == [sources[1], sources[0]]
    assert notebook.file.read_bytes() == before


def test_text_to_replace_must_occur_once(account, model):
    notebook = Notebook(account.workspace).write("x + x")

    twice, never = LocalRoute(model, account).run(
        notebook.modify(0, "y", old_text="x"), notebook.modify(0, "y", old_text="z")
    )

    assert "2 times" in twice
    assert "0 times" in never
    assert notebook.sources == ["x + x"]


def test_a_small_models_loose_arguments_are_understood(account, model):
    notebook = Notebook(account.workspace).write("a", "b")
    todos = '[{"content": "Load", "status": "completed"}, {"content": "Plot", "status": "pending"}]'

    edit, plan, typo = LocalRoute(model, account).run(
        notebook.use(
            "modify_cell",
            cell_index="1",
            cell_id="cell1",
            new_code=5,
            execute="False",
            old_text=None,
        ),
        call("write_todos", todos=todos),
        notebook.use("modify_cell", cell_index=0, code="c"),
    )

    assert not failed(edit)
    assert notebook.sources == ["a", "5"]
    assert plan == "1 of 2 done."
    assert "new_code" in typo


def test_one_undo_takes_back_all_that_a_call_did(lab, model):
    notebook = Notebook(lab.root).write("1", "2", "3")
    before = notebook.load().cells
    ServerRoute(model, lab).run(
        notebook.use("execute_cells"),
        notebook.use("move_cell", cell_index=0, to_index=2),
        notebook.modify(0, "4", execute=True),
        notebook.insert_code("5", execute=True),
    )
    thread_id = lab.get("langstage-jupyter/threads").json()[0]["id"]
    results = [event for event in stored_events(lab.root, thread_id) if "step" in event]

    for result in reversed(results):
        undo = {"thread_id": thread_id, "change": result["step"]["change"]}
        assert lab.post("langstage-jupyter/undo", undo).ok

    assert [result["step"]["title"] for result in results] == [
        "Ran cells 1 to 3",
        "Moved cell 1 to place 3",
        "Edited and ran cell 1",
        "Added and ran cell 4",
    ]
    assert notebook.load().cells == before
