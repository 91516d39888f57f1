"""What the benchmarks share."""

import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from support.account import Account

# The URLs keep a model call that is not scripted on this machine.
OFFLINE = {
    "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "DO_NOT_TRACK": "1",
}
# The Python package needs a name that it knows.
MODEL = {"LANGSTAGE_MODEL_NAME": "anthropic:claude-sonnet-4-6"}


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_command(
    account: Account, command: list[str | Path], expected: str, env: dict[str, str] | None = None
) -> float:
    """Time a whole process. One that fails, or prints the wrong thing, stops the benchmark."""
    variables = account.environment(env)
    began = time.perf_counter()
    finished = subprocess.run(command, cwd=account.workspace, env=variables, capture_output=True)
    seconds = time.perf_counter() - began
    if finished.returncode != 0 or expected.encode() not in finished.stdout:
        raise SystemExit(f"Unexpected result: {finished}")
    return seconds


def in_turn(runs: int, *sides: Callable[[], float]) -> list[float]:
    """Each side's median. They take turns, to meet the same load. A first round warms caches."""
    _, *rounds = [[side() for side in sides] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def spread(milliseconds: list[float]) -> str:
    """The median, the 95th percentile and the worst."""
    high = statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    figures = [statistics.median(milliseconds), high, max(milliseconds)]
    return "".join(f"{figure:>7.1f} ms" for figure in figures)


def median_ms(work: Callable[[], object], runs: int = 5) -> float:
    return 1000 * statistics.median(timed(work) for _ in range(runs))


def print_row(name: str, ours: float, peer: float, floor: float | None = None) -> None:
    """Of times in seconds."""
    row = f"{name:<38}ours {1000 * ours:7.1f} ms  peer {1000 * peer:7.1f} ms {peer / ours:6.1f}x"
    if floor:
        row += f"  floor {1000 * floor:7.1f} ms {ours / floor - 1:+5.0%}"
    print(row, flush=True)
