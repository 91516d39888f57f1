"""Runs that could hang or lie: kernels that die, restart, ignore us or belong to someone else."""

import signal
import threading

import nbformat
import psutil

from support.kernels import (
    IPYKERNEL,
    install_kernel,
    receive,
    run_as_user,
    run_cells,
    send_as_user,
    start_users_kernel,
    wait_for_file,
)
from support.lab import is_alive
from support.notebooks import ENDLESS_CELL, Notebook
from support.relay import Relay
from support.routes import LocalRoute, ServerRoute, assert_succeeded, failed
from support.waiting import wait_until

WRITE_PID = "import os\nwith open('pid', 'w') as file: file.write(str(os.getpid()))\n"
OLD_OUTPUT = [nbformat.v4.new_output("stream", text="old\n")]

TERSE_KERNEL = """
from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

class Terse(Kernel):
    implementation = implementation_version = banner = ""
    language_info = {"name": "terse"}

    def _publish_execute_input(self, *_):
        pass

    async def do_execute(self, code, *_, **__):
        self.send_response(self.iopub_socket, "display_data", {"data": {"text/plain": code}})
        self.send_response(self.iopub_socket, "stream", {"text": "no name"})
        return {"status": "ok"}

IPKernelApp.launch_instance(kernel_class=Terse)
"""


def once_there(file, action):
    """A step that has `action` done in the background, when a cell has made the file."""

    def act():
        wait_until(file.exists, file.name)
        action()

    return threading.Thread(target=act, daemon=True).start


def test_a_kernel_killed_between_calls_is_replaced_and_the_model_told(route, notebook):
    notebook.write(WRITE_PID + "kept = 1", "open('runs', 'a').write('x'); 'kept' in dir()")

    def kill():
        kernel = psutil.Process(int((route.root / "pid").read_text()))
        kernel.kill()
        wait_until(lambda: not is_alive(kernel), "the kernel to end")

    first, second = route.run(notebook.execute(0), kill, notebook.execute(1))

    assert_succeeded([first, second])
    assert "variables" not in first
    assert "variables and imports are gone" in second
    assert notebook.texts(1) == ["False"]
    assert (route.root / "runs").read_text() == "x"


def test_a_kernel_restarted_or_shut_down_between_calls_is_told_of(lab, model):
    # Like R's, this kernel does not name itself anew when it restarts.
    nameless = install_kernel(lab.account, "nameless", *IPYKERNEL, "--Session.session=same")
    notebook = Notebook(lab.root).write("1", kernelspec=nameless)

    def restart():
        assert lab.post(f"api/kernels/{lab.sessions()[0]['kernel']['id']}/restart").ok

    def cull():
        assert lab.request("DELETE", f"api/kernels/{lab.sessions()[0]['kernel']['id']}").ok

    run = notebook.execute()
    results = ServerRoute(model, lab).run(run, restart, run, run, cull, run)

    assert_succeeded(results)
    assert ["are gone" in result for result in results] == [False, True, False, True]


def test_a_cell_that_ignores_its_interrupt_is_told_of_and_nothing_queues(route_with):
    route = route_with(LANGSTAGE_EXECUTE_TIMEOUT="1")
    deaf = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n" + ENDLESS_CELL

    notebook, (stuck, later) = run_cells(route, deaf, "open('ran', 'w')")

    assert "ignored its interrupt" in stuck
    assert "restart" in stuck
    assert failed(later)
    assert "restart" in later
    assert notebook.texts(0) == ["started\n"]
    assert not (route.root / "ran").exists()


def test_ctrl_c_stops_the_cell_and_runs_no_further_tool(account, model):
    notebook = Notebook(account.workspace).write(ENDLESS_CELL)
    model.script([notebook.execute(), notebook.insert_code("later")])
    asking = account.start("--ask", "Go ahead.")
    wait_until((account.workspace / "started").exists, "the cell to start")

    asking.send_signal(signal.SIGINT)

    assert asking.wait() == 1
    assert notebook.texts(0) == ["started\n", "KeyboardInterrupt"]
    assert len(notebook.sources) == 1


def test_neither_sides_failure_is_passed_off_on_the_other(lab, model):
    notebook = Notebook(lab.root).write(
        "open('ours', 'w').close()\n" + wait_for_file("go") + "1 / 0",
        nbformat.v4.new_code_cell("'new'", outputs=OLD_OUTPUT),
    )
    theirs = []
    with start_users_kernel(lab, notebook) as channels:
        run_as_user(channels, "print('ready')")

        def queue_behind_ours():
            theirs.append(send_as_user(channels, "1"))
            (lab.root / "go").touch()

        def fail_ahead_of_ours():
            theirs.append(receive(channels, "execute_reply", theirs[0])["status"])
            # A failure does this until the queue is empty, which is too short a time to aim at.
            run_as_user(channels, "get_ipython().kernel._aborting = True; print('failed')")

        _, aborted = ServerRoute(model, lab).run(
            once_there(lab.root / "ours", queue_behind_ours),
            notebook.execute(0),
            fail_ahead_of_ours,
            notebook.execute(1),
        )

    assert theirs[1] == "ok"
    assert failed(aborted)
    assert "aborted" in aborted
    assert notebook.texts(1) == ["old\n"]


def test_a_run_whose_idle_is_lost_finishes_and_says_so(route):
    lose_idle = (
        "kernel = get_ipython().kernel\npublish = kernel._publish_status\n"
        "def skip(*_, **__): kernel._publish_status = publish\n"
        "kernel._publish_status = skip\nprint('done')"
    )

    notebook, (lost, after) = run_cells(route, lose_idle, "1")

    assert_succeeded([lost, after])
    assert "output may be missing" in lost
    assert "missing" not in after
    assert notebook.texts(0) == ["done\n"]


def test_a_servers_rate_limit_is_told_of(launch, account, model):
    lab = launch(
        "--ServerApp.jpserver_extensions=langstage_jupyter=False",
        "--ZMQChannelsWebsocketConnection.iopub_data_rate_limit=1000",
        plain=True,
    )

    _, [result] = run_cells(LocalRoute(model, account, lab.settings), "print('x' * 100_000)")

    assert "rate limit dropped" in result


def test_a_bash_notebook_runs_on_its_own_kernel(route):
    bash = install_kernel(route.account, "bash", "-m", "bash_kernel", language="bash")

    notebook, results = run_cells(route, "name=world", 'echo "$name"', "false", kernelspec=bash)

    assert notebook.texts(1) == ["world\n"]
    assert ["ERROR" in result for result in results] == [False, False, True]
    assert [cell.execution_count for cell in notebook.load().cells] == [1, 2, 3]


def test_a_kernel_may_leave_out_optional_fields(route):
    terse = install_kernel(route.account, "terse", "-c", TERSE_KERNEL, language="terse")

    notebook, results = run_cells(route, "echo", kernelspec=terse)

    assert_succeeded(results)
    assert notebook.texts(0) == ["echo", "no name"]


def test_a_run_goes_on_over_a_connection_that_drops_and_returns(lab, account, model):
    code = "print('before', flush=True)\nopen('runs', 'a').write('x')\n" + wait_for_file("go")
    notebook = Notebook(lab.root).write(code + "print('after', flush=True)\nopen('end', 'w');")
    with Relay(lab) as relay:

        def drop_until_the_cell_has_ended():
            relay.cut()
            kernel = f"api/kernels/{lab.sessions()[0]['kernel']['id']}"
            wait_until(lambda: lab.get(kernel).json()["connections"] == 0, "the server to notice")
            (lab.root / "go").touch()
            wait_until((lab.root / "end").exists, "the cell to end")
            relay.is_up.set()

        [result] = LocalRoute(model, account, relay.environment).run(
            once_there(lab.root / "runs", drop_until_the_cell_has_ended), notebook.execute()
        )

    assert not failed(result)
    assert "connection to the kernel dropped" in result
    assert notebook.texts(0)[0].endswith("after\n")
    assert (lab.root / "runs").read_text() == "x"
