"""Time from the model's edit call until the edit is painted, in an open notebook of 200 cells.

The floor is the same edit made directly in the page: what JupyterLab needs to draw it.
"""

import argparse
import time

from nbformat.v4 import new_code_cell, new_output

from support.model import Call, ScriptedModel
from support.notebooks import Notebook
from support.routes import assert_succeeded
from support.screen import Screen

from .browser import lab_in_chromium
from .measuring import spread

# A cell in view, so that no scrolling is measured.
INDEX = 2

# A task posted from an animation frame runs once that frame has been painted. The page and this
# process read the same wall clock.
WATCH_FOR = """([index, text]) => {
    const { widgets } = jupyterapp.shell.currentWidget.content;
    window.painted = new Promise(resolve => {
        const look = () => {
            const { node } = widgets[index];
            if (node.isConnected && node.querySelector('.cm-content')?.textContent === text) {
                const { port1, port2 } = new MessageChannel();
                port1.onmessage = () => resolve(Date.now());
                port2.postMessage(null);
            } else {
                requestAnimationFrame(look);
            }
        };
        look();
    });
}"""

EDIT_DIRECTLY = """([kind, index, source]) => {
    const notebook = jupyterapp.shell.currentWidget.model.sharedModel;
    const began = Date.now();
    if (kind === 'insert') {
        notebook.insertCell(index, { cell_type: 'code', source });
    } else {
        notebook.cells[index].setSource(source);
    }
    return began;
}"""


def by_agent(screen: Screen, model: ScriptedModel, call: Call) -> float:
    """Returns when the model began to send the call, in milliseconds since 1970."""
    began = []

    def reply(_request: object) -> Call:
        began.append(1000 * time.time())
        return call

    model.script(reply, "Done.")
    screen.lab.chat("Go ahead.")
    assert_succeeded(model.requests[-1].results)
    return began[0]


def measure(screen: Screen, model: ScriptedModel, cells: int, runs: int) -> None:
    notebook = Notebook(screen.lab.root).write(
        *(
            new_code_cell(f"x = {n}\nprint(x)", outputs=[new_output("stream", text=f"{n}\n")])
            for n in range(cells)
        )
    )
    page = screen.visit(notebook).page
    calls = {
        "insert": lambda text: notebook.insert_code(text, cell_index=INDEX),
        "modify": lambda text: notebook.modify(INDEX, text),
    }
    print(f"{f'{cells} cells, {runs} runs':<28}{'median':>10}{'95%':>10}{'worst':>10}")
    for kind, call in calls.items():
        times: dict[str, list[float]] = {"agent": [], "floor": []}
        # The two take turns, so that both meet the same load. The first round warms caches.
        for run in range(runs + 1):
            for who, taken in times.items():
                text = f"{kind}_{who} = {run}"
                screen.settle()
                page.evaluate(WATCH_FOR, [INDEX, text])
                if who == "agent":
                    began = by_agent(screen, model, call(text))
                else:
                    began = page.evaluate(EDIT_DIRECTLY, [kind, INDEX, text])
                taken.append(page.evaluate("window.painted") - began)
                if kind == "insert":
                    page.evaluate(
                        f"jupyterapp.shell.currentWidget.model.sharedModel.deleteCell({INDEX})"
                    )
        for who, (_, *taken) in times.items():
            print(f"{f'{kind}, {who}':<28}{spread(taken)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=200)
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    with lab_in_chromium() as (page, lab, model):
        measure(Screen(page, lab), model, args.cells, args.runs)


if __name__ == "__main__":
    main()
