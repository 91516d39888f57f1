"""The sidebar with a user's own graph: approval cards, forgetting, and the light."""

import pytest
from playwright.sync_api import expect

from support.account import Account
from support.graphs import SPEC, write_agent
from support.lab import Lab
from support.model import call
from support.notebooks import Notebook
from support.routes import failed
from support.sidebar import Sidebar
from support.waiting import PATIENCE

ANALYST = """
from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend

graph = create_deep_agent(
    name="Analyst",
    model="anthropic:scripted",
    backend=FilesystemBackend(root_dir=os.environ["LANGSTAGE_WORKSPACE_ROOT"], virtual_mode=True),
    tools=NOTEBOOK_TOOLS,
    interrupt_on={
        "execute_cell": True,
        "modify_cell": True,
        "write_file": True,
        "delete_cell": {"allowed_decisions": ["approve", "reject"]},
    },
)
"""

FORGETFUL = """
from langgraph.checkpoint.memory import InMemorySaver

def ask(state):
    if state["messages"][-1].text.startswith("crash"):
        os._exit(3)
    return say(interrupt("Shall I <b>go on</b>?"))

graph = chain(ask, name="Forgetful", checkpointer=InMemorySaver())
"""


@pytest.fixture(scope="module")
def loaded_sidebar(tmp_path_factory, model_server, browser):
    """Loading JupyterLab and deepagents takes longer than a test, so the tests share both."""
    account = Account(tmp_path_factory.mktemp("approvals"), model_server.environment())
    choose_agent(account.workspace, ANALYST)
    lab = Lab(account, env={"LANGSTAGE_DEBUG": "1"})
    try:
        with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
            context.set_default_timeout(1000 * PATIENCE)
            yield Sidebar(context.new_page()).visit(lab.wait_until_serving()), lab.root
    finally:
        lab.stop()
        print(lab.stderr)


@pytest.fixture
def root(loaded_sidebar):
    return loaded_sidebar[1]


@pytest.fixture
def sidebar(loaded_sidebar, root, model):
    """A new thread with the analyst."""
    sidebar = loaded_sidebar[0]
    if ANALYST not in (root / "agent.py").read_text():
        swap_agent(sidebar, root, ANALYST)
    expect(title(sidebar)).to_have_text("Analyst", timeout=1000 * PATIENCE)
    sidebar.clear()
    return sidebar


def choose_agent(root, source, spec=SPEC):
    write_agent(root, source)
    (root / "langstage.toml").write_text(f'agent.spec = "{spec}"')


def swap_agent(sidebar, root, source="", spec=SPEC):
    choose_agent(root, source, spec)
    sidebar.button("Reload agent").click()


def title(sidebar):
    return sidebar.panel.get_by_role("heading", level=2)


def cards(sidebar):
    return sidebar.log.get_by_role("group", name="Waiting for you").get_by_role("region")


def verdicts(sidebar):
    return sidebar.log.locator(".ls-decided .ls-verdict-line")


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def open_notebook(page, notebook):
    opening = "async path => (await jupyterapp.commands.execute('docmanager:open', {path})).id"
    return page.locator(f"#{page.evaluate(opening, notebook.path)}")


def test_a_notebook_is_built_through_approvals_that_survive_a_page_reload(sidebar, root, model):
    notebook = Notebook(root, "sales.ipynb")
    (root / "sales.csv").write_text("19\n23\n")
    code = "with open('sales.csv') as rows:\n    print(sum(map(int, rows)))"
    model.script(
        call("read_file", file_path="/sales.csv"),
        [notebook.create(), notebook.insert_markdown("# Sales"), notebook.insert_code(code)],
        ["I will add them up.", notebook.execute(1)],
        [notebook.modify(1, code.replace("sum", "max")), notebook.execute(1)],
        "The largest sale is 23.",
    )
    sidebar.ask("Sum up the sales")
    assert "23" in model.requests[1].results[0]

    sidebar.page.reload()
    card = cards(sidebar.open())
    expect(card.get_by_role("heading")).to_have_text("Run cell 2 of sales.ipynb")
    expect(card).to_contain_text("print(sum(map(int, rows)))")
    expect(card).not_to_contain_text("Args:")
    expect(card.get_by_role("button")).to_have_text(["Approve", "Reject", "Edit", "Respond"])
    expect(sidebar.step("On hold: running cell 2")).to_have_attribute("data-state", "waiting")
    assert notebook.outputs(1) == []
    outputs = open_notebook(sidebar.page, notebook).locator(".jp-OutputArea-output")
    press(card, "Approve")

    expect(outputs).to_have_text(["42"])
    expect(card).to_have_count(2)
    expect(card.first.locator("ins mark")).to_have_text("max")
    sidebar.button("Approve all").click()

    expect(sidebar.replies.last).to_have_text("The largest sale is 23.")
    expect(outputs).to_have_text(["23"])
    expect(verdicts(sidebar)).to_have_text(
        [f"Approved {verb} cell 2 of sales.ipynb" for verb in ["Run", "Edit", "Run"]]
    )
    expect(sidebar.messages).to_have_count(1)
    expect(card).to_have_count(0)
    assert notebook.texts(1) == ["23\n"]


def test_each_action_takes_its_own_decision(sidebar, root, model):
    notebook = Notebook(root, "choices.ipynb").write("a = 1", "b = 1")
    model.script(
        [
            call("write_file", file_path="/notes.py", content='print("one")\nprint("two")'),
            notebook.execute(0),
            notebook.delete(1),
        ],
        "Understood.",
    )
    sidebar.ask("Tidy up")
    write, run, delete = (cards(sidebar).nth(index) for index in range(3))
    expect(write.locator("pre")).to_have_text('print("one")\nprint("two")')
    expect(delete.get_by_role("button")).to_have_text(["Approve", "Reject"])

    press(delete, "Approve")
    press(delete, "Reject")
    sidebar.page.keyboard.type("I need b")
    sidebar.page.keyboard.press("Enter")
    expect(delete.get_by_role("button", name="Reject", pressed=True)).to_be_focused()
    press(run, "Edit")
    run.get_by_label("cell_index").fill("first")
    press(run, "Approve as edited")
    expect(run.get_by_role("alert")).to_contain_text("cell_index must be JSON")
    expect(sidebar.button("Approve the rest")).to_be_disabled()
    press(run, "Cancel")
    press(write, "Edit")
    expect(write.get_by_label("content")).to_have_value('print("one")\nprint("two")')
    write.get_by_label("content").fill('print("one")\nprint("three")')
    press(write, "Approve as edited")
    expect(sidebar.log).to_contain_text("2 of 3 decided")
    press(run, "Respond")
    run.get_by_label("Your answer").fill("I ran it myself")

    # The engine refuses a request for another pause, as it would from a page that is behind.
    sidebar.page.route(
        "**/langstage-jupyter/decide*",
        lambda route: route.continue_(post_data=route.request.post_data_json | {"pause": 1}),
        times=1,
    )
    press(run, "Respond")
    expect(sidebar.log.get_by_role("alert")).to_contain_text("not waiting for these decisions")
    press(run, "Respond")

    expect(sidebar.replies).to_have_text(["Understood."])
    expect(verdicts(sidebar).locator("strong")).to_have_text(["Edited", "Answered", "Rejected"])
    told = "\n".join(model.requests[-1].results)
    assert "I ran it myself" in told
    assert "I need b" in told
    assert (root / "notes.py").read_text() == 'print("one")\nprint("three")'
    assert notebook.sources == ["a = 1", "b = 1"]
    assert notebook.load().cells[0].execution_count is None


def test_a_delete_takes_the_shown_cell_or_none_after_the_user_inserts_one(sidebar, root, model):
    notebook = Notebook(root, "moved.ipynb").write("keep = 1", "drop = 1")
    editors = open_notebook(sidebar.page, notebook).locator(".jp-Cell .cm-content")
    expect(editors).to_have_text(["keep = 1", "drop = 1"])
    model.script(notebook.delete(1), "Done.")
    sidebar.ask("Drop the last cell")
    expect(cards(sidebar).locator("del")).to_have_text("-drop = 1")

    editors.first.click()
    sidebar.page.evaluate("jupyterapp.commands.execute('notebook:insert-cell-above')")
    expect(editors).to_have_count(3)
    editors.first.fill("mine = 1")
    press(cards(sidebar), "Approve")

    expect(sidebar.replies).to_have_text(["Done."])
    [result] = model.requests[-1].results
    spared = ["drop = 1"] if failed(result) else []
    expect(editors).to_have_text(["mine = 1", "keep = 1", *spared])


def test_code_is_approved_as_it_will_run(sidebar, root, model):
    notebook = Notebook(root, "hidden.ipynb").write("a = '\u202e<img src=x>' # b\rc = 1")
    model.script([notebook.execute(0), call("write_file", file_path="/a", content="\u2066<b>")])
    sidebar.ask("Go ahead")

    run, write = cards(sidebar).all()
    expect(run).to_contain_text("a = '⟨U+202E⟩<img src=x>' # b⟨U+000D⟩c = 1")
    expect(write).to_contain_text("⟨U+2066⟩<b>")
    press(write, "Edit")
    expect(write.locator(".ls-note")).to_contain_text("⟨U+2066⟩")


def test_a_message_rejects_what_waits(sidebar, root, model):
    notebook = Notebook(root, "kept.ipynb").write("keep = 1")
    model.script(notebook.delete(0), "I left it.")
    sidebar.ask("Drop the cell")
    expect(sidebar.log).to_contain_text("A new message rejects this.")

    sidebar.ask("No, leave it")

    expect(sidebar.replies).to_have_text(["I left it."])
    expect(verdicts(sidebar)).to_have_text(["Rejected Delete cell 1 of kept.ipynb"])
    expect(cards(sidebar)).to_have_count(0)
    assert notebook.sources == ["keep = 1"]


def test_the_light_and_the_chat_follow_a_graph_that_breaks_and_forgets(sidebar, root):
    swap_agent(sidebar, root, "import no_such_package")
    expect(sidebar.light).to_have_attribute("data-state", "down")
    expect(sidebar.panel.get_by_role("alert")).to_contain_text("agent.py, line 2")
    sidebar.ask("Hello")
    expect(sidebar.failures).to_contain_text("no_such_package")
    expect(sidebar.failures.locator("pre")).to_have_count(0)
    sidebar.button("Traceback").click()
    expect(sidebar.failures.locator("pre")).to_contain_text("import no_such_package")

    swap_agent(sidebar, root, "graph = 3")
    expect(sidebar.light).to_have_attribute("data-state", "setup")
    swap_agent(sidebar, root, FORGETFUL)
    expect(sidebar.light).to_have_attribute("data-state", "ready")
    expect(title(sidebar)).to_have_text("Forgetful")

    sidebar.ask("crash")
    expect(sidebar.light).to_have_attribute("data-state", "down")
    sidebar.ask("Ask me")
    expect(sidebar.light).to_have_attribute("data-state", "ready")
    expect(cards(sidebar)).to_contain_text("Shall I <b>go on</b>?")

    sidebar.button("Reload agent").click()
    expect(sidebar.log).to_contain_text("The approval that was waiting no longer applies.")
    expect(verdicts(sidebar)).to_have_text(["Not decided Shall I <b>go on</b>?"])
    expect(cards(sidebar)).to_have_count(0)


def test_the_tool_demos_question_is_answered_from_the_keyboard(loaded_sidebar):
    sidebar, root = loaded_sidebar
    swap_agent(sidebar, root, spec="langstage_core.demo.tools:graph")
    expect(title(sidebar)).to_have_text("Tool Demo Agent")
    sidebar.clear()
    sidebar.ask("ask me")
    expect(cards(sidebar).get_by_role("button")).to_have_text(["Approve", "Respond"])
    expect(sidebar.panel.get_by_role("status").last).to_have_text(
        "Waiting for you: What is your name?"
    )

    sidebar.log.focus()
    for key in ["Tab", "Tab", "Enter", *"Kim", "Enter"]:
        sidebar.page.keyboard.press(key)

    expect(sidebar.replies).to_contain_text("Kim")
    expect(verdicts(sidebar)).to_have_text(["Answered What is your name?"])
    expect(sidebar.log.locator(".ls-turn")).to_be_focused()
