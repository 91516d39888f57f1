"""A running JupyterLab, and a client for it."""

import contextlib
import json
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psutil
import requests
import websocket

from .waiting import PATIENCE, wait_until

QUICK_IMPORTS = {"PYTHONPATH": Path(__file__).with_name("absent")}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def frames_of(response):
    """The JSON frames of an SSE response, as they arrive."""
    assert response.status_code == 200, response.text
    for line in response.iter_lines(chunk_size=None):
        if line and not line.startswith(b":"):
            assert line.startswith(b"data: "), line
            yield json.loads(line.removeprefix(b"data: "))


def reply_in(frames):
    return "".join(frame.get("chunk", "") for frame in frames)


class HttpClient:
    """`url` ends in a slash."""

    def __init__(self, url):
        self.url = url
        self.http = requests.Session()
        self.http.trust_env = False

    def request(self, method, route, **options):
        return self.http.request(method, self.url + route, timeout=PATIENCE, **options)

    def get(self, route, **options):
        return self.request("GET", route, **options)

    def post(self, route, body=None, **options):
        return self.request("POST", route, json=body, **options)


class Lab(HttpClient):
    """Started by the launcher, or with `plain=True` as `jupyter lab` is.

    It gets a port of the system's choosing, unless `scan=True` leaves the port to `args` or to the
    launcher. `url` ends in a slash, and `root` is the folder that it serves.
    """

    def __init__(self, account, *args, env=None, plain=False, scan=False):
        self.account = account
        self.runtime = Path(tempfile.mkdtemp(dir=account.home))
        self._known = set()
        super().__init__(url=None)
        command = (
            [account.python, "-m", "jupyterlab", "--allow-root"] if plain else [account.command]
        )
        variables = (QUICK_IMPORTS if plain else {}) | {"JUPYTER_RUNTIME_DIR": self.runtime}
        with (self.runtime / "out").open("w") as out, (self.runtime / "err").open("w") as err:
            self.process = psutil.Popen(
                [*command, *([] if scan else [f"--port={free_port()}"]), *args],
                cwd=account.workspace,
                env=account.environment(variables | (env or {})),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def wait_until_serving(self):
        self.info = wait_until(self._announcement, "the server to start")
        self.port, self.token = self.info["port"], self.info["token"]
        self.root = Path(self.info["root_dir"])
        scheme = "https" if self.info["secure"] else "http"
        self.url = f"{scheme}://127.0.0.1:{self.port}{self.info['base_url']}"
        if self.token:
            self.http.headers["Authorization"] = f"token {self.token}"
        wait_until(self._is_listening, "the server to listen")
        self.processes()
        return self

    def _announcement(self):
        assert self.process.poll() is None, self.stdout + self.stderr
        for file in self.runtime.glob("jpserver-*.json"):
            with contextlib.suppress(json.JSONDecodeError):
                return json.loads(file.read_text())
        return None

    def _is_listening(self):
        assert self.process.poll() is None, self.stdout + self.stderr
        family = socket.AF_UNIX if self.info["sock"] else socket.AF_INET
        with socket.socket(family) as probe:
            return probe.connect_ex(self.info["sock"] or ("127.0.0.1", self.port)) == 0

    @property
    def stdout(self):
        return (self.runtime / "out").read_text()

    @property
    def stderr(self):
        return (self.runtime / "err").read_text()

    @property
    def settings(self):
        """The variables that have another of the product's processes use this server."""
        return {"LANGSTAGE_JUPYTER_SERVER_URL": self.url, "LANGSTAGE_JUPYTER_TOKEN": self.token}

    def page_url(self, path=None):
        """Where a browser logs in to a fresh layout, with the file at `path` open."""
        return f"{self.url}lab{f'/tree/{path}' if path else ''}?reset&token={self.token}"

    def connect(self, route, **options):
        """Open a WebSocket, logged in unless `header` says otherwise."""
        options = {"header": {"Authorization": f"token {self.token}"}, **options}
        url = "ws" + self.url.removeprefix("http") + route
        opened = websocket.create_connection(url, PATIENCE, http_no_proxy=["*"], **options)
        return contextlib.closing(opened)

    def health(self):
        return self.get("langstage-jupyter/health").json()

    def start_chat(self, message, **fields):
        """Post a message, in a new thread unless one is given, and return its stream of frames."""
        body = {"message": message, "thread_id": str(uuid.uuid4()), **fields}
        return frames_of(self.post("langstage-jupyter/chat", body, stream=True))

    def chat(self, message, **fields):
        return list(self.start_chat(message, **fields))

    def sessions(self):
        return self.get("api/sessions").json()

    def processes(self):
        """All that this launch has started and that still runs, orphans seen earlier included."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self._known |= {psutil.Process(self.process.pid), *self.process.children(True)}
        return [process for process in self._known if is_alive(process)]

    def engine(self):
        """The engine's process, or `None` while there is none."""
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                if "--engine" in process.cmdline():
                    return process
        return None

    def clear(self):
        """Stop the kernels and empty the root, for the next test."""
        for session in self.sessions():
            self.request("DELETE", f"api/sessions/{session['id']}")
        for entry in self.root.iterdir():
            if entry.is_symlink() or entry.is_file():
                entry.unlink()
            elif entry.name != ".langstage":
                shutil.rmtree(entry)

    def stop(self):
        self.http.close()
        try:
            if self.process.poll() is None:
                self.processes()
                self.process.terminate()
                self.process.wait(PATIENCE)
        finally:
            for process in self.processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
