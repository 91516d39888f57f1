"""Every shape of interrupt, and every decision."""

import json

import nbformat
import pytest

from support.graphs import SPEC, Thread, interrupt_in, load_agent, reload, write_agent
from support.lab import reply_in
from support.notebooks import Notebook

ALL = ["reject", "edit", "respond", "approve"]
APPROVE, REJECT = {"type": "approve"}, {"type": "reject"}
REQUEST = {"name": "drop", "args": {"table": "a"}}

ASKS_WHAT_IT_IS_TOLD = """
import json
graph = chain(lambda state: say(json.dumps(interrupt(json.loads(state["messages"][-1].text)))))
"""

GUARDED = """
from langchain.agents.middleware import HumanInTheLoopMiddleware
rules = {{"insert_code_cell": True, "delete_cell": {{"allowed_decisions": ["approve", "reject"]}}}}
graph = agent(middleware=[HumanInTheLoopMiddleware(rules, interrupt_mode={mode!r})])
"""


def test_each_shape_gives_its_documented_frame_and_gets_its_decisions(lab):
    load_agent(lab, ASKS_WHAT_IT_IS_TOLD)
    config = {"action_name": "drop", "allowed_decisions": ["approve", "reject"]}
    legacy = {"action_request": REQUEST, "config": {"allow_accept": True, "allow_respond": True}}
    for value, requests, allowed, decision in [
        ({"action_requests": [REQUEST]}, [REQUEST], ALL, "approve"),
        (
            {"action_requests": [REQUEST], "allowed_decisions": ["approve"]},
            [REQUEST],
            ["approve"],
            "approve",
        ),
        (
            {"action_requests": [REQUEST], "review_configs": [config]},
            [REQUEST],
            ["reject", "approve"],
            "approve",
        ),
        ([legacy], [REQUEST], ["respond", "approve"], "accept"),
        ({"question": "Why?"}, [{"question": "Why?"}], ALL, "accept"),
        (7, [7], ALL, "accept"),
        *[(nothing, [], ALL, "accept") for nothing in [None, "", {}]],
    ]:
        thread = Thread(lab)
        configs = value.get("review_configs", []) if isinstance(value, dict) else []
        assert interrupt_in(thread.chat(json.dumps(value))) == {
            "action_requests": requests,
            "review_configs": configs,
            "allowed_decisions": allowed,
        }
        received = json.loads(reply_in(thread.resume({"type": "accept"})))
        assert received == {"decisions": [{"type": decision}]}


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_decisions_and_messages_settle_guarded_calls(lab, model, mode):
    load_agent(lab, GUARDED.format(mode=mode))
    notebook = Notebook(lab.root).write("'own'")

    def paused_on(*calls):
        model.script(list(calls), lambda request: "\n".join(request.results))
        thread = Thread(lab)
        return thread, interrupt_in(thread.chat())

    # A call that needs no approval still waits for the one ahead of it.
    thread, _ = paused_on(notebook.insert_code("1"), notebook.insert_code("2"), notebook.execute())
    assert notebook.load().cells[0].execution_count is None
    for misfit in [[APPROVE], [APPROVE, {"type": "edit"}], [APPROVE, {"type": "maybe"}]]:
        assert thread.post_resume(*misfit).status_code == 400
    edited = {"name": "insert_code_cell", "args": notebook.insert_code("3").args}
    thread.resume(APPROVE, {"type": "edit", "edited_action": edited})
    assert (notebook.sources, notebook.texts(2)) == (["'own'", "1", "3"], ["3"])
    assert thread.post_resume(APPROVE).status_code == 400

    thread, _ = paused_on(notebook.insert_code("4"))
    assert reply_in(thread.resume({"type": "respond", "message": "It is there."})) == "It is there."

    # With the insert rejected, index 1 is no longer the cell that was shown.
    thread, _ = paused_on(notebook.insert_code("5", cell_index=0), notebook.delete(1))
    assert "nothing was done" in reply_in(thread.resume(REJECT, APPROVE))

    thread, interrupt = paused_on(notebook.delete(0))
    assert interrupt["allowed_decisions"] == ["reject", "approve"]
    notebook.change(lambda cells: cells.insert(0, nbformat.v4.new_code_cell("'new'")))
    assert "nothing was done" in reply_in(thread.resume(APPROVE))

    thread, _ = paused_on(notebook.delete(0))
    assert "did not run" in reply_in(thread.chat("Leave it."))
    assert model.requests[-1].said_by("user")[-1] == "Leave it."
    assert notebook.sources == ["'new'", "'own'", "1", "3"]


def test_a_message_rejects_an_interrupt_and_is_never_taken_for_a_yes(lab, thread):
    load_agent(
        lab,
        """
        def work(state):
            said = state["messages"][-1].text
            if said == "plain":
                return say("dropped" if interrupt("Drop it?") else "kept")
            if said == "structured":
                return say(interrupt({"action_requests": [{}]})["decisions"][0]["type"])
            return say(said)
        graph = chain(work)
        """,
    )
    interrupt_in(thread.chat("plain"))
    assert reply_in(thread.chat("No.")) == "No."
    interrupt_in(thread.chat("structured"))
    assert reply_in(thread.chat(", then this")) == "reject, then this"


def test_a_breakpoint_asks_whether_to_go_on(lab, thread):
    load_agent(lab, "graph = chain(lambda state: say('ran'), interrupt_before=['step0'])")
    assert interrupt_in(thread.chat())["allowed_decisions"] == ["reject", "approve"]
    assert reply_in(thread.resume(APPROVE)) == "ran"


def test_an_approval_from_ask_survives_until_a_later_launch(account, launch):
    write_agent(account.workspace, ASKS_WHAT_IT_IS_TOLD)
    finished = account.run("-a", SPEC, "--ask", json.dumps(REQUEST))
    assert (finished.returncode, finished.stdout) == (2, "")
    assert finished.stderr.startswith("[note]")
    assert "drop" in finished.stderr
    thread = Thread(launch("-a", SPEC))
    [stored] = thread.lab.get("langstage-jupyter/threads").json()
    thread.id = stored["id"]
    assert json.loads(reply_in(thread.resume(REJECT))) == {"decisions": [REJECT]}


def test_an_in_memory_checkpointer_is_kept_and_its_dead_approval_is_refused(lab, thread):
    load_agent(
        lab,
        """
        from langgraph.checkpoint.memory import InMemorySaver
        count = lambda state: say(len(state["messages"]))
        graph = chain(count, lambda state: say(interrupt("Sure?")), checkpointer=InMemorySaver())
        """,
    )
    interrupt_in(thread.chat())
    reload(lab)
    assert thread.post_resume(APPROVE).status_code == 400
    assert reply_in(thread.chat()) == "1"
