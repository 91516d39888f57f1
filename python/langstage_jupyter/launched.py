"""What a server does differently when the `langstage-jupyter` command started it."""

import asyncio
import os
import signal
import threading

from jupyter_server.serverapp import ServerApp


def adopt_token(server: ServerApp) -> None:
    """Take the launcher's token, and leave it out of what kernels and terminals inherit.

    Call it before extensions load, because JupyterLab copies the token into its page then.
    """
    if token := os.environ.pop("LANGSTAGE_LAUNCH_TOKEN", None):
        server.config[server.identity_provider_class.__name__].token = token


def stop_with_launcher(server: ServerApp) -> None:
    """Stop the server and its kernels on a signal, or when the launcher's pipe ends."""
    loop = asyncio.get_running_loop()
    first_request = threading.Lock()

    def stop(*_: object) -> None:
        # A signal and the end of the pipe often come together, and Jupyter cannot stop twice.
        if first_request.acquire(blocking=False):
            loop.call_soon_threadsafe(server.stop)

    # On Windows, a read that waits on stdin itself can hang the loading of a DLL.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch_pipe() -> None:
        while os.read(pipe, 1024):
            pass
        stop()

    # With no terminal on stdin, Jupyter would leave on Ctrl-C without stopping its kernels.
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch_pipe, name="langstage-launcher", daemon=True).start()
