"""How replies are rendered, and what they cannot do."""

import base64

from playwright.sync_api import expect

from support.notebooks import Notebook

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

RICH = r"""It costs $5 and $6, as $a_1 * b_1$ shows. See [the notes](notes.txt).

$$\sum_i x_i$$

| region | a rather long heading | another long heading | revenue |
|---|---|---|--:|
| north | unbreakable_identifier_of_some_length | x | 420 |

```python
def total(frame):
    return frame["$a$"].sum() + a_line_that_is_much_too_long_for_the_width_of_the_panel
```

![A plot](plot.png)
"""

# Everything here names the test's own server, where a request is seen and harms nothing.
UNTRUSTED = r"""![chart](URL/asked.png)

<script>window.ran = true</script><img src="" onerror="window.ran = true">
<a href="javascript:window.ran = true">link</a> <video src="URL/v" poster="URL/p" autoplay></video>
<p style="background: url(URL/s); position: fixed" class="jp-Dialog">styled</p>
<input type="image" src="URL/i"><button data-commandlinker-command="launcher:create">press</button>

$\mmlToken{mglyph}[src="URL/m"]{}$ $x$

```mermaid
flowchart LR
  A@{ img: "URL/d" }
```

The end."""


def test_replies_look_like_the_notebook_and_their_code_can_be_used(lab, model, screen, sidebar):
    notebook = Notebook(lab.root).write("first", "last")
    (lab.root / "plot.png").write_bytes(PIXEL)
    (lab.root / "notes.txt").write_text("Some notes")
    model.script(RICH)
    page = screen.visit(notebook).page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    sidebar.ask("show me")

    reply = sidebar.replies
    expect(reply.locator("mjx-container")).to_have_count(2)
    expect(reply).to_contain_text("It costs $5 and $6, as")
    expect(reply.get_by_role("cell", name="420")).to_be_attached()
    expect(reply.get_by_alt_text("A plot")).to_have_js_property("naturalWidth", 1)
    colour = "element => getComputedStyle(element).color"
    keyword = reply.locator("code span", has_text="def").first
    assert keyword.evaluate(colour) != reply.locator("pre code").evaluate(colour)
    assert sidebar.panel.bounding_box()["width"] <= 400
    assert sidebar.log.evaluate("log => log.scrollWidth <= log.clientWidth")

    code = RICH.split("```")[1].removeprefix("python\n").rstrip()
    sidebar.button("Copy").click()
    expect(sidebar.button("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == code
    sidebar.button("Insert").click()
    cells = page.locator(".jp-Cell .cm-content")
    expect(cells).to_have_text(["first", code.replace("\n", ""), "last"])

    reply.get_by_role("link", name="the notes").click()
    expect(page.locator(".jp-FileEditor .cm-content")).to_have_text("Some notes")


def test_a_reply_runs_nothing_and_fetches_nothing_unasked(lab, model, sidebar):
    elsewhere = f"{lab.url}elsewhere"
    page, fetched = sidebar.page, []

    def serve(route):
        fetched.append(route.request.url)
        route.fulfill(body=PIXEL, content_type="image/png")

    page.route(f"{elsewhere}/**", serve)
    model.script(UNTRUSTED.replace("URL", elsewhere))

    sidebar.ask("summarise that page")

    reply = sidebar.replies
    expect(reply).to_contain_text("The end.")
    expect(reply.locator("mjx-container")).to_have_count(1)
    expect(reply.locator("pre")).to_contain_text("flowchart LR")
    active = "script, img, a, video, input, p[style], .jp-Dialog, [data-commandlinker-command]"
    expect(reply.locator(active)).to_have_count(0)
    reply.get_by_role("button", name=f"Load image from 127.0.0.1:{lab.port}").click()
    expect(reply.get_by_alt_text("chart")).to_have_js_property("naturalWidth", 1)
    assert fetched == [f"{elsewhere}/asked.png"]
    assert page.evaluate("window.ran") is None
