"""What the web page keeps across a reload."""

from playwright.sync_api import expect

from support.web_page import WebPage


def test_the_open_task_stays_open_and_a_closed_one_closed(serve, page):
    server = serve("--demo")
    server.wait_for(server.add_task("Count the files"), "done")
    web = WebPage(page).visit(server)
    web.tab("Board").click()
    web.cards("Done").click()
    expect(web.task_state).to_have_text("Done")

    web.tab("Plan").click()
    page.reload()
    expect(web.tab("Plan")).to_have_attribute("aria-selected", "true")
    web.tab("Board").click()
    expect(web.task.locator(".ls-reply")).to_contain_text("Count the files")

    web.control("All tasks").click()
    page.reload()
    expect(web.cards("Done")).to_be_visible()
    expect(web.task).to_have_count(0)
