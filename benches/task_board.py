"""Demo tasks beside the Python package: how soon they drain, and what a full board costs."""

import argparse
import tempfile
import time
from pathlib import Path

from support.account import Account
from support.web import Web

from .measuring import OFFLINE, median_ms
from .web_stage import started


def drain(web: Web, count: int) -> float:
    """Seconds from the first request until all have ended. Both sides run three at a time."""
    began = time.perf_counter()
    added = [web.add_task(f"What is in row {number}?") for number in range(count)]
    unfinished = ["api/tasks?state=queued", "api/tasks?state=ongoing"]
    while not web.task(added[-1])["finished_at"] or any(
        web.get(each).json() for each in unfinished
    ):
        time.sleep(0.05)
    seconds = time.perf_counter() - began
    ended = web.get("api/tasks?state=done").json()
    done = len({task["task_id"] for task in ended if "row" in task["result"]} & {*added})
    if done < count:
        errors = {task["error"] for task in web.get("api/tasks?state=failed").json()}
        print(f"FAULT in {web.root.parent.name}: only {done} of {count} tasks are done. {errors}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with started(Account(Path(scratch, "peer"), OFFLINE, options.peer)) as (web, _):
            theirs = drain(web, 1000)
        with started(Account(Path(scratch, "ours"), OFFLINE)) as (web, _):
            ours = drain(web, 1000)
            print(f"1,000 tasks: {ours:.1f} s, against {theirs:.1f} s ({theirs / ours:.0f}x)")
            print(f"9,000 more: {drain(web, 9000):.1f} s")
            for route in ("page/board?limit=50", "tasks", "tasks?state=queued"):
                milliseconds = median_ms(lambda route=route: web.get(f"api/{route}"))
                print(f"Then GET {route}: {milliseconds:.0f} ms")


if __name__ == "__main__":
    main()
