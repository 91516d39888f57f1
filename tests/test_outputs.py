"""What a run saves of its outputs, and what the model is told of them."""

import json
import random

import nbclient
import pytest

from support.account import Account
from support.kernels import run_cells, wait_for_file
from support.notebooks import Notebook, outcome
from support.routes import assert_succeeded

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="  # noqa: E501

SEND = "kernel = get_ipython().kernel\nkernel.session.send(kernel.iopub_socket, {}, parent=kernel.get_parent());"  # noqa: E501


def raw(bundle):
    return f"display({bundle!r}, raw=True)"


def test_each_kind_of_output_is_told_and_saved(route):
    notebook, (mixed, silent, error, after, question) = run_cells(
        route,
        "import sys\nprint('out', flush=True)\nprint('err', file=sys.stderr, flush=True)\n"
        "display('shown')\n6 * 7",
        "x = 5",
        "1 / 0",
        "x",
        "input('name? ')",
    )

    for expected in ["In[1]", notebook.path, "[stdout] out", "[stderr] err", "[display] 'shown'"]:
        assert expected in mixed
    assert "42" in mixed
    assert "(no output)" in silent
    assert "ERROR: ZeroDivisionError: division by zero" in error
    assert "\x1b" not in error
    assert "In[4]" in after
    assert "StdinNotImplementedError" in question
    assert [notebook.texts(index) for index in range(4)] == [
        ["out\n", "err\n", "'shown'", "42"],
        [],
        ["ZeroDivisionError"],
        ["5"],
    ]
    assert [cell.execution_count for cell in notebook.load().cells] == [1, 2, 3, 4, 5]


def random_cell(choose):
    def line():
        text, display = f"'{choose.randrange(1000)}'", f"'id{choose.randrange(4)}'"
        return choose.choice(
            [
                f"print({text}, flush=True)",
                f"print({text}, end='', file=sys.stderr, flush=True)",
                f"clear_output(wait={choose.random() < 0.7})",
                f"display({text})",
                f"display({text}, display_id={display});",
                f"update_display({text}, display_id={display})",
                f"display({{'text/html': {text}}}, metadata={{'n': {text}}}, raw=True)",
            ]
        )

    ending = choose.choice(["", "", "6 * 7", "raise ValueError(7)"])
    return "\n".join([*(line() for _ in range(choose.randrange(1, 8))), ending])


@pytest.fixture(scope="module")
def run_by_nbclient(tmp_path_factory):
    """A notebook of random cells."""
    account = Account(tmp_path_factory.mktemp("nbclient"), {})
    choose = random.Random(5)
    imports = "import sys\nfrom IPython.display import clear_output, update_display"
    notebook = Notebook(account.workspace).write(imports, *(random_cell(choose) for _ in range(60)))
    client = nbclient.NotebookClient(notebook.load(), allow_errors=True)
    return client.execute(env=account.environment())


def test_random_cells_give_nbclients_outputs(route, run_by_nbclient):
    notebook, _ = run_cells(route, *(cell.source for cell in run_by_nbclient.cells))

    assert outcome(notebook.load()) == outcome(run_by_nbclient)


def test_floods_are_saved_whole_and_told_in_brief(route):
    notebook, results = run_cells(
        route,
        "print(''.join(f'line {i} {chr(120) * 20}\\n' for i in range(200_000)), end='')",
        "print('start' + 'x' * 1_000_000 + 'end')",
        "for i in range(1000): print(i, flush=True)",
        "for i in range(300): print(f'\\r{i:3}%', end='', flush=True)\nprint('!!\\b')",
    )
    many, long, _, _ = results

    assert [notebook.texts(index) for index in range(4)] == [
        ["".join(f"line {i} {'x' * 20}\n" for i in range(200_000))],
        [f"start{'x' * 1_000_000}end\n"],
        ["".join(f"{i}\n" for i in range(1000))],
        ["299%!\n"],
    ]
    assert all(part in many for part in ["line 0 ", "line 199999 ", "200001 lines"])
    assert all(part in long for part in ["startx", "xend", "left out"])
    assert max(map(len, results)) < 16_500


def test_rich_outputs_are_told_in_their_most_useful_text_form(route):
    table = "<style>td {}</style><table><tr><th>a<th>b<tr><td>1 &lt; 2<td><p>3</p></table>"
    figure = {
        "data": [{"type": "bar", "x": ["a", "b"], "y": {"dtype": "i1", "bdata": "BQc="}}],
        "layout": {"title": {"text": "Sales"}},
    }
    told = {
        raw({"text/html": table}): "a | b\n1 < 2 | 3",
        "from IPython.display import Markdown\nMarkdown('**bold**')": "**bold**",
        raw({"application/json": {"n": 2**70}}): str(2**70),
        raw({"text/latex": "$x^2$"}): "$x^2$",
        raw({"image/svg+xml": "<svg><path d='M0'/><text>Label</text></svg>"}): "text:\nLabel",
        raw({"application/vnd.plotly.v1+json": figure}): '"Sales"\n- bar; x: ["a","b"]; y: [5,7]',
        "len?": "Return the number of items",
    }

    _, results = run_cells(route, *told)

    for result, expected in zip(results, told.values(), strict=True):
        assert expected in result
        assert "<s" not in result


def test_odd_values_leave_the_other_outputs_and_a_valid_file(route):
    numbers = {"big": 2**70, "whole": 1.0, "small": 1e-07, "zero": -0.0}
    bare_nan = """'display_data', b'{"data": {"application/json": [NaN, "NaN"]}}'"""
    late = "import threading\ndef late():\n    exec({!r})\n    print('late', flush=True)\n"
    notebook, results = run_cells(
        route,
        raw({"application/json": numbers}),
        "print('kept', flush=True)\n" + raw({"text/plain": 5}),
        SEND.format("""'stream', b'{"name": "stdout", "text": "a\\\\ud800b"}'"""),
        SEND.format(bare_nan),
        "deep = []\nfor _ in range(220): deep = [deep]\n"
        "display({'application/json': deep}, raw=True)\n'kept'",
        raw({"image/png": PIXEL}),
        "import base64\n"
        "display({'image/png': base64.b64encode(bytes(20_000_000)).decode()}, raw=True)",
        late.format(wait_for_file("go")) + "thread = threading.Thread(target=late)\nthread.start()",
        "open('go', 'w').close()\nthread.join()\n'next'",
    )

    assert_succeeded(results)
    cells = notebook.load().cells
    saved = cells[0].outputs[0].data["application/json"]
    assert json.dumps(saved, sort_keys=True) == json.dumps(numbers, sort_keys=True)
    assert [output.get("text") or output.data["text/plain"] for output in cells[1].outputs] == [
        "kept\n",
        "5",
    ]
    assert cells[2].outputs[0].text == "a\ufffdb"
    assert cells[3].outputs[0].data["application/json"] == [None, "NaN"]
    assert cells[4].outputs[0].data["text/plain"] == "'kept'"
    assert "nested" in cells[4].outputs[1].text
    assert cells[5].outputs[0].data["image/png"].strip() == PIXEL
    assert len(cells[6].outputs[0].data["image/png"]) > 26_000_000
    assert PIXEL[:20] not in results[5]
    assert len(results[6]) < 500
    assert cells[8].outputs[-1].data["text/plain"] == "'next'"


def test_an_output_widget_keeps_what_it_captures_out_of_the_cell(route):
    notebook, _ = run_cells(
        route,
        "import ipywidgets\nfrom IPython.display import clear_output\n"
        "out = ipywidgets.Output()\nprint('before', flush=True)\n"
        "with out:\n    print('erased'); clear_output(); print('inside')\nprint('after')",
        "[output['text'] for output in out.outputs]",
    )

    assert notebook.texts(0) == ["before\nafter\n"]
    assert notebook.texts(1) == ["['inside\\n']"]
