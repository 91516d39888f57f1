"""Says where in the user's own code something happened."""

import asyncio
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import Any

from ..channel import Line

_STUBS = "langstage_jupyter.stubs"
_OURS = str(Path(__file__).parent.parent)
_LIBRARIES = (*map(sysconfig.get_path, ["stdlib", "purelib", "platlib"]), _OURS, "<")


def of_frames(innermost_first: Iterable[tuple[FrameType, int]]) -> str:
    """Words such as " (agent.py, line 3)", or nothing if no frame is the user's."""
    for frame, line in innermost_first:
        if not frame.f_code.co_filename.startswith(_LIBRARIES):
            return _words(frame.f_code.co_filename, line)
    return ""


def of_thread(thread: threading.Thread) -> str:
    """Nothing for a thread that is waiting for one of our tools."""
    frame = sys._current_frames().get(thread.ident or 0)
    frames = list(traceback.walk_stack(frame)) if frame else []
    is_in_stub = any(frame.f_globals.get("__name__") == _STUBS for frame, _ in frames)
    return "" if is_in_stub else of_frames(frames)


def of_task(task: "asyncio.Task[Any]") -> str:
    frames = []
    awaited: Any = task.get_coro()
    while frame := getattr(awaited, "cr_frame", None):
        frames.append((frame, frame.f_lineno))
        awaited = getattr(awaited, "cr_await", None)
    return of_frames(reversed(frames))


def failure(error: BaseException, debug: bool, fix: str = "") -> Line:
    """What the engine reports of an exception."""
    place = of_frames(reversed(list(traceback.walk_tb(error.__traceback__))))
    text = str(error).rstrip(".")
    if isinstance(error, SyntaxError) and error.filename:
        text, place = error.msg, _words(error.filename, error.lineno)
    kind = type(error).__name__
    message = f"{kind}{': ' if text else ''}{text}{place}. {fix}".rstrip()
    details = "".join(traceback.format_exception(error)) if debug else None
    return {"kind": kind, "message": message, "traceback": details}


def _words(file: str, line: int | None) -> str:
    path = Path(file)
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return f" ({shown}, line {line})"
