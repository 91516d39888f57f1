"""User and agent edit one notebook at once, at random, and neither loses anything.

Each edit leaves one character that no other edit uses. Both add to any cell, and both delete cells
that start with `temp`, noting which characters they saw go.
"""

import random

from support.notebooks import wait_until_saved
from support.routes import failed

SEED = 7
TURNS, EDITS_A_TURN = 10, 10
LASTING_CELLS = 6

DELETE_A_TEMPORARY_CELL = """() => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const sources = notebook.model.sharedModel.cells.map(cell => cell.getSource());
    const index = sources.findIndex(source => source.startsWith('temp'));
    if (index >= 0) {
        notebook.activeCellIndex = index;
        void jupyterapp.commands.execute('notebook:delete-cell');
    }
    return sources[index];
}"""


def marks_in(text):
    return [character for character in text if not character.isascii()]


class Editor:
    def __init__(self, seed, first_mark):
        self.random = random.Random(seed)
        self.made, self.deleted = [], []
        self._next = ord(first_mark)

    def new_mark(self):
        self._next += 1
        return chr(self._next)


class User(Editor):
    def edit(self, screen):
        roll, mark = self.random.random(), self.new_mark()
        if roll < 0.15 and (source := screen.page.evaluate(DELETE_A_TEMPORARY_CELL)):
            self.deleted += marks_in(source)
            return
        lasting = screen.panel.locator(".cm-content", has_text="keep")
        lasting.nth(self.random.randrange(LASTING_CELLS)).click()
        keyboard = screen.page.keyboard
        keyboard.press("Control+End")
        if roll > 0.8:
            screen.command("notebook:insert-cell-below")
            screen.command("notebook:enter-edit-mode")
            screen.until("jupyterapp.shell.currentWidget.content.activeCell.editor?.hasFocus()")
            keyboard.insert_text(f"keep {mark}")
        else:
            keyboard.insert_text(mark)
        self.made.append(mark)
        if 0.15 < roll < 0.25:
            screen.command("notebook:move-cell-down")
        elif 0.25 < roll < 0.35:
            keyboard.press("Control+s")


class Model(Editor):
    def turn(self, notebook):
        """Yields tool calls and is sent their results. An edit that is refused is planned anew."""
        for _ in range(EDITS_A_TURN):
            while not (yield from self._edit(notebook)):
                pass
        yield "Done."

    def _edit(self, notebook):
        roll, mark = self.random.random(), self.new_mark()
        index = self.random.randrange(LASTING_CELLS)
        if roll < 0.4:
            kind = self.random.choice(["keep", "temp"])
            result = yield notebook.insert_code(f"{kind} {mark}", cell_index=index)
        else:
            read = yield notebook.read(index)
            source = read.split("\n")[1]
            if not source:
                return False
            if roll > 0.6 and source.startswith("temp"):
                is_done = not failed((yield notebook.delete(index)))
                self.deleted += marks_in(source) * is_done
                return is_done
            result = yield notebook.modify(index, source + mark)
        self.made += [] if failed(result) else [mark]
        return not failed(result)


def play(model, calls):
    def reply(request):
        call = calls.send(request.results[0] if request.results else None)
        if call != "Done.":
            model.script(reply)
        return call

    model.script(reply)


def test_200_interleaved_edits_are_all_kept(lab, model, notebook, screen):
    screen.visit(notebook.write(*["keep"] * LASTING_CELLS))
    user, agent = User(SEED, "一"), Model(SEED + 1, "가")

    for _ in range(TURNS):
        play(model, agent.turn(notebook))
        frames = lab.start_chat("Go ahead.")
        for _ in range(EDITS_A_TURN):
            user.edit(screen)
        assert list(frames)[-1] == {"status": "complete", "outcome": "complete"}
    screen.save()

    expected = {*user.made, *agent.made} - {*user.deleted, *agent.deleted}
    assert sorted(marks_in("".join(screen.sources))) == sorted(expected)
    wait_until_saved(lambda: notebook.sources == screen.sources)
    assert user.deleted
    assert agent.deleted
    screen.expect_no_dialog()
