"""The Python glue: authentication, the engine's life, and the servers that it must work under."""

import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import requests
import websocket
from jupyter_server.auth import passwd

from support.account import Account
from support.environments import layer_over_ours
from support.lab import free_port, is_alive, reply_in
from support.model import Hold
from support.notebooks import ENDLESS_CELL, Notebook
from support.routes import ServerRoute
from support.waiting import wait_until

SOCKET = "langstage-jupyter/socket?page=test"


def assert_agent_runs_a_cell(lab, model):
    notebook = Notebook(lab.root)
    ServerRoute(model, lab).run(
        notebook.create(), notebook.insert_code("6 * 7"), notebook.execute()
    )
    assert notebook.texts(0) == ["42"]


def handshake_refusal(lab, **options):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        lab.connect(SOCKET, **options)
    return refusal.value.status_code


def log_in(lab, password=None):
    """Get a browser's cookies, and send the XSRF header as JupyterLab does."""
    lab.get("lab")
    lab.http.headers["X-XSRFToken"] = lab.http.cookies["_xsrf"]
    if password:
        lab.request("POST", "login", data={"password": password})


def statuses(lab, **headers):
    """The answers of all HTTP routes, which are read from their table so that none is missed."""
    table = (Path(__file__).parents[1] / "src/server/routes.rs").read_text()
    routes = re.findall(r'\.route\("/([\w/]+)", (get|post)', table)
    assert len(routes) > 10
    return {
        lab.request(method, f"langstage-jupyter/{route}", headers=headers).status_code
        for route, method in routes
        if route != "socket"
    }


@pytest.mark.parametrize("authorization", ["", "token wrong"])
def test_every_route_needs_jupyters_authentication(lab, authorization):
    lab.http.cookies.clear()

    assert statuses(lab, Authorization=authorization) == {403}
    assert handshake_refusal(lab, header={"Authorization": authorization}) == 403


def test_a_user_who_may_not_execute_may_not_use_the_agent(launch, account):
    account.allow_only("read", "write")
    lab = launch()

    assert lab.get("api/contents").status_code == 200
    assert statuses(lab) == {403}
    assert handshake_refusal(lab) == 403


def test_the_engine_listens_on_loopback_and_answers_only_the_extension(lab):
    assert lab.health()["ready"]
    connections = lab.engine().net_connections()
    [(host, port)] = [each.laddr for each in connections if each.status == psutil.CONN_LISTEN]

    assert host == "127.0.0.1"
    assert lab.http.get(f"http://{host}:{port}/health").status_code in (401, 403)


def test_the_page_socket_carries_a_threads_events(lab, model):
    model.script("Hi.")
    lab.chat("Hello", thread_id="watched")

    with lab.connect(SOCKET) as page:
        page.send(json.dumps({"type": "watch", "thread_id": "watched", "after": 0}))
        batch = next(got for got in map(json.loads, page) if got["type"] == "events")

    assert batch["events"][0]["event"]["message"] == "Hello"


def test_plain_jupyter_lab_works_under_a_prefix_with_a_proxy_set(launch, model):
    dead_proxy = f"http://127.0.0.1:{free_port()}"
    proxies = dict.fromkeys(["HTTP_PROXY", "http_proxy"], dead_proxy)

    lab = launch("--ServerApp.base_url=/user/langstage-jupyter/", plain=True, env=proxies)

    assert_agent_runs_a_cell(lab, model)


def test_a_server_with_no_token_works_and_keeps_its_cross_site_checks(launch, model):
    lab = launch("--IdentityProvider.token=", plain=True)
    chat = ("langstage-jupyter/chat", {"message": "Hello"})

    assert lab.post(*chat).status_code == 403
    log_in(lab)
    assert statuses(lab, Origin="http://elsewhere.test") == {404}
    assert handshake_refusal(lab, origin="http://elsewhere.test") == 403
    assert_agent_runs_a_cell(lab, model)


def test_a_server_with_only_a_password_works(launch, model):
    lab = launch(f"--PasswordIdentityProvider.hashed_password={passwd('sesame')}", plain=True)

    assert lab.token == ""
    assert lab.get("langstage-jupyter/health").status_code == 403
    log_in(lab, "sesame")
    assert_agent_runs_a_cell(lab, model)


def test_a_server_with_its_own_certificate_works(launch, model, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab"
    files = ["-keyout", key, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)

    lab = launch(f"--certfile={certificate}", f"--keyfile={key}", plain=True)
    lab.http.verify = str(certificate)

    assert_agent_runs_a_cell(lab, model)


def test_a_server_on_a_unix_socket_works(launch, model):
    # A socket's path may be only about 100 bytes long, which rules out `tmp_path`.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as unix:
        lab = launch(f"--sock={folder}/lab", plain=True, scan=True)
        notebook = Notebook(lab.root).write("6 * 7")
        model.script(notebook.execute(), "Done.")
        unix.connect(f"{folder}/lab")
        client = http.client.HTTPConnection("localhost")
        client.sock = unix

        login = {"Authorization": f"token {lab.token}"}
        client.request("POST", "/langstage-jupyter/chat", '{"message": "Run it"}', login)

        assert b'"complete"' in client.getresponse().read()
        assert notebook.texts(0) == ["42"]


def test_kernels_behind_a_gateway_work(launch, lab, model):
    gateway = [f"--gateway-url={lab.url}", f"--GatewayClient.auth_token={lab.token}"]

    assert_agent_runs_a_cell(launch(*gateway, plain=True), model)


def test_a_client_that_hangs_up_midway_harms_nothing(lab, model):
    hold = Hold()
    model.script(["Early ", hold, "late."], "Fine.")
    logged = len(lab.stderr)
    body = {"message": "Hello", "thread_id": "abandoned"}

    with lab.post("langstage-jupyter/chat", body, stream=True):
        hold.wait_until_reached()
    hold.release()

    assert reply_in(lab.chat("Hello")) == "Fine."
    assert "Traceback" not in lab.stderr[logged:]


def test_kernel_sockets_send_without_delay(launch, account, model):
    account.configure_jupyter(_REPORT_NODELAY)
    lab = launch()

    assert_agent_runs_a_cell(lab, model)
    assert "TCP_NODELAY is True" in lab.stderr


_REPORT_NODELAY = """
import socket
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

class Reporting(ZMQChannelsWebsocketConnection):
    def connect(self):
        tcp = self.websocket_handler.ws_connection.stream.socket
        option = tcp.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        self.log.warning("TCP_NODELAY is %s", bool(option))
        return super().connect()

c.ServerApp.kernel_websocket_connection_class = Reporting
"""


def test_a_crashed_engine_is_restarted_and_does_not_repeat_its_run(launch, model):
    lab = launch()
    notebook = Notebook(lab.root).write(ENDLESS_CELL)
    model.script(notebook.execute(), "Back.")
    frames = lab.start_chat("Run it", thread_id="crashed")
    wait_until((lab.root / "started").exists, "the cell to start")
    crashed = lab.engine()

    with lab.connect(SOCKET) as page:
        crashed.kill()
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            list(frames)
        wait_until(lambda: page.recv() == "", "the page's socket to close")

    wait_until(lambda: lab.health()["ready"], "a new engine")
    assert lab.engine().pid != crashed.pid
    assert reply_in(lab.chat("Are you there?", thread_id="crashed")) == "Back."
    [result] = model.requests[1].said_by("tool")
    assert "unknown" in result.lower()


def test_the_engine_ends_when_the_server_is_killed(launch):
    lab = launch(plain=True)
    assert lab.health()["ready"]
    engine = lab.engine()

    lab.process.kill()

    wait_until(lambda: not is_alive(engine), "the engine to end")


def test_a_missing_engine_is_reported_until_it_is_installed(launch, account, model, tmp_path):
    """The second environment sees this one's packages and Jupyter files, but not its commands."""
    other = tmp_path / "other"
    layer_over_ours(other)
    for folder in ["etc", "share"]:
        (other / folder).symlink_to(f"{sys.prefix}/{folder}")
    lab = launch(plain=True, account=Account(other, model.environment(), other / "bin"))

    health = lab.health()

    assert "no langstage-jupyter command" in health.pop("message")
    assert health == {"status": "agent_not_loaded", "agent_loaded": False, "ready": False}
    assert lab.post("langstage-jupyter/chat", {"message": "Hello"}).status_code == 503
    assert handshake_refusal(lab) == 503
    (other / "bin/langstage-jupyter").symlink_to(account.command)
    wait_until(lambda: lab.health()["ready"], "the engine to start")
