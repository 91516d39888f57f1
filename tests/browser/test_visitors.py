"""An MCP client at work in a notebook that the user has open."""

from playwright.sync_api import expect

from support.mcp_clients import over_http, over_stdio


def test_its_edits_land_in_the_tab_and_show_in_the_sidebar_with_undo(
    screen, sidebar, notebook, lab, model
):
    screen.visit(notebook.write("a = 20"))
    screen.type(0, " + 1")
    screen.run(0)
    expect(screen.prompts).to_have_text(["[1]:"])

    with over_http(lab, "Other") as other, over_stdio(lab.account, name="<b>Coder") as client:
        assert "a = 20 + 1" in other.text(notebook.read(0))
        plot = "import matplotlib.pyplot as plt; plt.plot([a]); 2 * a"
        assert "42" in client.text(notebook.insert_code(plot, execute=True))

    expect(screen.outputs.locator("img")).to_be_visible()
    sidebar.button("Show the steps of <b>Coder").click()
    sidebar.step("Added and ran cell 2").get_by_role("button").first.click()
    expect(sidebar.log.locator("ins")).to_contain_text("2 * a")
    sidebar.button("Undo this change").click()
    screen.expect_sources(["a = 20 + 1"])

    model.script("Hello.")
    sidebar.ask("Hi.")
    expect(sidebar.replies).to_have_text(["Hello."])
    expect(sidebar.steps).to_have_count(0)
