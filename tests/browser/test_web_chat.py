"""The web page's chat: steps, inline content, the plan, threads, commands and reconnection."""

import re

from playwright.sync_api import expect

from support.many_threads import add_threads
from support.model import Hold, call
from support.notebooks import Notebook
from support.web_page import FIGURE, WebPage, frame_in, picture, write_files


def test_a_step_shows_its_plot_and_its_whole_call_and_leads_to_its_cell(serve, model, page):
    server = serve()
    write_files(server.root, {"plot.png": picture()})
    plot = "from IPython.display import Image\nprint('drawn')\nImage('plot.png')"
    notebook = Notebook(server.root).write(*["x = 1"] * 40, plot)
    hold = Hold()
    model.script(
        ["I run ", hold, "it.", notebook.execute(40)], "So $x^2$:\n\n```python\nimport os\n```"
    )
    web = WebPage(page).visit(server)

    web.send("Run <b>it</b>")
    expect(web.replies).to_have_text(["I run"])
    hold.release()
    web.wait_idle()

    expect(web.messages).to_have_text(["Run <b>it</b>"])
    expect(web.steps.locator("img")).to_have_js_property("naturalWidth", 40)
    expect(web.replies.locator(".katex")).to_be_visible()
    expect(web.replies.locator(".hljs-keyword")).to_have_text("import")
    expect(web.replies.get_by_role("button")).to_have_text(["Copy"])
    expect(web.panel.get_by_role("button", name="reproduces")).to_have_count(0)
    web.steps.locator(".ls-disclosure").click()
    expect(web.steps).to_contain_text(re.compile(r"execute_cell · Succeeded · [\d.]+ m?s"))
    expect(web.steps.get_by_role("group", name="Arguments")).to_contain_text("analysis.ipynb")
    expect(web.steps.get_by_role("group", name="Result")).to_contain_text("drawn")

    web.steps.get_by_role("button", name="Go to the cell").click()
    expect(web.viewer.get_by_role("group", name="Cell 41").locator("img")).to_be_in_viewport()
    expect(web.chips).to_have_text(["analysis.ipynb"])


def test_each_kind_of_inline_content_is_drawn(serve, model, page):
    server = serve()
    files = {
        "a.png": picture(),
        "a.csv": "city,sales\n<b>Oslo</b>,3\n",
        "a.json": {"answer": 42},
        "a.txt": "<i>plain</i>",
        "a.html": "<body style='margin:0'><p style='height:90px;margin:0' id=p></p>"
        "<script>p.textContent = 6 * 7</script>",
        "chart.json": FIGURE,
        "a.pdf": picture("PDF"),
    }
    write_files(server.root, files)
    model.script([call("display_inline", file_path=name) for name in files], "There.")
    web = WebPage(page).visit(server)
    web.ask("Show them")

    expect(web.inline.locator("figcaption")).to_have_text(list(files))
    image, table, data, text, html, chart, pdf = web.inline.all()
    expect(image.locator("img")).to_have_js_property("naturalWidth", 40)
    expect(table.get_by_role("cell")).to_have_text(["<b>Oslo</b>", "3"])
    expect(data.locator(".hljs-number")).to_have_text("42")
    expect(text.locator("code")).to_have_text("<i>plain</i>")
    expect(frame_in(html).locator("p")).to_have_text("42")
    expect(html.locator("iframe")).to_have_css("height", "90px")
    expect(frame_in(chart).locator(".xtick")).to_have_text(["north", "south"])
    expect(pdf.locator("[src^='blob:'], [href^='blob:']")).to_have_count(1)


def test_a_graphs_own_inline_content_may_fail_or_be_malformed(serve, page, tmp_path):
    (tmp_path / "odd.py").write_text("""\
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

SHOWN = [
    {"display_type": "image", "status": "error", "error": "The camera is off."},
    {"display_type": "plotly", "data": 7, "title": {"not": "text"}},
    {"display_type": "pdf", "data": "%%%"},
    {"display_type": "hologram", "data": [1]},
]

@tool
def display_inline(index: int) -> dict:
    "Shows something."
    return SHOWN[index]

calls = [{"name": "display_inline", "args": {"index": n}, "id": str(n)} for n in range(4)]
builder = StateGraph(MessagesState)
builder.add_node("ask", lambda state: {"messages": [AIMessage("", tool_calls=calls)]})
builder.add_node("tools", ToolNode([display_inline]))
graph = builder.set_entry_point("ask").add_edge("ask", "tools").compile()
""")
    web = WebPage(page).visit(serve("-a", f"{tmp_path / 'odd.py'}:graph"))
    web.ask("Show them")
    expect(web.inline).to_contain_text(["camera is off", "not a Plotly", "not in base64", "1"])


def test_the_plan_follows_the_thread_whose_id_is_in_the_address(serve, model, page):
    def plan(*statuses):
        todos = [{"content": f"Step {n}", "status": status} for n, status in enumerate(statuses)]
        return call("write_todos", todos=todos)

    model.script(plan("pending"), plan("completed", "in_progress"), "One", "Two", "Other")
    web = WebPage(page).visit(serve())
    steps = web.pane.get_by_role("listitem")
    web.tab("Canvas").click()
    web.tab("Canvas").press("ArrowRight")
    expect(web.pane).to_contain_text("No plan yet")
    web.ask("one")
    web.ask("two")
    expect(steps).to_have_text(["Step 0, done", "Step 1, in progress"])
    expect(web.tab("Plan")).to_have_text("Plan 1/2")

    web.clear()
    expect(web.pane).to_contain_text("No plan yet")
    web.ask("other")
    page.reload()
    expect(web.replies).to_have_text(["Other"])
    page.go_back()
    expect(web.replies).to_have_text(["One", "Two"])
    expect(steps).to_have_count(2)
    web.button("Threads").click()
    web.panel.locator(".ls-thread-open", has_text="other").click()
    expect(web.replies).to_have_text(["Other"])


def test_a_long_list_of_threads_grows_on_request_and_is_filtered_whole(account, serve, page):
    add_threads(account, 149, 1)
    web = WebPage(page).visit(serve("--demo"))
    titles, search = web.panel.locator(".ls-thread-title"), web.panel.get_by_role("searchbox")
    web.button("Threads").click()
    expect(titles).to_have_count(100)
    search.fill("question 148")
    expect(titles).to_have_text(["Question 148"])
    search.fill("")
    web.button("Show more").click()
    expect(titles).to_have_count(150)
    expect(web.button("Show more")).to_be_hidden()


def test_slash_commands_mentions_and_starters_fill_the_message(serve, page):
    server = serve("--demo", "--run-workflow-prompt", "Follow {filename}.")
    write_files(server.root, dict.fromkeys(["workflows/a.md", "workflows/b c.md", "sales.csv"], ""))
    web = WebPage(page).visit(server)
    web.button("What can you do?").click()
    expect(web.input).to_have_value("What can you do?")

    web.input.fill("/")
    expect(web.options).to_contain_text(["/save-workflow", "/create-workflow", "/run-workflow"])
    web.input.press("ArrowUp")
    web.input.press("Enter")
    expect(web.options).to_have_text(["a.md", "b c.md"])
    web.input.press("ArrowDown")
    web.input.press("Tab")
    web.input.press_sequentially("on @sal")
    web.options.filter(has_text="sales.csv").click()
    web.input.press("Enter")
    expect(web.messages).to_have_text(["Follow b c.md.\n\non @sales.csv"])
    web.wait_idle()

    web.input.fill("/run-workflow ")
    web.button("Send").click()
    expect(web.panel.get_by_role("alert")).to_contain_text("Name a file")
    web.ask("/save-workflow")
    expect(web.messages.last).to_have_text(server.get("api/config").json()["save_workflow_prompt"])


def test_a_shell_command_waits_for_approval(serve, model, page):
    server = serve()
    model.script(call("bash", command="touch made.txt"), "Made.")
    web = WebPage(page).visit(server)
    web.ask("Make it")
    expect(web.panel.get_by_role("group", name="Waiting for you")).to_contain_text("touch made.txt")
    assert not (server.root / "made.txt").exists()
    web.button("Approve").click()
    expect(web.replies).to_have_text(["Made."])
    expect(web.entries).to_have_text(["made.txt"])


def test_the_page_waits_for_a_server_that_is_gone_and_then_catches_up(serve, page):
    server = serve("--demo")
    write_files(server.root, {"before.txt": ""})
    web = WebPage(page).visit(server)
    web.ask("one")
    expect(web.entries).to_have_text(["before.txt"])

    server.stop()
    expect(web.offline).to_contain_text("reconnect")
    web.send("two")
    expect(web.queue).to_contain_text(["two"])
    write_files(server.root, {"meanwhile.txt": ""})
    serve("--demo", port=server.port)

    expect(web.offline).to_have_count(0)
    expect(web.entries).to_have_text(["before.txt", "meanwhile.txt"])
    expect(web.panel.get_by_role("alert")).to_have_count(0)
    web.button("Send now").click()
    expect(web.replies).to_contain_text(["one", "two"])
