"""The built-in agent in the sidebar: first run, modes, waits, plans and variables."""

import json
import re

from playwright.sync_api import expect

from support.account import files_in
from support.model import API_KEY, ApiError, Cut, Hold, Stop, call
from support.notebooks import Notebook
from support.sidebar import Sidebar


def plan(*statuses):
    todos = zip(["Load <b>it</b>", "Check"], statuses, strict=True)
    return call("write_todos", todos=[{"content": text, "status": state} for text, state in todos])


def test_a_first_run_leads_from_a_key_to_a_turn_that_asks_first(launch, account, model, page):
    lab = launch(env={"ANTHROPIC_API_KEY": None, "LANGSTAGE_MODEL_NAME": None})
    model.names = ["large", "small"]
    model.script(
        [call("write_file", path=name, content="x") for name in ["a.txt", "b.txt"]],
        call("write_file", path="c.txt", content="x"),
        Notebook(lab.root).write("1").execute(),
    )
    sidebar = Sidebar(page).visit(lab)
    key = sidebar.picker.get_by_label("API key")
    sidebar.mode.select_option("Ask first")
    sidebar.send("Write them.")
    expect(sidebar.queue).to_have_text(["After set-up Write them."])

    key.fill("mistyped")
    key.press("Enter")
    expect(sidebar.picker.get_by_role("alert")).to_contain_text("401")
    key.fill(API_KEY)
    sidebar.button("List models").click()
    sidebar.picker.get_by_role("listbox", name="Models").select_option("small")
    sidebar.button("Use this model").click()

    cards = sidebar.log.locator(".ls-card")
    expect(cards).to_have_count(2)
    assert not (lab.root / "a.txt").exists()
    sidebar.button("Always in this thread Allows edits").first.click()
    expect(sidebar.button("Always in this thread Allows edits and runs")).to_be_visible()
    assert sorted(file.name for file in lab.root.glob("*.txt")) == ["a.txt", "b.txt", "c.txt"]
    assert model.requests[-1].body["model"] == "small"

    stored = account.home / ".langstage/sidebar.json"
    assert json.loads(stored.read_text())["ANTHROPIC_API_KEY"] == API_KEY
    assert stored.stat().st_mode & 0o777 == 0o600
    in_browser = page.evaluate("JSON.stringify([localStorage, sessionStorage, location])")
    assert API_KEY not in in_browser + lab.stderr + str(files_in(lab.root))

    page.reload()
    expect(sidebar.open().mode).to_have_value("ask")
    model.script(ApiError(401, "authentication_error", "revoked"))
    sidebar.button("Approve").click()
    sidebar.button("Change model or key").click()
    sidebar.button("Forget the key").click()
    expect(sidebar.light).to_have_attribute("data-state", "setup")
    assert API_KEY not in stored.read_text()


def test_a_long_task_shows_its_plan_waits_and_cost_and_goes_on(notebook, screen, sidebar, model):
    screen.visit(notebook.write("sales = [120, 80]", "print(len(sales))"))
    hold = Hold()
    model.script(
        [plan("in_progress", "pending"), call("execute_cells", notebook_path=notebook.path)],
        ["A false start", hold, Cut()],
        [plan("completed", "in_progress"), notebook.insert_code("sum(sales)", execute=True)],
        ["It is", Stop("length")],
        ApiError(429, "rate_limit_error", "Slow down.", headers={"retry-after": "90"}),
        "Two numbers.",
    )

    sidebar.send("Add them up.")
    expect(sidebar.replies).to_have_text(["A false start"])
    expect(sidebar.plan).to_have_text(["Load <b>it</b>, in progress", "Check, to do"])
    hold.release()
    sidebar.wait_idle()
    expect(sidebar.replies).to_have_text(["It is"])
    expect(sidebar.log.locator(".ls-receipt")).to_have_text(re.compile(r" s · [\d.]+k? tokens$"))
    sidebar.button("What the agent was told").click()
    expect(sidebar.log.locator(".ls-briefing")).to_contain_text("print(len(sales))")
    ran, added = sidebar.steps.all()
    added.locator(".ls-disclosure").click()
    expect(added.locator("pre")).to_contain_text(["+sum(sales)", "200"])

    sidebar.button("Continue").click()
    timer = sidebar.log.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"rate limit.*again in \d+ s"))
    expect(timer).not_to_have_text(timer.text_content())
    expect(sidebar.plan).to_have_text(["Load <b>it</b>, done", "Check, in progress"])
    sidebar.stop()
    expect(timer).to_have_count(0)

    ran.locator(".ls-disclosure").click()
    ran.get_by_role("button", name="Undo this change").click()
    expect(ran).to_have_attribute("data-undone", "true")
    expect(screen.prompts).to_have_text(["[ ]:", "[ ]:", "[3]:"])

    sidebar.input.press_sequentially("What is @sal")
    expect(sidebar.options.first).to_have_text(re.compile("^sales list"))
    screen.page.keyboard.press("Enter")
    expect(sidebar.input).to_have_value("What is @sales ")
    screen.page.keyboard.press("Enter")
    expect(sidebar.replies.last).to_have_text("Two numbers.")
    expect(sidebar.messages).to_have_text(["Add them up.", "Continue.", "What is @sales"])
    assert re.search(r"^sales\b.*list", model.requests[-1].said_by("user")[-1], re.MULTILINE)
