"""Turns what a graph streams into the engine's events, each thing once."""

import contextlib
import json
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import pydantic_core
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    ToolMessage,
    convert_to_messages,
)

from ..channel import Line
from ..stubs.order import messages_in


def plain(value: Any) -> Any:
    """Any value as JSON can carry it."""
    return json.loads(pydantic_core.to_json(value, fallback=str, inf_nan_mode="null"))


class Relay:
    def __init__(self, send: Callable[[Line], None]) -> None:
        self._send = send
        self.known: set[str | None] = set()
        """The ids of messages that are whole, and sent or from earlier turns."""
        self.interrupts: dict[str, Any] | None = None
        """By id. Empty at a breakpoint, and `None` if the graph has not paused."""
        self.heard_at = time.monotonic()
        # A node often returns, under a new id, what its model or its subgraph has just said.
        self._said_inside = defaultdict[str, str](str)

    def send(self, event: Line) -> None:
        self.heard_at = time.monotonic()
        self._send(event)

    def take(self, namespace: tuple[str, ...], mode: str, data: Any) -> None:
        if mode == "messages":
            message, metadata = data
            is_housekeeping = metadata.get("lc_source") == "summarization"
            if isinstance(message, AIMessageChunk) and not is_housekeeping:
                self._say(message, message.id or "", metadata.get("langgraph_node"), inside=True)
            return
        for node, update in data.items():
            if node == "__interrupt__":
                self.interrupts = (self.interrupts or {}) | {found.id: found for found in update}
            for item in messages_in(update):
                with contextlib.suppress(NotImplementedError, ValueError):
                    self._take_whole(convert_to_messages([item])[0], node, bool(namespace))
        if not namespace:
            self._said_inside.clear()

    def _take_whole(self, message: BaseMessage, node: str, inside: bool) -> None:
        message_id = message.id or str(uuid.uuid4())
        if message_id in self.known:
            return
        self.known.add(message_id)
        if isinstance(message, ToolMessage):
            is_ok = message.status != "error"
            text = message.text or json.dumps(plain(message.content))
            result: Line = {"type": "result", "id": message.tool_call_id, "ok": is_ok, "text": text}
            if isinstance(message.artifact, dict) and "display_type" in message.artifact:
                result["artifact"] = plain(message.artifact)
            self.send(result)
        elif isinstance(message, AIMessage):
            said = self._said_inside
            is_echo = message_id not in said and message.text in said.values()
            if message_id not in said and not is_echo:
                self._say(message, message_id, node, inside)
            if (counts := message.usage_metadata) and (
                message.tool_calls or (message.text and not is_echo)
            ):
                cached = counts.get("input_token_details", {}).get("cache_read") or 0
                usage = {"input": counts["input_tokens"], "output": counts["output_tokens"]}
                self.send(
                    {
                        "type": "replied",
                        "message_id": message_id,
                        "usage": usage | {"cached": cached},
                    }
                )
            if calls := [{**call, "id": call["id"] or ""} for call in message.tool_calls]:
                place = {"message_id": message_id, "node": node}
                self.send({"type": "calls", "calls": plain(calls), **place})

    def _say(self, message: AIMessage, message_id: str, node: str | None, inside: bool) -> None:
        for block in message.content_blocks:
            kind = block["type"]
            if kind in ("text", "reasoning") and (text := block.get(kind)):
                self.send({"type": kind, "message_id": message_id, "node": node, "text": text})
        if inside:
            self._said_inside[message_id] += message.text
