"""Kernels beside the default one, and a user who shares a kernel with the agent."""

import json
import sys
import uuid

from .account import write_json
from .notebooks import PYTHON, Notebook
from .waiting import wait_until

IPYKERNEL = ["-m", "ipykernel_launcher"]


def install_kernel(account, name, *arguments, language="python", **spec):
    """Install a kernel that Python runs with `arguments`, and return a notebook's entry for it."""
    argv = [sys.executable, *arguments, "-f", "{connection_file}"]
    spec |= {"argv": argv, "display_name": name, "language": language}
    write_json(account.jupyter_data / f"kernels/{name}/kernel.json", spec)
    return {"name": name, "display_name": name, "language": language}


def run_cells(route, *sources, kernelspec=PYTHON):
    """Write a notebook and run it from the top. Returns it, and what the model was told."""
    notebook = Notebook(route.root).write(*sources, kernelspec=kernelspec)
    return notebook, route.run(*map(notebook.execute, range(len(sources))))


def start_users_kernel(lab, notebook):
    session = {"path": notebook.path, "type": "notebook", "kernel": {"name": "python3"}}
    kernel = lab.post("api/sessions", session).json()["kernel"]["id"]
    return lab.connect(f"api/kernels/{kernel}/channels?session_id=user")


def send_as_user(channels, code):
    """Queue `code` as a tab does, and return the request's id."""
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    message = {"header": header | {"session": "user", "username": "user"}, "channel": "shell"}
    content = {"code": code, "silent": False}
    channels.send(json.dumps(message | {"content": content, "parent_header": {}, "metadata": {}}))
    return header["msg_id"]


def receive(channels, kind, request):
    """The content of the next message of a kind that answers the request."""

    def answer():
        message = json.loads(channels.recv())
        is_it = (message["msg_type"], message["parent_header"].get("msg_id")) == (kind, request)
        return is_it and message["content"]

    return wait_until(answer, f"a {kind} message")


def run_as_user(channels, code):
    """Start `code`, and return once it has printed."""
    receive(channels, "stream", send_as_user(channels, code))


def saving_after(edit):
    """Code that saves its own notebook as a user would, once `edit` has changed `cells`."""
    return (
        "import json, pathlib\nfile = pathlib.Path('analysis.ipynb')\n"
        f"saved = json.loads(file.read_text())\ncells = saved['cells']\n{edit}\n"
        "file.write_text(json.dumps(saved))\n"
    )


def wait_for_file(name):
    """Code that goes on once the file is there."""
    return f"import os, time\nwhile not os.path.exists({name!r}): time.sleep(0.01)\n"
