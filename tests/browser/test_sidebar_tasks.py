"""Background tasks in the sidebar."""

from playwright.sync_api import expect

from support.model import Hold
from support.notebooks import Notebook


def test_a_background_task_calls_for_review_and_tells_when_it_is_done(lab, model, screen, sidebar):
    notebook = Notebook(lab.root).write("x = 1")
    hold = Hold()
    model.script(notebook.modify(0, "x = 2"), [hold, "Changed."])
    page = screen.visit(notebook).page
    toasts = page.locator(".Toastify__toast")
    tasks = sidebar.button("Background tasks")
    sidebar.mode.select_option("ask")
    sidebar.input.fill("Double <b>it</b> *now*")
    sidebar.button("Run in background").click()
    # The browser would remember the mode for later tests.
    sidebar.mode.select_option("auto")
    sidebar.input.fill("My own draft")

    review = toasts.filter(has_text="“Double <b>it</b> *now*” needs your review.")
    review.get_by_role("button", name="Open").click()
    expect(tasks).to_have_attribute("data-marked", "true")
    expect(sidebar.task.get_by_role("list", name="Context", exact=True)).to_contain_text("analysis")
    sidebar.button("Approve").click()
    expect(page.locator(".jp-Notebook .cm-content")).to_have_text("x = 2")

    sidebar.button("Back to your chat").click()
    expect(sidebar.input).to_have_value("My own draft")
    expect(sidebar.messages).to_have_count(0)
    sidebar.clear()
    hold.release()
    expect(toasts.filter(has_text="“Double <b>it</b> *now*” is done.")).to_be_visible()
    expect(tasks).not_to_have_attribute("data-marked", "true")
    tasks.click()
    sidebar.cards("Done").filter(has_text="Double").click()
    expect(sidebar.replies).to_have_text(["Changed."])
