"""Many threads, stalled clients, endless output and large notebooks. Nothing here is timed."""

import contextlib
import re
import threading

import pytest

from support.events import StoredThread, watching
from support.floods import OUTPUTS_PER_MB, flood
from support.lab import reply_in
from support.large import write_large
from support.model import Hold
from support.notebooks import Notebook, joined
from support.routes import assert_succeeded
from support.turns import AskTurn, ChatTurn
from support.waiting import PATIENCE

MB = 2**20


@pytest.fixture
def start_turn(route):
    """Starts turns on the route. With `env`, a turn is an `--ask` on either."""
    with contextlib.ExitStack() as stack:

        def start(message, env=None):
            if route.name == "local" or env:
                turn = AskTurn(route.account, message, env=env)
            else:
                turn = ChatTurn(route.lab, message)
            stack.callback(turn.abandon)
            return turn

        yield start


def server_of(route):
    """The variables that have `--ask` use the route's server, if it has one."""
    return {} if route.name == "local" else route.lab.settings


def insert_at_once(route, start_turn, threads, notebooks, env=None):
    """Each thread appends three cells to one of the notebooks, and all start at one moment."""
    books = [Notebook(route.root, f"{number}.ipynb").write("first") for number in range(notebooks)]
    cells = [[f"# thread {thread}, cell {cell}" for cell in range(3)] for thread in range(threads)]
    everyone, results = threading.Barrier(threads), []

    def reply(request):
        thread = int(re.search(r"thread (\d+)", request.said_by("user")[0])[1])
        if request.results:
            results.extend(request.results)
            return "Done."
        everyone.wait(PATIENCE)
        return [books[thread % notebooks].insert_code(cell) for cell in cells[thread]]

    route.model.script(*[reply] * 2 * threads)
    turns = [start_turn(f"You are thread {thread}.", env) for thread in range(threads)]

    assert [turn.finish() for turn in turns] == [True] * threads
    assert len(results) == 3 * threads
    assert_succeeded(results)
    for number, book in enumerate(books):
        first, *saved = [cell.source for cell in book.load().cells]
        writers = cells[number::notebooks]
        assert [[cell for cell in saved if cell in own] for own in writers] == writers
        assert (first, len(saved)) == ("first", 3 * len(writers))


def test_fifty_threads_over_ten_notebooks_lose_nothing(route, start_turn):
    insert_at_once(route, start_turn, threads=50, notebooks=10)


@pytest.mark.parametrize("route", ["server"], indirect=True)
def test_processes_that_share_a_server_lose_nothing(route, start_turn):
    insert_at_once(route, start_turn, threads=8, notebooks=2, env=server_of(route))


def resident(process):
    return process.memory_info().rss


def test_stalled_clients_hold_no_one_up_and_grow_no_buffer(launch, model):
    # An engine that earlier tests have used would have freed memory to hide a buffer in.
    lab, hold = launch(), Hold()
    words, end = [f"{number:04}" * (MB // 16) for number in range(128)], Hold()
    # The first few warm the allocators up.
    model.script([*words[:8], hold, *words[8:], end])
    stalled_stream = ChatTurn(lab, "Say much.")
    hold.wait_until_reached()
    thread_id = StoredThread(lab.root, "Say much.").id
    processes = {"engine": lab.engine(), "jupyter": lab.engine().parent()}

    def is_said_on(page):
        """Compares apart from any assertion, whose diff of so much text would never end."""
        said = ""
        while not said.endswith(words[-1]):
            said += next(page).get("text", "")
        return said == "".join(words)

    with watching(lab, thread_id) as stalled_page, watching(lab, thread_id) as page:
        started = next(stalled_page)
        before = {name: resident(process) for name, process in processes.items()}
        hold.release()
        assert is_said_on(page)
        with watching(lab, thread_id) as late_page:
            # It is far behind from the start.
            assert next(late_page) == started
            growth = {name: resident(process) - before[name] for name, process in processes.items()}
        assert is_said_on(stalled_page)
    end.release()

    assert stalled_stream.finish()
    is_whole = reply_in(stalled_stream.frames) == "".join(words)
    assert is_whole
    assert max(growth.values()) < sum(map(len, words)) / 2, growth


def test_a_cell_that_prints_without_end_leaves_memory_flat(route, start_turn):
    # A stream is cut at 16 MB.
    outputs, (full, later) = flood(route, start_turn, "print(text, flush=True)", megabytes=(32, 96))

    assert later - full < 32 * MB
    stream, error = outputs
    numbers = [int(number) for number in re.findall(r"line (\d+) ", stream.text)]
    assert numbers[0] == 0
    assert numbers[-1] >= 96 * OUTPUTS_PER_MB
    assert len(stream.text) < 17 * MB
    assert error.ename == "KeyboardInterrupt"


def test_a_cell_that_displays_without_end_leaves_memory_flat(route, start_turn):
    show = "display({'text/plain': text}, raw=True, display_id=True)"
    # A cell's outputs are cut at 128 MB.
    outputs, (full, later) = flood(route, start_turn, show, megabytes=(136, 184))

    assert later - full < 24 * MB
    first, *_, error, notice = outputs
    assert first.data["text/plain"][:7] == "line 0 "
    assert error.ename == "KeyboardInterrupt"
    assert "more outputs were dropped" in notice.text


def test_the_timeout_ends_a_cell_that_prints_as_fast_as_it_can(route, start_turn, model):
    notebook = Notebook(route.root).write("print('first', flush=True)\nwhile True: print('more')")
    model.script(notebook.execute(), "Done.")

    assert start_turn("Flood.", {"LANGSTAGE_EXECUTE_TIMEOUT": "1", **server_of(route)}).finish()

    [result] = model.requests[-1].results
    assert "timed out" in result[:100]
    assert "[stdout] first" in result
    assert "KeyboardInterrupt" in result
    texts = notebook.texts(0)
    assert texts[0][:6] == "first\n"
    assert "KeyboardInterrupt" in texts


def test_a_notebook_of_50_mb_is_read_edited_and_run(route):
    notebook = write_large(route.root, cells=2000)
    assert notebook.file.stat().st_size > 50e6
    before = notebook.raw()["cells"]

    results = route.run(
        notebook.read(1999), notebook.modify(1000, "print(6 * 7)"), notebook.execute(1000)
    )

    assert_succeeded(results)
    assert "step = 1999" in results[0]
    assert "42" in results[2]
    after = notebook.raw()["cells"]
    assert [joined(output["text"]) for output in after[1000]["outputs"]] == ["42\n"]
    assert len(after) == 2000
    assert [index for index in range(2000) if after[index] != before[index]] == [1000]
