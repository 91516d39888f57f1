"""Runs another project's server on loopback for as long as a test needs it."""

import contextlib
import os
import signal
import subprocess
import sys

from .waiting import is_listening, wait_until


@contextlib.contextmanager
def serving(account, port, *command, env=None):
    with (account.home / f"{port}.log").open("w+") as log:
        options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        variables = account.environment(env)
        process = subprocess.Popen(
            command, cwd=account.workspace, env=variables, start_new_session=True, **options
        )
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), command[0])
            assert process.poll() is None
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
