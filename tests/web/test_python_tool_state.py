"""Databases that the Python `langstage` 0.13.60 wrote, by `outside/record_python_tool.py`."""

import json
import shutil
from pathlib import Path

import pytest

from support.events import of_type
from support.web import text_in

FIXTURES = Path(__file__).parents[1] / "fixtures/python_tool"
APPROVAL = {"decisions": [{"type": "approve"}]}


def restore(account, name, files=("tasks.db", "checkpoints.db")):
    """Returns what that tool listed as its tasks, by title."""
    (account.workspace / ".langstage").mkdir()
    for file in files:
        shutil.copy(FIXTURES / name / file, account.workspace / ".langstage")
    shutil.copy(FIXTURES / "agent.py", account.workspace)
    return {
        task["title"]: task for task in json.loads((FIXTURES / name / "tasks.json").read_text())
    }


@pytest.mark.parametrize("files", [("tasks.db", "checkpoints.db"), ("tasks.db",)])
def test_every_task_and_schedule_is_there_and_the_demo_runs_none(account, serve, files):
    tasks = restore(account, "own_graph", files)
    [schedule] = json.loads((FIXTURES / "own_graph/cron.json").read_text())

    web = serve("--demo")

    tasks["hang"]["state"] = "queued"
    assert {task["title"]: task for task in web.get("api/tasks").json()} == tasks
    [listed] = web.get("api/cron").json()
    assert listed == schedule | {"next_run": listed["next_run"], "made_for": listed["made_for"]}
    assert (
        text_in(web.get(f"api/tasks/{tasks['plain']['task_id']}/events").json())
        == "Noted.2 messages."
    )
    web.request("DELETE", f"api/cron/{schedule['id']}")
    web.stop()
    again = serve("--demo")
    assert (again.get("api/cron").json(), len(again.get("api/tasks").json())) == ([], len(tasks))
    assert (web.root / ".langstage/tasks.db").read_bytes() == (
        FIXTURES / "own_graph/tasks.db"
    ).read_bytes()


def test_the_users_graph_goes_on_with_its_threads_and_tasks(account, serve):
    ids = {title: task["task_id"] for title, task in restore(account, "own_graph").items()}
    web = serve("-a", "agent.py:graph")

    assert web.post(f"api/tasks/{ids['review']}/resume", APPROVAL).ok

    results = {
        title: web.wait_for(ids[title], "done")["result"]
        for title in ("hang", "review", "child", "Nightly")
    }
    assert (results["hang"], results["review"]) == (
        "Noted.\n\n2 messages.",
        "Noted.\n\nDecided: approve.",
    )
    assert sorted((web.root / "notes").read_text().splitlines()) == ["child", "sum up"]
    assert web.complete("More", session_id="chat")["content"].endswith("5 messages.")


def test_the_default_agents_threads_are_transcripts_that_ours_goes_on_with(account, serve, model):
    [task] = restore(account, "default_agent").values()
    web = serve()
    model.script("Made.", "Hello again.")

    [thread] = web.get("api/page/threads").json()
    frames = web.session("chat", headers={"Last-Event-ID": "0"}).turn()
    web.post(f"api/tasks/{task['task_id']}/resume", APPROVAL)

    assert (thread["id"], thread["title"]) == ("chat", "What is here?")
    assert (text_in(frames), of_type("tool_end", frames)[0]["name"]) == (
        "Let me look.It is empty.",
        "ls",
    )
    assert web.wait_for(task["task_id"], "done")["result"] == "Made."
    assert (web.root / "made").read_text() == "approved\n"
    web.complete("Hello", session_id="chat")
    assert ("assistant", "You are welcome.") in model.requests[-1].messages
