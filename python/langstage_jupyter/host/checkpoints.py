"""Gives a graph a checkpointer that works under asyncio."""

import asyncio
import functools
import sqlite3
from collections.abc import Callable, Coroutine
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

_METHODS = ["get_tuple", "put", "put_writes", "delete_thread", "get_delta_channel_history"]


async def checkpointer_for(graph: Any, path: str) -> Any:
    """The graph's own, or else the workspace's."""
    saver = graph.checkpointer
    if not isinstance(saver, BaseCheckpointSaver):
        connection = sqlite3.connect(path, timeout=10, check_same_thread=False)
        connection.execute("PRAGMA synchronous = NORMAL")
        # A data scientist's state holds frames and NumPy numbers, which only pickle can store.
        saver = SqliteSaver(connection, serde=JsonPlusSerializer(pickle_fallback=True))
    try:
        await saver.aget_tuple({"configurable": {"thread_id": "", "checkpoint_ns": ""}})
    except NotImplementedError:
        methods = {f"a{name}": _in_thread(getattr(type(saver), name)) for name in _METHODS}
        saver.__class__ = type(type(saver).__name__, (type(saver),), methods)
    return saver


def is_durable(saver: Any) -> bool:
    if isinstance(saver, SqliteSaver):
        return bool(saver.conn.execute("PRAGMA database_list").fetchone()[2])
    return not isinstance(saver, InMemorySaver)


def _in_thread(blocking: Callable[..., Any]) -> Callable[..., Coroutine[Any, Any, Any]]:
    # LangGraph stores which node made a write only if the signature has a place for that.
    @functools.wraps(blocking)
    async def method(*args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(blocking, *args, **kwargs)

    return method
