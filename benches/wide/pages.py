"""The sidebar and the web page, in Chromium. Each time includes Playwright's own clicks."""

from collections.abc import Callable
from functools import partial

from playwright.sync_api import Locator, Page, sync_playwright

from support.chromium import launch_browser
from support.model import Call
from support.sidebar import Sidebar
from support.web_page import WebPage

from .puppet import GO
from .timing import Case, Cases, numbers
from .tools import common_tools, in_turns, new_value
from .workspace import Bench

# Those whose work is drawn in the open notebook, and two that read from it.
ON_SCREEN = ["get_notebook_state", "read_cell", "execute_cells", "modify_cell", "execute_cell"]
IN_CHAT = ["run_code", "write_todos", "edit_file", "write_file"]
AFTER_STALE = ["insert_code_cell", "move_cell", "delete_cell"]
ENDED = '.ls-chat[data-activity="idle"] .ls-reply'
LONG_THREAD = (".ls-reply", "I will read the next part.")


def new_page(bench: Bench) -> Page:
    """The web page's policy would refuse the function that `shows` evaluates."""
    browser = launch_browser(bench.stack.enter_context(sync_playwright()))
    bench.stack.callback(browser.close)
    return browser.new_page(viewport={"width": 1400, "height": 900}, bypass_csp=True)


def shows(page: Page, selector: str, text: str = "", *, wanted: bool = True) -> None:
    """It looks at each frame, where a locator would wait up to half a second between looks."""
    look = """([selector, text, wanted]) => wanted === [...document.querySelectorAll(selector)]
        .some(node => node.textContent.includes(text))"""
    page.wait_for_function(look, arg=[selector, text, wanted], timeout=90_000)


def button(chat: Sidebar, label: str) -> Locator:
    """To look for it by its role would take longer than the work."""
    return chat.panel.locator(f'button[aria-label="{label}"]')


def click(target: Locator, selector: str, text: str = "") -> None:
    target.click()
    shows(target.page, selector, text)


def download(target: Locator) -> str:
    with target.page.expect_download() as started:
        target.click()
    return started.value.path().read_text()


def say(chat: Sidebar, message: str, selector: str = ENDED, text: str = "Done.") -> None:
    """In a thread that has no reply yet."""
    chat.input.fill(message)
    chat.input.press("Enter")
    shows(chat.page, selector, text)


def new_thread(chat: Sidebar) -> None:
    if chat.messages.count():
        chat.clear()
        shows(chat.page, ".ls-reply", wanted=False)


def thread_cases(chat: Sidebar) -> Cases:
    page, box = chat.page, chat.panel.locator("input[type=search]")
    listing = partial(click, button(chat, "Threads"), ".ls-thread-title")

    def leave() -> None:
        if box.count():
            box.press("Escape")
        new_thread(chat)

    def search() -> None:
        box.fill("A long one")
        shows(page, ".ls-thread-title", "Question", wanted=False)

    def after(*steps: Callable[[], None]) -> Callable[[], list]:
        return lambda: [step() for step in steps]

    opening = partial(
        click, chat.panel.locator(".ls-thread-title", has_text="A long one"), *LONG_THREAD
    )
    yield Case("list the threads", listing, prepare=leave)
    yield Case("search the threads", search, prepare=after(leave, listing))
    yield Case("open the long thread", opening, prepare=after(leave, listing, search))
    yield Case(
        "export the long thread",
        partial(download, button(chat, "Export as Markdown")),
        "A long one",
    )


def sidebar(bench: Bench) -> Cases:
    lab, page = bench.lab(), new_page(bench)
    chat, edit = Sidebar(page), partial(new_value, bench.workspace)
    yield Case("load JupyterLab with the notebook", partial(chat.visit, lab, bench.book.path))
    caller = in_turns(bench.model, partial(say, chat), partial(new_thread, chat))
    table = common_tools(bench.workspace, caller)
    tasks = button(chat, "Background tasks")
    rerun = page.locator(".jp-NotebookPanel-toolbar").get_by_text("stale")

    def edited() -> None:
        new_thread(chat)
        caller.use("modify_cell", **edit())

    def mend() -> None:
        click(rerun, '.ls-chat[data-activity="idle"] .ls-step-title', "Reran")
        shows(page, ".ls-stale-badge", wanted=False)

    def mark() -> None:
        page.keyboard.type("0")
        shows(page, ".ls-stale-badge")

    def in_root_cell() -> None:
        line = page.locator(".jp-Cell .cm-line", has_text=f"v{bench.workspace.head} =").first
        line.click()
        page.keyboard.press("End")
        if line.inner_text().endswith("0"):
            page.keyboard.press("Backspace")
        shows(page, ".ls-stale-badge", wanted=False)

    def asking() -> None:
        new_thread(chat)
        chat.mode.select_option("ask")
        bench.model.chosen = Call("modify_cell", edit())
        say(chat, GO, "#langstage-chat button", "Approve")

    def no_picker() -> None:
        if page.locator(".ls-picker").count():
            page.locator(".ls-picker-title button").click()

    def no_tasks() -> None:
        if page.locator(".ls-task-title").count():
            tasks.click()

    yield from caller.cases(table, only=ON_SCREEN)
    yield Case("rerun the stale cells", mend, prepare=edited)
    yield Case("mark stale cells after a key", mark, prepare=in_root_cell)
    yield from caller.cases(table, only=[*AFTER_STALE, *IN_CHAT])
    undo = partial(click, chat.button("Undo this turn"), ".ls-chat", "Undid 1 change")
    yield Case("undo a turn", undo, prepare=edited)
    approve = partial(click, chat.button("Approve"), ENDED, "Done.")
    yield Case("approve an edit", approve, prepare=asking)
    yield from thread_cases(chat)
    model = chat.panel.locator('[aria-label^="Model: "]')
    yield Case("open the model picker", partial(click, model, ".ls-picker"), prepare=no_picker)
    no_picker()
    yield Case("list the tasks", partial(click, tasks, ".ls-task-title"), prepare=no_tasks)


def web_page(bench: Bench) -> Cases:
    server, web = bench.web(), WebPage(page := new_page(bench))

    def visit(query: str = "", shown: tuple[str, str] = (".web-entry-name", "data.csv")) -> None:
        page.goto(server.url + query)
        shows(page, *shown)

    def afresh() -> None:
        page.evaluate("sessionStorage.clear(), localStorage.clear()")
        visit()

    def upload() -> None:
        sent = bench.workspace.root / ".." / f"sent-{next(numbers)}.bin"
        sent.hardlink_to(bench.workspace.root / "upload.bin")
        page.locator("input[type=file]").set_input_files(sent)
        shows(page, ".web-entry-name", sent.name)

    pane = "[role=tabpanel]"
    clicks = {
        "a notebook": (web.entry(bench.book.path), ".web-cell", "v0 ="),
        "a table": (web.entry("data.csv"), ".web-viewer th", "region"),
        "a text": (web.entry("long.txt"), ".web-viewer", "value_1 ="),
        "a picture": (web.entry("plot.png"), ".web-viewer img"),
        "the plan": (web.tab("Plan"), pane, "No plan yet"),
        "a folder": (web.entry("src"), ".web-entry-name", "part-1"),
        "the canvas": (web.tab("Canvas"), f"{pane} article", "Sales are"),
        "the board": (web.tab("Board"), ".ls-task-title"),
        "the schedules": (web.tab("Schedules"), f"{pane} li", "Digest"),
    }
    yield Case("load", visit)
    yield Case("load the long thread", partial(visit, "?thread=long", LONG_THREAD))
    for name, target in clicks.items():
        yield Case(f"open {name}", partial(click, *target), prepare=afresh)
    yield Case("upload", upload, prepare=afresh)
    yield Case("a turn", partial(say, web, "Hello."), prepare=partial(new_thread, web))
    yield from thread_cases(web)
