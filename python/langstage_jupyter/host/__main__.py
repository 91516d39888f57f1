"""Takes over stdin and stdout for the engine, loads the graph, and serves it."""

import atexit
import faulthandler
import gc
import os
import sys
import threading
from typing import Any, NoReturn

from ..channel import Channel, Line
from ..deferring import defer
from . import places
from .loading import load

_SLOW_IMPORT_SECONDS = 10


def main() -> None:
    channel = _take_standard_streams()
    setup = channel.receive() or _leave()
    threading.Thread(target=_listen, args=[channel], daemon=True).start()
    try:
        graph = _load(channel, setup)
        from .server import Server

        if problem := Server.objection(graph, setup["graph"]["spec"]):
            channel.send({"type": "not_runnable", "kind": "NotRunnable", "message": problem})
            _leave()
        server = Server(graph, channel, setup)
        channel.handle = server.handle
        if setup["enters_workspace"]:
            os.chdir(setup["workspace"])
        server.serve()
    except BaseException as error:
        fix = "Fix that and try again."
        channel.send({"type": "fatal", **places.failure(error, setup["debug"], fix)})
    _leave()


def _take_standard_streams() -> Channel:
    """From here on, what the agent prints goes to stderr, and what it reads is empty."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(outgoing)
    return Channel(incoming, outgoing)


def _listen(channel: Channel) -> None:
    """Starts before the import, so that the process ends with the engine even if that hangs."""
    channel.listen()
    _leave()


def _load(channel: Channel, setup: Line) -> Any:
    def report() -> None:
        channel.send({"type": "slow", "place": places.of_thread(threading.main_thread())})

    watchdog = threading.Timer(_SLOW_IMPORT_SECONDS, report)
    watchdog.daemon = True
    watchdog.start()
    # Imports make many objects and little garbage, so collecting during them only costs time.
    gc.disable()
    # A third of LangGraph's import: the models of LangSmith's whole API, and a command line.
    defer("langsmith.types")
    defer("httpx._main", "main")
    try:
        return load(setup)
    finally:
        watchdog.cancel()
        gc.freeze()
        gc.enable()


def _leave() -> NoReturn:
    """An ordinary exit would wait for a tool that is stuck in its thread."""
    if tracers := sys.modules.get("langchain_core.tracers.langchain"):
        tracers.wait_for_all_tracers()
    atexit._run_exitfuncs()
    os._exit(0)


main()
