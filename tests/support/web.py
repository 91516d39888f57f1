"""A running `langstage run`, and a client for it."""

import contextlib
import subprocess
import tempfile
import uuid
from pathlib import Path

import psutil

from .events import of_type
from .lab import HttpClient, frames_of, free_port, is_alive
from .waiting import PATIENCE, is_listening, wait_until

ENDINGS = {"complete", "error", "cancelled"}


class Client(HttpClient):
    def complete(self, content, **fields):
        response = self.post("api/chat/complete", {"content": content, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    def add_task(self, prompt, **fields):
        response = self.post("api/tasks", {"prompt": prompt, **fields})
        assert response.status_code == 201, response.text
        return response.json()["task_id"]

    def task(self, task_id):
        return self.get(f"api/tasks/{task_id}").json()

    def wait_for(self, task_id, state):
        """The task, once it is in this state."""

        def look():
            task = self.task(task_id)
            assert task["state"] != "failed" or state == "failed", task["error"]
            return task["state"] == state and task

        return wait_until(look, f"a task to be {state}")

    def session(self, session_id=None, **options):
        return Session(self, session_id or str(uuid.uuid4()), **options)


class Web(Client):
    """It serves the account's workspace, `root`, on a free port unless one is given."""

    def __init__(self, account, *args, env=None, port=None):
        self.account, self.root, self.port = account, account.workspace, port or free_port()
        super().__init__(f"http://127.0.0.1:{self.port}/")
        self._log = Path(tempfile.mkdtemp(dir=account.home)) / "log"
        with self._log.open("w") as log:
            self.process = account.start(
                *("run", "--no-browser", f"--port={self.port}", *args),
                program="langstage",
                env=env,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def log(self):
        return self._log.read_text()

    def wait_until_serving(self):
        def is_serving():
            assert self.process.poll() is None, self.log
            return is_listening(self.port)

        wait_until(is_serving, "the server to listen")
        self.get("api/health")
        return self

    def stop(self):
        self.http.close()
        if self.process.poll() is not None:
            return
        family = [self.process, *self.process.children(recursive=True)]
        try:
            self.process.terminate()
            self.process.wait(PATIENCE)
        finally:
            for process in filter(is_alive, family):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


class Session:
    """A session with its stream open. `frames` has what follows `session_init`."""

    def __init__(self, client, session_id, **options):
        self.client, self.id = client, session_id
        query = {"session_id": session_id}
        self._response = client.get("api/stream", params=query, stream=True, **options)
        self.frames = frames_of(self._response)
        assert next(self.frames) == {"type": "session_init", "session_id": session_id}

    def post(self, route, **fields):
        response = self.client.post(f"api/{route}", {"session_id": self.id, **fields})
        assert response.json() == {"status": "ok", "session_id": self.id}

    def until(self, *types):
        """The frames up to the first of one of these types, less other changes of files."""
        frames = []
        for frame in self.frames:
            if frame["type"] in types:
                return [*frames, frame]
            if frame["type"] != "file_changed":
                frames.append(frame)
        raise AssertionError(f"the stream ended after {frames}")

    def turn(self):
        return self.until(*ENDINGS)

    def chat(self, content="Go ahead.", **fields):
        self.post("chat", content=content, **fields)
        return self.turn()

    def decide(self, *decisions):
        self.post("chat/interrupt", decisions=decisions)
        return self.turn()

    def close(self):
        self._response.close()


def text_in(frames):
    return "".join(frame["content"] for frame in of_type("content", frames))
