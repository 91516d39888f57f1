"""Keystroke-to-paint latency in Chromium, idle and while a thread of 1,000 messages streams."""

import argparse
import random
import time

from playwright.sync_api import Locator, expect

from support.lab import Lab
from support.model import Hold, ScriptedModel
from support.notebooks import Notebook
from support.replies import words
from support.sidebar import Sidebar

from .browser import lab_in_chromium
from .measuring import spread

WORDS_A_SECOND = 100

REPLY = """\
The **mean** rises with $n$, and `total` holds the sum for each of the regions.

| region | revenue |
|---|--:|
| north | 420 |

```python
totals = sales.groupby("region")["revenue"].sum()
```

"""

# A task posted from an animation frame runs once that frame has been painted.
RECORD_LATENCIES = """() => {
    window.latencies = [];
    addEventListener('keydown', ({ key, timeStamp }) => {
        if (key.length > 1) return;
        requestAnimationFrame(() => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => window.latencies.push(performance.now() - timeStamp);
            port2.postMessage(null);
        });
    }, true);
}"""


class Pace(Hold):
    """Spaces out the words of a reply as a fast model does, until it is released."""

    def block(self) -> None:
        self._released.wait(1 / WORDS_A_SECOND)


def type_into(field: Locator, keys: int) -> list[float]:
    """Type at a quick typist's pace, unevenly so as not to keep step with the frames."""
    page = field.page
    field.click()
    page.evaluate("window.latencies = []")
    pace = random.Random(0)
    for index in range(keys):
        page.keyboard.press("Space" if index % 6 == 5 else "a")
        time.sleep(pace.uniform(0.04, 0.1))
    page.wait_for_function(f"window.latencies.length === {keys}")
    latencies = page.evaluate("window.latencies")
    field.fill("")
    return latencies


def report(state: str, fields: dict[str, Locator], keys: int) -> None:
    for name, field in fields.items():
        print(f"{f'{name}, {state}':<44}{spread(type_into(field, keys))}", flush=True)


def measure(sidebar: Sidebar, lab: Lab, model: ScriptedModel, messages: int, keys: int) -> None:
    page = sidebar.page
    for turn in range(messages // 2):
        model.script(REPLY)
        lab.chat(f"Question {turn}", thread_id="long")
        model.requests.clear()
    sidebar.visit(lab, Notebook(lab.root).write("").path)
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    page.evaluate(RECORD_LATENCIES)
    fields = {"chat input": sidebar.input, "notebook cell": page.locator(".jp-Cell .cm-content")}
    print(f"{'':<44}{'median':>10}{'95%':>10}{'worst':>10}")
    report("idle, empty thread", fields, keys)

    sidebar.button("Threads").click()
    began = time.perf_counter()
    sidebar.panel.get_by_title("Question 0").click()
    expect(sidebar.replies.last.locator("table")).to_be_visible()
    opening = time.perf_counter() - began
    expect(sidebar.replies.last.locator("mjx-container")).to_be_visible()
    report(f"idle, {messages:,} messages", fields, keys)

    pace = Pace()
    model.script([part for word in words(REPLY * 1000) for part in (word, pace)])
    sidebar.send("Go on")
    expect(sidebar.replies.last.locator("table").nth(2)).to_be_visible()
    report(f"streaming, {messages:,} messages", fields, keys)
    # Stop is there only if the reply has streamed all along.
    sidebar.stop()
    sidebar.wait_idle()
    print(f"The thread opened in {opening:.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--keys", type=int, default=150, help="keystrokes for each row")
    args = parser.parse_args()
    expect.set_options(timeout=30_000)
    with lab_in_chromium() as (page, lab, model):
        measure(Sidebar(page), lab, model, args.messages, args.keys)


if __name__ == "__main__":
    main()
