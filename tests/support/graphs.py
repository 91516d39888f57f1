"""LangGraph agents for tests, written into a workspace."""

import textwrap
import uuid

from .lab import frames_of

_PRELUDE = """\
import os
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from langstage_jupyter.notebook_tools import *

def chain(*nodes, **options):
    builder = StateGraph(MessagesState)
    builder.add_sequence([(f"step{index}", node) for index, node in enumerate(nodes)])
    return builder.add_edge(START, "step0").compile(**options)

def say(text):
    return {"messages": [AIMessage(str(text))]}

def agent(*tools, **options):
    from langchain.agents import create_agent
    return create_agent("anthropic:scripted", [*NOTEBOOK_TOOLS, *tools], **options)
"""

SPEC = "agent.py:graph"


def write_agent(root, source):
    """`source` may use what the prelude defines, and its own lines count from 2."""
    (root / "prelude.py").write_text(_PRELUDE)
    (root / "agent.py").write_text("from prelude import *\n" + textwrap.dedent(source).lstrip("\n"))


def load_agent(lab, source):
    """Put a new agent into a lab that runs `SPEC`, and return its health."""
    write_agent(lab.root, source)
    return reload(lab)


def reload(lab):
    assert lab.post("langstage-jupyter/reload").json()["status"] == "success"
    while "still being imported" in (health := lab.health())["message"]:
        pass
    return health


class Thread:
    def __init__(self, lab):
        self.lab, self.id = lab, str(uuid.uuid4())

    def start(self, message):
        return self.lab.start_chat(message, thread_id=self.id)

    def chat(self, message="Go ahead."):
        return list(self.start(message))

    def post_resume(self, *decisions):
        body = {"thread_id": self.id, "decisions": decisions}
        return self.lab.post("langstage-jupyter/resume", body, stream=True)

    def resume(self, *decisions):
        return list(frames_of(self.post_resume(*decisions)))

    def stop(self):
        assert self.lab.post("langstage-jupyter/cancel", {"thread_id": self.id}).ok


def interrupt_in(frames):
    assert frames[-1] == {"status": "complete", "outcome": "interrupted"}, frames
    return frames[-2]["interrupt"]
