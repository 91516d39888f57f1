"""The modes of `langstage-jupyter` that start no JupyterLab."""

import tomllib
from pathlib import Path

import pytest

from support.account import files_in
from support.lab import free_port

CARGO_TOML = Path(__file__).parent.parent / "Cargo.toml"


@pytest.mark.parametrize("flag", ["-V", "--version"])
def test_version_is_the_crates(account, flag):
    version = tomllib.loads(CARGO_TOML.read_text())["package"]["version"]

    finished = account.run("--ask", "not asked", flag)

    assert (finished.returncode, finished.stdout) == (0, f"langstage-jupyter {version}\n")


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_help_wins_over_other_modes(account, flag):
    finished = account.run("--version", flag)

    assert finished.returncode == 0
    for option in ["--demo", "--ask", "--check-connection", "--agent"]:
        assert option in finished.stdout


@pytest.mark.parametrize(
    "args",
    [
        ["--ask"],
        ["--ask", "--demo"],
        ["-a"],
        ["--agent="],
        ["-a", "no_attribute"],
        ["--demo", "-a", "langstage_jupyter.agent:agent"],
        ["--port", "0"],
        ["--port=65536"],
        ["--ServerApp.port=http"],
        ["--IdentityProvider.token=change-me"],
        ["--ServerApp.token", "Your-Token-Here"],
    ],
    ids=" ".join,
)
def test_bad_usage_exits_64(account, args):
    finished = account.run(*args)

    assert (finished.returncode, finished.stdout) == (64, "")
    assert finished.stderr.startswith("ERROR: ")
    assert files_in(account.workspace) == {}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--ask=--not an option", "--demo"], "--not an option"),
        (["--demo", "--ask", ""], ""),
        (["-a=langstage_jupyter.agent:agent", "--agent", "langstage_core.demo.stub:graph"], "hi"),
    ],
)
def test_options_take_both_forms_in_any_order(account, args, said):
    finished = account.run("--ask", "hi", *args)

    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.strip() == f"(demo agent) You said: {said}".strip()


def check_connection(account, url, token, **env):
    server = {"LANGSTAGE_JUPYTER_SERVER_URL": url, "LANGSTAGE_JUPYTER_TOKEN": token}
    finished = account.run("--check-connection", env=server | env)
    return finished.returncode, finished.stdout


def test_check_connection_passes_and_leaves_no_trace(account, lab):
    status, verdict = check_connection(account, lab.url, lab.token)

    assert (status, verdict[:6]) == (0, "[ ok ]")
    assert lab.token not in verdict
    assert (files_in(lab.root), lab.get("api/kernels").json()) == ({}, [])


def test_check_connection_tells_a_rejected_token(account, lab):
    status, verdict = check_connection(account, lab.url, "stale")

    assert (status, verdict[:6]) == (1, "[fail]")
    assert "LANGSTAGE_JUPYTER_TOKEN" in verdict


def test_check_connection_wants_an_http_url(account):
    status, verdict = check_connection(account, "localhost:8888", "token")

    assert (status, verdict[:6]) == (1, "[fail]")
    assert "http://" in verdict


def test_check_connection_names_a_url_that_leads_nowhere(account):
    url = f"http://127.0.0.1:{free_port()}"

    status, verdict = check_connection(account, url, "token")

    assert (status, verdict[:6]) == (1, "[fail]")
    assert url in verdict


def test_check_connection_passes_a_server_with_no_authentication(account, launch):
    lab = launch("--IdentityProvider.token=")

    status, verdict = check_connection(account, lab.url, None)

    assert (status, verdict[:6]) == (0, "[ ok ]")
    assert "auth" in verdict.lower()


def test_check_connection_tells_a_server_that_refuses_writes(account, launch):
    account.allow_only("read")
    lab = launch()

    status, verdict = check_connection(account, lab.url, lab.token)

    assert (status, verdict[:6]) == (1, "[fail]")
    assert "write" in verdict.lower()
