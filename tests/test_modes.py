"""The status, stdout and stderr of each launcher mode and usage error, word for word."""

import re
import shlex
import signal
import textwrap

import pytest

from support.graphs import write_agent
from support.lab import free_port
from support.waiting import PATIENCE

GRAPHS = """
silent = chain(lambda state: {}, name="Silent")
failing = chain(lambda state: 1 / 0)
talking = chain(lambda state: print("working") or say("Hello."), name="Talker")
asking = chain(lambda state: interrupt("Why?"), name="Asker")
"""

# Each is the arguments, the status, and then the lines of stdout (1|) and of stderr (2|).
SNAPSHOTS = """
$ --help
exit 0
1| Start JupyterLab with an agent in its sidebar.
1|
1| Usage: langstage-jupyter [OPTIONS] [JUPYTERLAB OPTIONS]
1|
1|   --demo              Use the demo agent, which needs no key. It repeats your
1|                       message, and runs a fenced code block in a notebook.
1|   -a, --agent SPEC    Use your own LangGraph graph: file.py:graph or module:graph.
1|   --ask PROMPT        Run one turn with no browser and no server, and print the reply.
1|   --show-config       Print each setting and where it is from. Takes --json.
1|   --verify            Load the agent and run one short turn.
1|   --serve-check       Do that through a temporary Jupyter server.
1|   --check-connection  Check the server that LANGSTAGE_JUPYTER_SERVER_URL names.
1|   -V, --version       Print the version.
1|   -h, --help          Print this help.
1|
1| Every other option goes to JupyterLab, such as --no-browser, --port 9000 or
1| --notebook-dir DIR. Without --port, the first free one from 8888 is used.
1|
1| Choose the model in the sidebar, or set it in the environment or in a .env file:
1|
1|   ANTHROPIC_API_KEY=...                  Claude, the default
1|   LANGSTAGE_MODEL_NAME=PROVIDER:MODEL    openai, google, openrouter, ollama and
1|                                          others, each with its usual key variable
1|   LANGSTAGE_AGENT_MODE=ask               Ask before each change; or read_only
1|
1| Exit codes: 0 success, 1 failure, 2 paused for a human, 64 bad usage.

$ --verify --version
exit 0
1| langstage-jupyter <version>

$ --ask hi --verify --show-config
exit 0
1| agent_spec = null [default]
1| agent_module = langstage_jupyter.agent [default]
1| agent_variable = null [default]
1| workspace_root = . [default]
1| state_dir = null [default]
1| debug = false [default]
1| model_name = anthropic:claude-sonnet-4-6 [default]
1| model_temperature = 0.0 [default]
1| model_context_tokens = null [default]
1| agent_mode = auto [default]
1| agent_max_steps = 100 [default]
1| task_concurrency = 3 [default]
1| virtual_mode = true [default]
1| execute_timeout = 300.0 [default]

$ --demo --ask hello
exit 0
1| (demo agent) You said: hello
2| [ ok ] The turn is complete.

$ -a agent.py:talking --ask hello
exit 0
1| Hello.
2| working
2| [ ok ] The turn is complete.

$ -a agent.py:failing --ask hello
exit 1
2| [fail] ZeroDivisionError: division by zero (agent.py, line 3).

$ -a langstage_core.demo.tools:graph --ask 'ask me'
exit 2
2| [note] The agent has paused for a human. To answer, open this thread in the sidebar or the \
web stage.
2|   ask_user {"question":"What is your name?"}

$ --ask hello
exit 1
2| [fail] Anthropic needs a key, and ANTHROPIC_API_KEY is not set. Set it in the environment \
or a .env file, or fill in the chat's API key field. A local model, or --demo, needs none.

$ --ask hello --serve-check --verify -a agent.py:talking
exit 0
1| [ ok ] Talker loads and answers.
2| working

$ --verify -a agent.py:asking
exit 0
1| [ ok ] Asker loads, and has paused for a human.

$ --verify -a agent.py:silent
exit 1
1| [fail] Silent finished without a word or a tool call. Have it add an AI message to "messages".

$ --verify -a agent.py:chain
exit 1
1| [fail] agent.py:chain is a function, not a compiled LangGraph graph. Name a compiled graph.

$ --verify -a missing.py:graph
exit 1
1| [fail] FileNotFoundError: there is no agent file <workspace>/missing.py. Fix that and try again.

$ --verify
exit 1
1| [fail] Anthropic needs a key, and ANTHROPIC_API_KEY is not set. Set it in the environment \
or a .env file, or fill in the chat's API key field. A local model, or --demo, needs none.

$ --check-connection --serve-check
exit 0
1| [ ok ] Demo Agent answers through JupyterLab.

$ --serve-check -a missing.py:graph
exit 1
1| [fail] FileNotFoundError: there is no agent file <workspace>/missing.py. Fix that and try again.

$ --demo --ask Analyse sales.csv
exit 64
2| ERROR: "sales.csv" has no meaning without JupyterLab. Check its spelling, and put quotes around \
the prompt.

$ --ask
exit 64
2| ERROR: --ask needs a value. Write --ask=VALUE for one that starts with a dash.

$ -a --demo
exit 64
2| ERROR: -a needs a value. Write -a=VALUE for one that starts with a dash.

$ --agent=
exit 64
2| ERROR: "" is not an agent spec. Write file.py:graph or module:graph.

$ -a agent.py
exit 64
2| ERROR: "agent.py" is not an agent spec. Write file.py:graph or module:graph.

$ -a agent.py:2nd
exit 64
2| ERROR: "agent.py:2nd" is not an agent spec. Write file.py:graph or module:graph.

$ --demo -a agent.py:talking
exit 64
2| ERROR: --demo and --agent each choose the agent. Give only one.

$ --port
exit 64
2| ERROR: --port needs a value.

$ --port 0
exit 64
2| ERROR: --port must be a whole number from 1 to 65535, not "0".

$ --ServerApp.port=http
exit 64
2| ERROR: --ServerApp.port must be a whole number from 1 to 65535, not "http".

$ --IdentityProvider.token=ChangeMe
exit 64
2| ERROR: the Jupyter token is a placeholder that anyone can guess. Remove it to get a random \
one, or set your own.
"""


def masked(text, account):
    for unstable, mask in [(account.workspace, "<workspace>"), (account.python.parent, "<bin>")]:
        text = text.replace(str(unstable), mask)
    text = re.sub(r"(localhost:|127\.0\.0\.1:|port=)\d+", r"\1<port>", text)
    return re.sub(r"(?<=langstage-jupyter )\d\S+", "<version>", text)


def snapshot(account, finished):
    lines = [f"exit {finished.returncode}"]
    for mark, text in [("1|", finished.stdout), ("2|", finished.stderr)]:
        lines += [f"{mark} {line}".rstrip() for line in text.splitlines()]
    return masked("\n".join(lines), account)


def cases():
    """A backslash at the end of a line joins it to the next, as in any Python string."""
    for block in SNAPSHOTS.strip().split("\n\n"):
        command, _, expected = block.partition("\n")
        yield pytest.param(shlex.split(command)[1:], expected, id=command[2:])


@pytest.mark.parametrize(("args", "expected"), list(cases()))
def test_a_command_says_exactly_this(account, args, expected):
    write_agent(account.workspace, GRAPHS)

    finished = account.run(*args, env={"ANTHROPIC_API_KEY": None, "LANGSTAGE_MODEL_NAME": None})

    assert snapshot(account, finished) == expected


def test_check_connection_tells_its_outcomes_apart(account, lab):
    def check(url, token):
        server = {"LANGSTAGE_JUPYTER_SERVER_URL": url, "LANGSTAGE_JUPYTER_TOKEN": token}
        return snapshot(account, account.run("--check-connection", "--ask=unused", env=server))

    verdicts = [
        check(lab.url, lab.token),
        check(lab.url, "stale"),
        check(f"{lab.url}team", lab.token),
        re.sub(r"\(.*\)", "(<cause>)", check(f"http://127.0.0.1:{free_port()}", lab.token)),
    ]

    assert [verdict.replace("http://127.0.0.1:<port>", "<url>") for verdict in verdicts] == [
        "exit 0\n1| [ ok ] The Jupyter server at <url> answers, takes the token and allows writes.",
        "exit 1\n1| [fail] The Jupyter server at <url> rejected the token. Set "
        "LANGSTAGE_JUPYTER_TOKEN to the one that `jupyter server list` shows.",
        "exit 1\n1| [fail] The address <url>/team answers, but not as a Jupyter server "
        "(HTTP 404). Check the "
        "port in LANGSTAGE_JUPYTER_SERVER_URL, and that it ends with the server's base_url.",
        "exit 1\n1| [fail] The Jupyter server at <url> is unreachable (<cause>). Start it, correct "
        "LANGSTAGE_JUPYTER_SERVER_URL, or unset that to work without a server.",
    ]


def test_a_launch_prints_its_banner_and_ctrl_c_exits_0(account, launch):
    (account.workspace / "langstage.toml").write_text(
        'colour = "red"\n[agent]\nspec = "langstage_core.demo.stub:graph"'
    )
    lab = launch("--allow-root")

    lab.process.send_signal(signal.SIGINT)

    assert lab.process.wait(PATIENCE) == 0
    assert re.sub(r"<bin>/\S+", "<python>", masked(lab.stdout, account)) == textwrap.dedent("""\
        langstage-jupyter <version>
          URL        http://localhost:<port>
          Token      ******** (`jupyter server list` shows it)
          Folder     <workspace>
          Agent      Demo Agent (from agent.spec in <workspace>/langstage.toml, line 3)
          Command    <python> -m langstage_jupyter.lab --ServerApp.port=<port> \
--ServerApp.port_retries=0 \
--allow-root
        """)
    assert masked(lab.stderr, account).startswith(
        "note: ignored colour in <workspace>/langstage.toml, line 1: no such setting.\n"
    )
