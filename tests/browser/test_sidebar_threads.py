"""Threads in the sidebar: reloads, restarts, the list, export and long transcripts."""

from playwright.sync_api import expect

from support.model import Hold
from support.sidebar import Sidebar
from support.waiting import wait_until


def test_a_reload_keeps_the_stream_and_what_is_unsent_and_a_restart_the_thread(launch, model, page):
    lab = launch()
    hold = Hold()
    model.script(["Before ", hold, "and after."], "Once.")
    sidebar = Sidebar(page).visit(lab)
    sidebar.send("remember me")
    expect(sidebar.replies).to_have_text(["Before"])
    sidebar.send("queued")
    sidebar.input.fill("half a\nthought")

    page.reload()
    sidebar.open()
    expect(sidebar.replies).to_have_text(["Before"])
    expect(sidebar.button("Stop")).to_be_visible()
    expect(sidebar.input).to_have_value("half a\nthought")
    hold.release()
    sidebar.wait_idle()
    expect(sidebar.replies).to_have_text(["Before and after."])
    expect(sidebar.queue).to_have_text(["Not sent queued"])
    sidebar.button("Send now").click()
    sidebar.wait_idle()

    wait_until(
        lambda: "langstage-jupyter:thread" in lab.get("lab/api/workspaces/default").text,
        "JupyterLab to save its workspace",
    )
    lab.stop()
    restarted = launch()
    page.goto(f"{restarted.url}lab?token={restarted.token}")
    sidebar.open()
    expect(sidebar.messages).to_have_text(["remember me", "queued"])
    expect(sidebar.replies).to_have_text(["Before and after.", "Once."])


def test_threads_are_listed_renamed_exported_and_deleted(lab, model, sidebar):
    model.script("About **pears**.", "About plums.")
    page = sidebar.page
    sidebar.ask("fruit: pears")
    sidebar.clear()
    expect(sidebar.messages).to_have_count(0)
    sidebar.ask("fruit: plums")
    assert "pears" not in str(model.requests[-1].messages)

    page.keyboard.press("Alt+Shift+H")
    expect(sidebar.panel.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("fruit")
    titles = sidebar.panel.locator(".ls-thread-title")
    expect(titles).to_have_text(["fruit: plums", "fruit: pears"])
    sidebar.button("Rename fruit: pears").press("Enter")
    page.keyboard.type("Fruit <i>one</i>\n")
    expect(titles).to_contain_text(["Fruit <i>one</i>"])
    page.keyboard.press("Enter")
    expect(sidebar.replies).to_have_text(["About pears."])
    expect(sidebar.input).to_be_focused()

    with page.expect_download() as download:
        sidebar.button("Export as Markdown").click()
    assert download.value.suggested_filename == "fruit-i-one-i.md"
    exported = download.value.path().read_text()
    assert "> fruit: pears" in exported
    assert "About **pears**." in exported

    sidebar.button("Threads").click()
    page.keyboard.type("fruit")
    sidebar.button("Delete Fruit <i>one</i>").press("Enter")
    sidebar.button("Delete").click()
    expect(titles).to_have_text(["fruit: plums"])
    page.keyboard.press("Escape")
    expect(sidebar.panel.get_by_role("list", name="Suggestions")).to_be_visible()

    model.script("Once.", "Anew.")
    sidebar.ask("deleted by another page")
    newest = lab.get("langstage-jupyter/threads").json()[0]
    lab.post("langstage-jupyter/threads/delete", {"thread_id": newest["id"]}).raise_for_status()
    sidebar.ask("and written to again")
    expect(sidebar.replies).to_have_text(["Anew."])


def test_a_long_thread_opens_at_its_end_and_streams_without_moving_a_reader(lab, model, sidebar):
    hold = Hold()
    model.script(*[f"reply {n}" for n in range(45)], ["Start\n\n", hold, "More\n\n" * 40, "End"])
    for n in range(45):
        lab.chat(f"message {n}", thread_id="long")
    sidebar.button("Threads").click()
    sidebar.panel.get_by_title("message 0").click()

    expect(sidebar.replies.last).to_have_text("reply 44")
    expect(sidebar.replies.last).to_be_in_viewport()
    expect(sidebar.messages).to_have_count(30)
    sidebar.send("go on")
    expect(sidebar.replies.last).to_have_text("Start")
    sidebar.button("Show earlier messages").click()
    expect(sidebar.replies.first).to_have_text("reply 0")
    reading = sidebar.log.get_by_text("message 17")
    expect(reading).to_be_in_viewport()
    place = reading.bounding_box()

    hold.release()
    expect(sidebar.replies.last).to_contain_text("End")
    assert reading.bounding_box() == place
    sidebar.button("Go to the end").click()
    expect(sidebar.replies.last.get_by_text("End")).to_be_in_viewport()
