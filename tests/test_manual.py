"""The examples of the README and the manual run as they stand, and their links lead somewhere."""

import json
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

import pytest

from support.lab import reply_in
from support.notebooks import Notebook
from support.story import ANSWER, Story
from support.terminal import Terminal
from support.waiting import PATIENCE, wait_until

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def examples_in(language, block):
    """Each command of a shell block, or any other block whole. Sample output has no language."""
    if language != "sh":
        return [textwrap.dedent(block)] if language else []
    lines = block.replace("\\\n", "").splitlines()
    return [" ".join(line.partition(" #")[0].split()) for line in lines if line.strip()]


EXAMPLES = {
    example
    for text in PAGES.values()
    for found in FENCE.findall(text)
    for example in examples_in(*found)
}

# These are slow, and another file runs them, some with its own graph, port or server.
ELSEWHERE = {
    r"python3 scripts/run\.py --demo|pip install \.": "tests/install/test_install.py",
    r"python3 scripts/test\.py": ".ci/run",
    r"# (echo|analyst|script|asker)\.py\b.*": "tests/graphs/test_guide.py",
    r"langstage-jupyter -a echo\.py:graph --verify": "tests/graphs/test_guide.py",
    r"langstage-jupyter -a echo\.py:graph": "tests/graphs/test_streaming.py",
    r"from langchain\.agents import .*run_app\(graph.*": "tests/web/test_python.py",
    r"langstage-jupyter --gateway-url=\S+": "tests/test_gateway.py",
    r"langstage-jupyter -a http://\S+": "tests/graphs/test_server.py",
    r"langshark --connect": "tests/inspector/test_langgraph_server.py",
}
# The benchmarks take half an hour, and the others need programs that the tests do not have.
NOT_RUN = [r"python3 scripts/bench\.py.*", r"(export OLLAMA_|ollama ).*", r"pip uninstall .*"]
HERE = []


def matching(pattern):
    return sorted(example for example in EXAMPLES if re.fullmatch(pattern, example, re.DOTALL))


def each(pattern):
    """Runs a test with each `example` that matches. With none, collection fails."""
    HERE.append(pattern)
    return pytest.mark.parametrize("example", matching(pattern), ids=lambda text: text[:60])


def arguments_of(command):
    return shlex.split(command)[1:]


def shell(account, script, **env):
    """What it prints, once it has succeeded."""
    variables = account.environment(env)
    variables["PATH"] = f"{account.command.parent}:{variables['PATH']}"
    options = {"cwd": account.workspace, "env": variables, "timeout": PATIENCE}
    finished = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def curl(account, example, server, **env):
    command, moved = re.subn(r"localhost:\d+", f"127.0.0.1:{server.port}", example)
    assert moved == 1
    return shell(account, command, **env)


def greeting_of(example, model):
    """What the agent that the command names says to "Hello"."""
    if "--demo" in example:
        return "(demo agent) You said: Hello"
    if " -a " in example:
        return "That is message 1."
    model.script("Welcome.")
    return "Welcome."


def test_every_example_is_accounted_for():
    patterns = [*HERE, *ELSEWHERE, *NOT_RUN]
    assert EXAMPLES - {example for pattern in patterns for example in matching(pattern)} == set()
    assert [pattern for pattern in patterns if not matching(pattern)] == []
    assert [file for file in ELSEWHERE.values() if not (ROOT / file).is_file()] == []


@each(r"langstage-jupyter( --demo)?")
def test_a_launch_answers(example, request, launch, model):
    arguments, greeting = arguments_of(example), greeting_of(example, model)
    lab = launch(*arguments) if arguments else request.getfixturevalue("lab")
    assert reply_in(lab.chat("Hello")) == greeting


@each(r"langstage run( --demo| -a agent\.py:graph)?")
def test_a_web_stage_answers(example, account, serve, model):
    [echo] = matching(r"# echo\.py\n.*")
    (account.workspace / "agent.py").write_text(echo)
    greeting = greeting_of(example, model)
    assert serve(*arguments_of(example)[1:]).complete("Hello")["content"] == greeting


@each(r'langstage-jupyter --ask "[^"]*sales\.csv[^"]*"')
def test_a_question_gets_an_analysis(example, account, model):
    story = Story(model, account.workspace)
    assert ANSWER in shell(account, example)
    story.assert_notebook_is_executed()


@each(r"langstage-jupyter --check-connection")
def test_the_connection_is_checked(example, account, lab):
    assert shell(account, example, **lab.settings).startswith("[ ok ]")


@each(r"langstage notebook (check|run) .*")
def test_notebooks_are_run_and_checked(example, account):
    names = [word for word in arguments_of(example) if word.endswith(".ipynb")]
    for name in names:
        Notebook(account.workspace, name).write(f"open('{name}.ran', 'w').close()")
    shell(account, example)
    assert sorted(file.stem for file in account.workspace.glob("*.ran")) == sorted(names)


@each(r"LANGSTAGE_MODEL_NAME=qwen3:8b langstage-jupyter")
def test_a_local_model_is_chosen(example, account, model):
    """The scripted model stands in for Ollama, and one turn for the launch."""
    model.needs_key = False
    model.script("Welcome.")
    assert shell(account, f"{example} --ask Hello", OLLAMA_HOST=model.url) == "Welcome.\n"
    assert model.requests[0].model == "qwen3:8b"


@each(r"langshark")
def test_the_inspector_shows_a_thread(example, account):
    account.run("--demo", "--ask", "Find me")
    terminal = Terminal(account, *arguments_of(example))
    try:
        terminal.shows("Find me").press("q").assert_restored()
    finally:
        terminal.close()


@each(r"langshark --json --flagged")
def test_the_inspector_prints_the_flagged_threads(example, account, model):
    model.script(*[Notebook(account.workspace).use("get_notebook_state")] * 3, "Done.")
    account.run("--ask", "Go in circles")
    account.run("--demo", "--ask", "Go straight")
    [thread] = json.loads(shell(account, example))
    assert "Go in circles" in json.dumps(thread)


@each(r"curl .*/langstage-jupyter/chat")
def test_a_chat_streams_under_jupyterlab(example, account, lab, model):
    model.script("Done.")
    lines = curl(account, example, lab, TOKEN=lab.token).splitlines()
    assert reply_in(json.loads(line[5:]) for line in lines if line.startswith("data:")) == "Done."


@each(r"curl \S+/api/chat/complete .*")
def test_a_turn_is_completed(example, account, serve, model):
    model.script("North.")
    assert json.loads(curl(account, example, serve()))["content"] == "North."


@each(r"curl \S+/api/tasks .*")
def test_a_task_is_done(example, account, serve, model):
    model.script("Refitted.")
    web = serve()
    task = json.loads(curl(account, example, web))
    assert web.wait_for(task["task_id"], "done")["result"] == "Refitted."


@each(r"curl \S+/api/cron .*")
def test_a_schedule_is_stored(example, account, serve):
    web = serve("--demo")
    made = json.loads(curl(account, example, web))
    assert [schedule["id"] for schedule in web.get("api/cron").json()] == [made["id"]]


@each(r"\[mcp\.servers\..*")
def test_both_kinds_of_mcp_server_give_their_tools(example, account, serve, lab, model):
    """Our own two stand in for the warehouse's and the wiki's."""
    settings, moved = re.subn(r'https://[^"]+', f"{lab.url}langstage-jupyter/mcp", example)
    assert moved == 1
    (account.home / ".langstage").mkdir()
    (account.home / ".langstage/config.toml").write_text(settings)
    uvx, langstage = account.home / "uvx", account.command.with_name("langstage")
    uvx.write_text(f"#!/bin/sh\nLANGSTAGE_CONFIG_HOME=none exec {shlex.quote(str(langstage))} mcp")
    uvx.chmod(0o755)
    web = serve(env={"PATH": account.home, "WAREHOUSE_TOKEN": "any", "WIKI_TOKEN": lab.token})

    def are_offered():
        model.script("Hello.")
        web.complete("Hello")
        return {"mcp_warehouse_read_cell", "mcp_wiki_read_cell"} <= set(model.requests[-1].tools)

    wait_until(are_offered, "both servers' tools")


@each(r":root \{.*")
def test_the_style_sheet_is_served_and_sets_what_the_page_uses(example, account, serve):
    (account.workspace / "theme.css").write_text(example)
    web = serve("--demo", "--custom-css=theme.css")
    [ours] = re.findall(r'"/(assets/style-\w+\.css)"', web.get("").text)
    used = re.findall(r"var\((--[\w-]+)", web.get(ours).text)
    assert web.get("api/custom-css").text == example
    assert set() < set(re.findall(r"--[\w-]+", example)) <= set(used)


@each(r"<!-- canvas-item: .*")
def test_the_canvas_file_is_read(example, account, serve):
    (account.workspace / ".canvas").mkdir()
    (account.workspace / ".canvas/canvas.md").write_text(example)
    [item] = serve("--demo").get("api/canvas/items").json()
    assert (item["type"], item["title"]) == ("image", "Sales")
    assert f"![Image]({item['file']})" in example


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link or picture that stays in the project."""
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", PAGES[page]))
    for target in re.findall(r'(?:\]\(|\b(?:src|srcset|href)=")([^)"\s]+)', prose):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}
