"""A notebook as a user sees it in JupyterLab, and an agent that works on it meanwhile."""

import contextlib
import uuid
from pathlib import Path

from playwright.sync_api import Locator, Page, expect
from playwright.sync_api import TimeoutError as WaitTimeout

from .routes import assert_succeeded

_CONTEXT = "jupyterapp.shell.currentWidget?.context"


class Agent:
    """Makes tool calls in one thread, through the `chat` route and with no sidebar."""

    def __init__(self, model, lab) -> None:
        self.model, self.lab, self.thread_id = model, lab, str(uuid.uuid4())

    def start(self, *calls) -> None:
        self.model.script(list(calls), "Done.")
        self._frames = self.lab.start_chat("Go ahead.", thread_id=self.thread_id)

    def finish(self) -> list[str]:
        """Wait for the turn to end, and return what the tools told the model."""
        assert list(self._frames)[-1] == {"status": "complete", "outcome": "complete"}
        return self.model.requests[-1].results

    def attempt(self, *calls) -> list[str]:
        self.start(*calls)
        return self.finish()

    def do(self, *calls) -> list[str]:
        results = self.attempt(*calls)
        assert_succeeded(results)
        return results

    def undo_first_turn(self) -> None:
        response = self.lab.post("langstage-jupyter/undo", {"thread_id": self.thread_id, "turn": 1})
        assert response.ok, response.text


class Screen:
    """One browser page. `link.js` lets it watch and disturb the page's socket to the engine."""

    def __init__(self, page: Page, lab) -> None:
        self.page, self.lab = page, lab
        self.panel = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden, [style*='z-index: -1'])")
        self.cells = self.panel.locator(".jp-Cell")
        self.prompts = self.panel.locator(".jp-CodeCell .jp-InputPrompt")
        self.outputs = self.panel.locator(".jp-OutputArea-output")
        self.dialog = page.locator(".jp-Dialog")
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or ""))
        page.add_init_script(path=Path(__file__).with_name("link.js"))

    def visit(self, notebook=None) -> "Screen":
        """Load JupyterLab if the page has not, and open `notebook` on its kernel."""
        if not self.page.url.startswith(self.lab.url):
            # JupyterLab keeps one layout for each workspace, and pages must not share one.
            workspace = f"/lab/workspaces/{uuid.uuid4().hex}?"
            self.page.goto(self.lab.page_url().replace("/lab?", workspace))
            self.until("window.jupyterapp && link.open !== null")
            self.page.evaluate("jupyterapp.restored.then(() => {})")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        if notebook:
            self.open(notebook)
            self.wait_until_open(notebook)
        return self

    def clear(self) -> None:
        """Leave the page fit for another test: with no tabs, or unloaded if it is disturbed."""
        if self.page.evaluate("!window.jupyterapp || link.isCut") or self.dialog.count():
            self.unload()
            return
        self.page.unroute_all()
        self.page.evaluate("""async () => {
            const { shell, commands } = jupyterapp;
            [...shell.widgets('main')].forEach(tab => tab.context && tab.dispose());
            shell.collapseRight();
            await commands.execute('apputils:dismiss-notification');
            await commands.execute('filebrowser:go-to-path', { path: '/', dontShowBrowser: true });
            link.reset();
        }""")

    def unload(self) -> None:
        self.page.unroute_all()
        self.page.goto("about:blank")

    def open(self, notebook) -> None:
        self.command("docmanager:open", path=notebook.path)
        self.until(f"path => {_CONTEXT}?.path === path", notebook.path)
        self.until("path => link.open.some(tab => tab.path === path)", notebook.path)

    def wait_until_open(self, notebook) -> None:
        self.until("path => link.open.some(tab => tab.path === path)", notebook.path)
        self.until(f"{_CONTEXT}?.model.metadata.language_info?.version")

    def until(self, condition: str, argument=None) -> None:
        self.page.wait_for_function(condition, arg=argument)

    def command(self, name: str, **args) -> None:
        run = "async ([name, args]) => void await jupyterapp.commands.execute(name, args)"
        self.page.evaluate(run, [name, args])

    def editor(self, index: int) -> Locator:
        return self.cells.nth(index).locator(".cm-content")

    def type(self, index: int, text: str) -> None:
        """Type at the end of a cell."""
        self.editor(index).click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def run(self, index: int) -> None:
        self.editor(index).click()
        self.page.keyboard.press("Control+Enter")

    def save(self) -> None:
        self.page.keyboard.press("Control+s")
        self.expect_dirty(False)

    def rename(self, old: str, new: str) -> None:
        rename = "async paths => void await jupyterapp.serviceManager.contents.rename(...paths)"
        self.page.evaluate(rename, [old, new])

    def close_tab(self) -> None:
        self.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        self.until("link.open.length === 0")

    @property
    def sources(self) -> list[str]:
        return self.page.evaluate(f"{_CONTEXT}.model.sharedModel.cells.map(c => c.getSource())")

    @property
    def trust(self) -> list[bool]:
        return self.page.evaluate(f"[...{_CONTEXT}.model.cells].map(cell => cell.trusted)")

    def expect_sources(self, sources: list[str]) -> None:
        """Read from the model, as cells out of view and rendered Markdown have no editor."""
        found = f"{_CONTEXT}.model.sharedModel.cells.map(cell => cell.getSource())"
        with contextlib.suppress(WaitTimeout):
            self.until(f"wanted => JSON.stringify({found}) === JSON.stringify(wanted)", sources)
        assert self.sources == sources

    def expect_dirty(self, dirty: bool) -> None:
        """Wait until the page has told the engine so."""
        self.until("dirty => link.open[0].dirty === dirty", dirty)

    def expect_no_dialog(self) -> None:
        """None has been on screen since the page was loaded or cleared."""
        expect(self.dialog).to_have_count(0)
        assert self.page.evaluate("link.dialogs") == []

    def settle(self) -> None:
        """Wait for more frames than the view takes to come to rest."""
        self.page.evaluate(
            "async () => { for (let n = 0; n < 50; n++) await new Promise(requestAnimationFrame) }"
        )

    def release(self, lease_has_expired: bool) -> None:
        """Deliver the held questions, with the page's clock set to before or after any lease."""
        deliver = """isLate => {
            const time = isLate ? performance.now() + 60_000 : 0;
            performance.now = () => time;
            link.release();
            setTimeout(() => delete performance.now);
        }"""
        self.page.evaluate(deliver, lease_has_expired)

    def cut(self) -> None:
        self.page.evaluate("link.cut()")

    def reconnect(self) -> None:
        self.page.evaluate("link.isCut = false; link.open = null")
        self.until("link.open !== null")

    @contextlib.contextmanager
    def holding(self, method: str, url):
        """Hold back the page's next such request. Yields a function that waits for it."""
        held = []

        def hold(route):
            if route.request.method != method or held:
                return route.fallback()
            held.append(route)
            return self.page.evaluate("link.isRequestHeld = true")

        self.page.evaluate("link.isRequestHeld = false")
        self.page.route(url, hold)
        yield lambda: self.until("link.isRequestHeld")
        held[0].continue_()
        self.page.unroute(url, hold)
