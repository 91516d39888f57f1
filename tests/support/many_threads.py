"""A workspace with many threads, copied from one that the product has made."""

import contextlib
import json
import sqlite3


def add_threads(account, threads, steps):
    """That many short threads, and as the newest `long`, with that many tool calls."""
    assert account.run("--demo", "--ask", "Question").returncode == 0
    with contextlib.closing(sqlite3.connect(account.workspace / ".langstage/state.db")) as db, db:
        now, agent = db.execute("SELECT updated_at, agent FROM threads").fetchone()
        turn = [json.loads(it) for [it] in db.execute("SELECT event FROM events ORDER BY seq")]
        db.executescript("DELETE FROM events; DELETE FROM threads")

        def add(name, message, at, events):
            db.execute(
                "INSERT INTO threads VALUES (?, ?, ?, 1, ?, NULL)", [name, message, at, agent]
            )
            events = enumerate([turn[0] | {"message": message}, *events], 1)
            rows = [(name, seq, at + seq, json.dumps(it, separators=",:")) for seq, it in events]
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)

        for number in range(threads):
            add(f"thread-{number}", f"Question {number}", now - 60_000 * (number + 1), turn[1:])
        add("long", "A long one", now, [*(it for n in range(steps) for it in _step(n)), turn[-1]])


def _step(number):
    reply = {"message_id": f"reply-{number}"}
    call = {"id": f"call-{number}", "name": "read_file"}
    shown = {"title": "Read a file", "images": [], "notes": [], "receipts": []}
    return [
        {"type": "text", **reply, "text": "I will read the next part."},
        {"type": "replied", **reply, "usage": {"input": 90 * number, "cached": 0, "output": 40}},
        {
            "type": "tool_call",
            **reply,
            "call": call | {"args": {"path": f"part-{number}.csv"}},
            "title": "",
        },
        {
            "type": "tool_result",
            **call,
            "ok": True,
            "text": "1,2,3\n" * 300,
            "duration_ms": 1,
            "step": shown,
        },
    ]
