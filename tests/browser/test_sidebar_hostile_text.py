"""Markup in names, cells, outputs and errors stays text in the sidebar."""

import html
import re

import mistune
from playwright.sync_api import expect

from support.model import ApiError
from support.notebooks import Notebook

# The addresses are relative, so a request would go to the test's own server.
TAG = "<img src=leak onerror=ran=1>"
MARKUP = f"{TAG}<script>ran=1</script>[a](javascript:ran=1)![b](leak)"
REORDERING = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]


def test_hostile_text_is_shown_as_it_is_and_does_nothing(lab, model, screen, sidebar):
    notebook = Notebook(lab.root, f"{TAG}.ipynb").write(f"# {MARKUP}")
    code = f"print('\\x1b[31m{MARKUP}')\nraise ValueError('{MARKUP}')\n# \x1b[8m"
    model.script(
        [notebook.insert_code(code + "".join(map(chr, REORDERING))), notebook.execute(1)],
        f"`{MARKUP}`\n```\nx = 1 # \u202e\n```",
        ApiError(400, "invalid_request_error", MARKUP),
    )
    page, fetched = screen.page, []
    page.route("**/leak", lambda route: fetched.append(route.request.url))
    screen.visit(notebook)

    expect(sidebar.chips.first).to_have_text(notebook.path)
    sidebar.input.press_sequentially("@onerror")
    options = sidebar.options
    expect(options).to_have_text([notebook.path, f"Cell 1 # {MARKUP}"])
    options.first.click()
    sidebar.ask(MARKUP)
    sidebar.ask("fail")
    for step in sidebar.steps.all():
        step.locator(".ls-disclosure").click()

    expect(sidebar.messages.first).to_have_text(MARKUP)
    diff, output = sidebar.log.locator(".ls-diff"), sidebar.log.locator(".ls-output")
    expect(diff).to_contain_text(f"raise ValueError('{MARKUP}')")
    named = [f"⟨U+{point:04X}⟩" for point in [0x1B, *REORDERING]]
    expect(diff.locator(".ls-control")).to_have_text(named)
    expect(output).to_contain_text(f"ValueError: {MARKUP}")
    expect(output).to_contain_text(f"[stdout] {MARKUP}")
    expect(sidebar.replies.locator("code")).to_have_text([MARKUP, f"x = 1 # {named[5]}"])
    expect(sidebar.failures).to_contain_text(MARKUP)
    active = sidebar.panel.locator("img, script, a")
    expect(active).to_have_count(0)

    with page.expect_download() as download:
        sidebar.button("Export as Markdown").click()
    exported = mistune.html(download.value.path().read_text())
    assert html.escape(TAG) in exported
    assert not re.search("<(img|script|a)|\u202e", exported)

    sidebar.button("Threads").click()
    expect(sidebar.panel.locator(".ls-thread-title").first).to_contain_text(TAG)
    expect(active).to_have_count(0)
    assert page.evaluate("window.ran") is None
    assert fetched == []
