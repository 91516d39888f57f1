"""The agent's edits beside the user's: cursor, focus, scroll, new notebooks and undo."""

from nbformat.v4 import new_code_cell, new_output
from playwright.sync_api import expect

from support.kernels import wait_for_file
from support.model import Hold, call
from support.notebooks import Notebook
from support.routes import failed
from support.waiting import wait_until

MANY_CELLS = [f"x{index} = {index}" for index in range(60)]
TALL = "\n".join(f"line_{index} = {index}" for index in range(12))


def test_an_edit_of_the_users_cell_keeps_cursor_and_selection(notebook, screen, agent):
    screen.visit(notebook.write("a = 1\nmiddle\nb = '😀'", "other")).type(0, "")
    for key in ["ArrowUp", "End", "Shift+ArrowLeft", "Shift+ArrowLeft"]:
        screen.page.keyboard.press(key)

    agent.do(
        notebook.modify(0, "first = 2\nnew\nmiddle\nb = '😁'"),
        notebook.insert_markdown("above", cell_index=0),
        notebook.delete(2),
    )
    screen.page.keyboard.type("ay")

    assert screen.sources == ["above", "first = 2\nnew\nmidday\nb = '😁'"]


def test_a_move_keeps_outputs_trust_cursor_view_and_a_run(lab, model, notebook, screen, agent):
    html = new_output("display_data", {"text/html": "<b>stored</b>"})
    slow = f"print('so', flush=True)\n{wait_for_file('go')}print('far')"
    sources = ["stored", TALL, "typed", slow, *MANY_CELLS[:20]]
    screen.visit(notebook.write(new_code_cell("stored", outputs=[html]), *sources[1:]))
    screen.type(2, "")
    screen.page.keyboard.press("ArrowLeft")
    editor = screen.panel.locator(".cm-content", has_text="typed")
    top = editor.bounding_box()["y"]

    def move(index, to):
        return call("move_cell", notebook_path=notebook.path, cell_index=index, to_index=to)

    model.script(notebook.execute(3))
    running = lab.start_chat("Run it.")
    expect(screen.outputs).to_have_text(["stored", "so"])
    agent.do(move(2, 3), move(0, 2))
    screen.settle()
    assert abs(editor.bounding_box()["y"] - top) <= 2
    screen.page.keyboard.type("!")

    assert screen.sources[:4] == [TALL, slow, "stored", "type!d"]
    assert screen.trust[1:3] == [True, False]
    expect(screen.prompts.nth(1)).to_have_text("[*]:")
    model.script("Done.")
    (lab.root / "go").touch()
    assert list(running)[-1]["outcome"] == "complete"
    expect(screen.outputs).to_have_text(["so far", "stored"])
    assert notebook.texts(1) == ["so\nfar\n"]
    agent.undo_first_turn()
    screen.expect_sources([source.replace("typed", "type!d") for source in sources])


def test_keys_go_nowhere_once_their_cell_is_deleted(notebook, screen, agent):
    screen.visit(notebook.write("a", "b", "c")).type(1, "")

    agent.do(notebook.delete(1))
    screen.settle()
    screen.page.keyboard.type("dd x\nmore")

    assert screen.sources == ["a", "c"]


def test_the_view_keeps_still_while_the_user_types(notebook, screen, agent):
    screen.visit(notebook.write(*MANY_CELLS))
    screen.page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(30, 'center')")
    editor = screen.panel.locator(".cm-content", has_text="x30 = 30")
    editor.click()
    screen.settle()
    top = editor.bounding_box()["y"]

    agent.do(
        notebook.insert_code(TALL, cell_index=29),
        notebook.insert_code("print('line\\n' * 9)", cell_index=29),
        notebook.execute(29),
        notebook.insert_code(TALL, cell_index=0),
        notebook.delete(5),
        notebook.insert_code("last"),
    )
    screen.settle()

    assert abs(editor.bounding_box()["y"] - top) <= 2
    screen.page.keyboard.type("0")
    assert screen.sources[32] == "x30 = 300"


def test_the_view_follows_the_agent_until_the_user_scrolls(lab, model, notebook, screen, sidebar):
    screen.visit(notebook.write(*MANY_CELLS))
    code = f"print('line\\n' * 80)\ndisplay('so far')\n{wait_for_file('go')}display('the end')"
    model.script([notebook.insert_code(code), notebook.execute()], "Done.")
    sidebar.send("Go ahead.")
    expect(screen.outputs.filter(has_text="so far")).to_be_in_viewport()
    expect(sidebar.input).to_be_focused()

    screen.panel.hover()
    screen.page.mouse.wheel(0, -100_000)
    expect(screen.editor(0)).to_be_in_viewport()
    (lab.root / "go").touch()
    sidebar.wait_idle()
    screen.settle()
    expect(screen.editor(0)).to_be_in_viewport()

    model.script([notebook.modify(40, "changed")], "Done.")
    sidebar.ask("Once more.")
    expect(screen.panel.locator(".cm-content", has_text="changed")).to_be_in_viewport(ratio=1)


def test_a_new_notebook_opens_on_the_agents_kernel_and_leaves_the_focus(
    lab, model, notebook, screen, sidebar
):
    hold = Hold()
    cells = [notebook.insert_markdown("# Title"), notebook.insert_code("x = 6 * 7")]
    model.script([notebook.create()], [hold, *cells, notebook.execute()], "Done.")
    sidebar.send("Go ahead.")
    screen.page.keyboard.type("still ")
    screen.wait_until_open(notebook)
    screen.page.keyboard.type("typing ")
    hold.release()
    sidebar.wait_idle()
    screen.page.keyboard.type("here")

    expect(sidebar.input).to_have_value("still typing here")
    expect(screen.panel.locator("h1")).to_contain_text("Title")
    assert screen.sources == notebook.sources == ["# Title", "x = 6 * 7"]
    screen.editor(1).fill("x")
    screen.run(1)
    expect(screen.outputs).to_have_text(["42"])
    assert len(lab.get("api/kernels").json()) == 1
    screen.expect_no_dialog()


def test_a_new_notebook_opens_behind_the_one_that_the_user_types_in(lab, notebook, screen, agent):
    screen.visit(notebook.write("a")).type(0, "1")
    new = Notebook(lab.root, "new.ipynb")

    agent.do(new.create(), new.insert_code("b"))
    screen.until("link.open.length === 2")
    screen.settle()
    screen.page.keyboard.type("2")

    assert screen.sources == ["a12"]
    screen.open(new)
    screen.expect_sources(["b"])


def test_the_blank_cell_of_an_empty_notebook_counts_once_it_is_used(notebook, screen, agent):
    screen.visit(notebook.write())
    assert failed(agent.attempt(notebook.read(0))[0])

    agent.do(notebook.insert_code("a"), notebook.delete(0))
    screen.expect_sources([""])
    agent.do(notebook.insert_code(""), notebook.modify(0, "b"))
    assert screen.sources == notebook.sources == ["b"]

    agent.do(notebook.delete(0))
    screen.expect_sources([""])
    screen.type(0, "mine")
    agent.do(notebook.state(), notebook.insert_code("c"))
    assert screen.sources == notebook.sources == ["mine", "c"]


def test_undo_restores_cells_and_outputs_and_keeps_later_edits(notebook, screen, agent):
    ran = new_code_cell("a", execution_count=5, outputs=[new_output("stream", text="old\nold\n")])
    screen.visit(notebook.write(ran, "b", "c", "d"))
    agent.do(
        notebook.modify(0, "print('new')"),
        notebook.execute(0),
        notebook.modify(1, "B"),
        notebook.delete(2),
        notebook.insert_code("e"),
    )
    screen.type(1, "1")
    screen.type(2, "2")

    agent.undo_first_turn()

    screen.expect_sources(["a", "B1", "c", "d2"])
    expect(screen.outputs).to_have_text(["old old"])
    expect(screen.prompts.first).to_have_text("[5]:")
    assert (notebook.sources, notebook.texts(0)) == (screen.sources, ["old\nold\n"])
    screen.expect_no_dialog()


def test_undo_of_a_creation_closes_the_tab_and_ends_its_session(lab, notebook, screen, agent):
    screen.visit()
    agent.do(notebook.create(), notebook.insert_code("1 + 1"), notebook.execute())
    screen.wait_until_open(notebook)

    agent.undo_first_turn()

    expect(screen.panel).to_have_count(0)
    wait_until(lambda: lab.sessions() == [], "the session to end")
    assert not notebook.file.exists()
    screen.expect_no_dialog()
