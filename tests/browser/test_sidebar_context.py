"""What a message carries: chips, mentions, images, and questions asked from a cell."""

import json

from playwright.sync_api import expect

from support.notebooks import Notebook

PASTE_IMAGE = """async (input, width) => {
    const canvas = new OffscreenCanvas(width, 100);
    canvas.getContext('2d').fillRect(0, 0, 50, 50);
    const blob = width ? await canvas.convertToBlob() : 'not an image';
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([blob], 'image.png', { type: 'image/png' }));
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
}"""


def last_message(model):
    return model.requests[-1].said_by("user")[-1]


def test_chips_show_what_is_sent_and_can_be_removed(lab, model, screen, sidebar):
    notebook = Notebook(lab.root, "study/fit.ipynb").write("alpha = 1", "beta = 2")
    (lab.root / "study/tools.py").write_text("one\ntwo\nthree\n")
    model.script("1", "2", "3")
    screen.command("filebrowser:go-to-path", path="study")
    page = screen.visit(notebook).page
    page.locator(".jp-Cell .cm-content").nth(1).click()
    page.keyboard.press("Shift+Home")
    expect(sidebar.chips).to_have_text(["study", "fit.ipynb", "Cell 2", "Selection"])

    page.keyboard.press("Control+Shift+A")
    expect(sidebar.input).to_be_focused()
    sidebar.ask("with")
    assert "Currently focused file: study/fit.ipynb" in last_message(model)
    assert "Current directory: study" in last_message(model)
    assert "beta = 2" in last_message(model)

    for label in ["study", "fit.ipynb", "Selection"]:
        sidebar.button(f"Remove {label}").click()
    expect(sidebar.chips).to_have_count(0)
    sidebar.ask("without")
    assert last_message(model) == "without"

    page.locator(".jp-DirListing-item", has_text="tools.py").dblclick()
    page.locator(".jp-FileEditor .cm-line", has_text="two").click()
    for key in ["Home", "Shift+ArrowDown", "Shift+ArrowDown"]:
        page.keyboard.press(key)
    expect(sidebar.chips).to_have_text(["study", "tools.py", "2 lines selected"])
    with page.expect_request("**/langstage-jupyter/send*") as sent:
        sidebar.ask("lines")
    assert sent.value.post_data_json["selection_metadata"] == "lines_2-3"


def test_files_and_cells_are_mentioned_and_images_pasted(lab, model, screen, sidebar):
    notebook = Notebook(lab.root).write("alpha = 1", "beta = 2")
    model.script("Seen.")
    page = screen.visit(notebook).page
    options = sidebar.options
    sidebar.input.press_sequentially("@analysis")
    expect(options).to_have_text(["analysis.ipynb"])
    sidebar.input.fill("")
    (lab.root / "data/raw").mkdir(parents=True)
    (lab.root / "data/raw/sales 2024.csv").write_text("a,b\n")

    sidebar.input.press_sequentially("Load @sal")
    expect(options).to_have_text(["sales 2024.csv data/raw/"])
    page.keyboard.press("Enter")
    page.keyboard.type("in @")
    expect(options).to_contain_text(["Cell 1", "Cell 2", "analysis.ipynb"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    expect(sidebar.input).to_have_value("Load @sales 2024.csv in @cell 2 ")
    expect(sidebar.chips).to_contain_text(["sales 2024.csv", "cell 2"])

    sidebar.input.evaluate(PASTE_IMAGE, 0)
    expect(sidebar.panel.get_by_role("alert")).to_contain_text("That image cannot be read")
    sidebar.input.evaluate(PASTE_IMAGE, 9000)
    expect(sidebar.button("Remove image 1")).to_be_visible()
    page.keyboard.press("Enter")
    sidebar.wait_idle()

    assert "data/raw/sales 2024.csv" in last_message(model)
    assert "beta = 2" in last_message(model)
    assert "image/png" in json.dumps(model.requests[-1].body["messages"])
    expect(sidebar.log.get_by_alt_text("Attached image")).to_have_js_property("naturalWidth", 1568)


def test_fix_and_explain_ask_about_the_cell_on_screen(lab, model, screen, sidebar):
    notebook = Notebook(lab.root).write("print('ear' + 'ly')\n'la' + 'te'", "{}['to' + 'tal']")
    model.script("1", "2", "3", [notebook.modify(1, "0"), notebook.execute(1)], "Fixed.")
    page = screen.visit(notebook).page
    cells = page.locator(".jp-Notebook .jp-Cell")
    fix = cells.get_by_role("button", name="Fix", exact=True)
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    sidebar.run_command("Run All Cells")
    expect(fix).to_have_count(1)

    cells.first.locator(".jp-OutputArea-output", has_text="late").click(button="right")
    page.get_by_role("menuitem", name="Explain This Output").click()
    expect(sidebar.replies).to_have_count(1)
    assert "late" in last_message(model)
    assert "early" not in last_message(model)

    cells.first.locator(".cm-content").click()
    page.keyboard.press("Alt+Shift+E")
    expect(sidebar.replies).to_have_count(2)
    assert "'la' + 'te'" in last_message(model)

    cells.get_by_role("button", name="Explain", exact=True).click()
    expect(sidebar.replies).to_have_count(3)
    fix.click()
    expect(sidebar.replies.last).to_have_text("Fixed.")
    assert "KeyError: 'total'" in last_message(model)
    assert "\x1b" not in last_message(model)
    expect(fix).to_have_count(0)
    expect(sidebar.messages).to_have_text(
        [
            "Explain the output of cell 1.",
            "Explain cell 1.",
            "Explain the error in cell 2.",
            "Fix the error in cell 2.",
        ]
    )
