"""The two agents that need no key, over `chat` and `resume`."""

import json

import pytest

from support.account import Account
from support.graphs import Thread, interrupt_in, reload
from support.lab import Lab, reply_in

ECHO, TOOLS = "langstage_core.demo.stub:graph", "langstage_core.demo.tools:graph"
COMPLETE = {"status": "complete", "outcome": "complete"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Gives one lab the demo of a spec, through its settings file and Reload."""
    lab = Lab(Account(tmp_path_factory.mktemp("demos"), {}))

    def choose(spec):
        (lab.root / "langstage.toml").write_text(f'agent.spec = "{spec}"')
        assert reload(lab)["ready"]
        return lab

    with lab:
        lab.wait_until_serving()
        yield choose


def values(frames, field):
    return [frame[field] for frame in frames if field in frame]


@pytest.mark.parametrize(("spec", "name"), [(ECHO, "Demo Agent"), (TOOLS, "Tool Demo Agent")])
def test_a_demo_echoes_word_by_word_without_the_context(demo, spec, name):
    lab = demo(spec)

    frames = lab.chat("[from a client]\ngood day", current_directory="data", selected_text="think")

    assert lab.health()["agent_name"] == name
    assert reply_in(frames) == "(demo agent) You said: good day"
    assert len(values(frames, "chunk")) == 6
    assert frames[-1] == COMPLETE


@pytest.mark.parametrize("decision", [{"type": "respond", "message": "Kim"}, {"type": "approve"}])
def test_the_tool_demo_asks_and_reports_the_answer(demo, decision):
    thread = Thread(demo(TOOLS))

    interrupt = interrupt_in(thread.chat("Think, use a tool and ASK ME"))
    refused = thread.post_resume({"type": "reject"})
    frames = thread.resume(decision)

    assert interrupt == {
        "action_requests": [{"action": "ask_user", "args": {"question": "What is your name?"}}],
        "review_configs": [],
        "allowed_decisions": ["respond", "approve"],
    }
    assert refused.status_code == 400
    assert json.loads(reply_in(frames).removeprefix("Resumed with")) == {"decisions": [decision]}
    assert frames[-1] == COMPLETE


def test_the_tool_demo_calls_its_tool_and_quotes_the_result(demo):
    query = "Think, then Use a Tool"

    frames = demo(TOOLS).chat(query)

    [result] = values(frames, "tool_result")
    assert values(frames, "tool_calls") == [
        [{"name": "demo_lookup", "args": {"query": query}, "id": "demo_lookup_1"}]
    ]
    assert json.loads(result) == {"query": query, "answer": "42", "source": "demo-kb"}
    assert result in reply_in(frames)
    assert frames[-1] == COMPLETE


def test_the_tool_demo_thinks_before_it_replies(demo):
    frames = demo(TOOLS).chat("rethinking")

    assert len(values(frames[:2], "reasoning")) == len(values(frames, "reasoning")) == 2
    assert reply_in(frames)
    assert frames[-1] == COMPLETE
