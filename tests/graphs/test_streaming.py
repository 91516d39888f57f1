"""What a graph says reaches the client, each thing once."""

from support.graphs import SPEC, load_agent, write_agent
from support.lab import reply_in
from support.model import Thinking, call


def test_text_reasoning_calls_and_results_stream_and_the_thread_is_remembered(lab, thread, model):
    health = load_agent(
        lab,
        '''
        def double(number: int) -> int:
            """Doubles it."""
            return 2 * number
        graph = agent(double, name="Doubler")
        ''',
    )
    assert (health["status"], health["agent_name"]) == ("healthy", "Doubler")
    model.script(
        [Thinking("I need the tool."), "One moment. ", call("double", number=21)],
        lambda request: f"It is {request.results[0]}.",
        lambda request: f"You first said {request.said_by('user')[0]}",
    )
    frames = thread.chat("Double 21.")
    assert reply_in(frames) == "One moment. It is 42."
    assert "".join(frame.get("reasoning", "") for frame in frames) == "I need the tool."
    [[announced]] = [frame["tool_calls"] for frame in frames if "tool_calls" in frame]
    [result] = [frame for frame in frames if "tool_result" in frame]
    assert (announced["name"], announced["args"]) == ("double", {"number": 21})
    assert (result["id"], result["tool_result"]) == (announced["id"], "42")
    assert reply_in(thread.chat("What did I say?")) == "You first said Double 21."


def test_sync_async_and_nested_nodes_each_speak_once(lab, thread, model):
    load_agent(
        lab,
        """
        import sqlite3
        from langchain.chat_models import init_chat_model
        from langgraph.checkpoint.sqlite import SqliteSaver
        async def second(state):
            return {"messages": [{"role": "assistant", "content": "two "}]}
        def third(state):
            return say(init_chat_model("anthropic:scripted").invoke("Count.").text)
        saver = SqliteSaver(sqlite3.connect("own.db", check_same_thread=False))
        graph = chain(lambda state: say("one "), chain(second), third, checkpointer=saver)
        """,
    )
    model.script("three and four", "again")
    frames = thread.chat()
    assert reply_in(frames) == "one two three and four"
    assert frames[0]["node"] == "step0"
    assert reply_in(thread.chat()) == "one two again"


def test_ask_prints_only_the_reply_and_gives_the_graph_its_settings(account):
    (account.workspace / ".env").write_text("FROM_DOTENV=yes\n")
    (account.workspace / "langstage.toml").write_text("[configurable]\ncolour = 'red'\n")
    write_agent(
        account.workspace,
        """
        print("importing")
        root = os.environ["LANGSTAGE_WORKSPACE_ROOT"]
        def first(state, config):
            os.system("echo from a child")
            return say(f"{os.environ['FROM_DOTENV']} {config['configurable']['colour']}")
        graph = chain(first, lambda state: say(root))
        """,
    )
    for spec in [SPEC, "agent:graph"]:
        finished = account.run("-a", spec, "--ask", "Hello")
        assert (finished.returncode, finished.stdout) == (0, f"yes red\n\n{account.workspace}\n")
        assert "importing\nfrom a child\n" in finished.stderr


def test_the_graphs_own_recursion_limit_holds(lab, thread):
    load_agent(lab, "graph = chain(*[lambda state: say('x')] * 5).with_config(recursion_limit=3)")
    assert thread.chat()[-1]["error"].startswith("GraphRecursionError: Recursion limit of 3")


def test_state_may_hold_frames_and_an_entrypoint_may_return_a_message(lab, thread):
    load_agent(
        lab,
        """
        import pandas
        from langgraph.func import entrypoint
        @entrypoint()
        def graph(state, previous=None):
            frame = pandas.concat([previous, pandas.DataFrame({"x": [1]})])
            return entrypoint.final(value=AIMessage(f"{len(frame)} rows"), save=frame)
        """,
    )
    assert [reply_in(thread.chat()) for _ in range(2)] == ["1 rows", "2 rows"]


def test_a_graph_that_says_nothing_is_pointed_out(account):
    write_agent(account.workspace, "graph = chain(lambda state: {})")
    assert "without a word" in account.run("-a", SPEC, "--ask", "Hello").stderr
