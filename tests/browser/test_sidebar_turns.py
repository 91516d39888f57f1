"""Turns in the sidebar: streaming, steps, the queue, Stop, failures and the status light."""

import re

from playwright.sync_api import expect

from support.model import ApiError, Hold, Thinking
from support.notebooks import Notebook
from support.sidebar import Sidebar

SLOW_PLOT = """\
import base64, os, time
from IPython.display import Image, display
while not os.path.exists('go'):
    time.sleep(0.01)
time.sleep(0.1)
print(*range(40), sep='\\n')
display(Image(base64.b64decode(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
)))"""


def test_a_turn_shows_its_parts_in_order_and_each_step_opens(lab, model, screen, sidebar):
    notebook = Notebook(lab.root).write(SLOW_PLOT, "a = 1\n1 / 0")
    hold = Hold()
    model.script(
        [Thinking("Run both."), "First ", hold, "I run.", notebook.execute(0), notebook.execute(1)],
        ["Now a repair.", notebook.modify(1, "a = 1\n1 / a")],
        "All done.",
    )
    page = sidebar.page
    expect(sidebar.light).to_have_attribute("data-state", "ready")

    sidebar.send("Run <b>it</b>")
    expect(sidebar.replies).to_have_text(["First"])
    hold.release()
    expect(sidebar.steps.nth(0)).to_have_attribute("data-state", "running")
    expect(sidebar.steps.nth(1)).to_have_attribute("data-state", "waiting")
    (lab.root / "go").touch()
    sidebar.wait_idle()

    expect(
        sidebar.log.locator(".ls-message-text, .ls-reasoning, .ls-reply, .ls-step-line")
    ).to_have_text(
        [
            "Run <b>it</b>",
            "Reasoning",
            "First I run.",
            re.compile(r"^Ran cell 1 · [\d.]+ s$"),
            re.compile(r"ell 2.*failed$"),
            "Now a repair.",
            re.compile(r"cell 2 \+1 .1$"),
            "All done.",
        ]
    )
    expect(sidebar.panel.get_by_role("status")).to_have_text("Done: All done.")
    ran, failed, edited = sidebar.steps.all()
    expect(failed).to_have_attribute("data-state", "failed")

    for opener in sidebar.log.locator(".ls-disclosure").all():
        opener.click()
    expect(sidebar.log.locator(".ls-reasoning")).to_contain_text("Run both.")
    expect(ran.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(ran.locator("pre")).to_contain_text("38\n39")
    expect(ran.locator("pre")).not_to_contain_text("10\n11")
    ran.get_by_role("button", name="earlier lines").click()
    expect(ran.locator("pre")).to_contain_text("10\n11")
    expect(failed.locator("pre")).to_contain_text("ZeroDivisionError")
    expect(edited.locator("del")).to_have_text("-1 / 0")
    expect(edited.locator("ins")).to_have_text("+1 / a")

    edited.get_by_role("button", name="Go to the cell").click()
    expect(page.locator(".jp-Cell.jp-mod-active .cm-content")).to_contain_text("1 / a")
    ran.get_by_role("button", name="Go to the cell").click()
    expect(page.locator(".jp-Cell.jp-mod-active .cm-content")).to_contain_text("base64")
    page.evaluate("jupyterapp.commands.execute('notebook:delete-cell')")
    ran.get_by_role("button", name="Go to the cell").click()
    expect(sidebar.panel).to_contain_text("That cell is no longer in analysis.ipynb.")
    screen.wait_until_open(notebook)


def test_messages_queue_behind_a_turn_and_wait_for_the_user_after_stop(model, sidebar):
    first, third = Hold(), Hold()
    model.script(["One", first], "Two", ["Three", third], "Four")

    for message in ["one", "two", "unwanted", "three", "four"]:
        sidebar.send(message)
    expect(sidebar.queue).to_have_text(["Next two", "Next unwanted", "Next three", "Next four"])
    sidebar.button("Discard").nth(1).click()
    first.release()
    expect(sidebar.replies).to_have_text(["One", "Two", "Three"])
    sidebar.stop()
    sidebar.wait_idle()

    expect(sidebar.log).to_contain_text("Stopped.")
    expect(sidebar.button("Stop")).to_have_count(0)
    expect(sidebar.queue).to_have_text(["Not sent four"])
    sidebar.button("Send now").click()
    sidebar.wait_idle()
    expect(sidebar.messages).to_have_text(["one", "two", "three", "four"])
    expect(sidebar.replies.last).to_have_text("Four")


def test_the_keys_of_the_input(model, sidebar):
    model.script(ApiError(400, "invalid_request_error", "Credit is <low>."), "Back.", "Yes.")
    page = sidebar.page

    sidebar.ask("first")
    expect(sidebar.failures).to_contain_text("Credit is <low>.")
    sidebar.button("Retry").click()
    expect(sidebar.replies).to_have_text(["Back."])
    expect(sidebar.button("Retry")).to_have_count(0)

    expect(sidebar.input).to_be_focused()
    devtools = page.context.new_cdp_session(page)
    devtools.send(
        "Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    )
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    devtools.send("Input.insertText", {"text": "日本"})
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("too")
    expect(sidebar.input).to_have_value("日本\ntoo")
    sidebar.button("Send").click()
    sidebar.wait_idle()
    expect(sidebar.messages).to_have_text(["first", "first", "日本\ntoo"])

    # In a recalled message of two lines, Up first moves to its top line.
    for key, value in [
        ("ArrowUp", "日本\ntoo"),
        ("ArrowUp", "日本\ntoo"),
        ("ArrowUp", "first"),
        ("ArrowDown", "日本\ntoo"),
        ("ArrowDown", ""),
        ("x", "x"),
        ("ArrowUp", "x"),
    ]:
        page.keyboard.press(key)
        expect(sidebar.input).to_have_value(value)


def test_the_light_names_the_fix_and_follows_a_crash_and_a_shutdown(launch, model, page):
    lab = launch(env={"ANTHROPIC_API_KEY": None})
    sidebar = Sidebar(page).visit(lab)

    expect(sidebar.panel).to_have_css("width", "364px")
    expect(sidebar.panel).to_have_css("min-width", "250px")
    expect(sidebar.light).to_have_attribute("data-state", "setup")
    expect(sidebar.light).to_have_attribute("title", re.compile("ANTHROPIC_API_KEY"))
    expect(sidebar.picker).to_contain_text("ANTHROPIC_API_KEY")

    (lab.root / ".env").write_text(f"ANTHROPIC_API_KEY={model.environment()['ANTHROPIC_API_KEY']}")
    sidebar.button("Reload agent").click()
    expect(sidebar.light).to_have_attribute("data-state", "ready")
    expect(sidebar.picker).to_have_count(0)

    model.script(["Half", Hold()], "Still here.")
    sidebar.send("hello")
    expect(sidebar.replies).to_have_text(["Half"])
    lab.engine().kill()
    sidebar.wait_idle()
    sidebar.ask("again")
    expect(sidebar.replies.last).to_have_text("Still here.")
    expect(sidebar.light).to_have_attribute("data-state", "ready")

    lab.stop()
    expect(sidebar.light).to_have_attribute("data-state", "down")
    expect(sidebar.light).to_have_attribute("title", re.compile("does not answer"))
    sidebar.send("anyone?")
    expect(sidebar.queue).to_have_text(["Not sent anyone?"])
