"""`langstage run --demo` beside the Python package: start-up, memory, turns and a large folder."""

import argparse
import asyncio
import contextlib
import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.account import Account
from support.waiting import is_listening
from support.web import Client, Web

from .measuring import OFFLINE, median_ms


@contextlib.contextmanager
def started(account: Account) -> Iterator[tuple[Web, float]]:
    """The server, and the milliseconds until it was ready."""
    began = time.perf_counter()
    web = Web(account, "--demo")
    try:
        while not is_listening(web.port):
            time.sleep(0.002)
        web.get("api/health?ready=1").raise_for_status()
        yield web, 1000 * (time.perf_counter() - began)
    finally:
        web.stop()


def resident_mb(web: Web) -> float:
    family = [web.process, *web.process.children(recursive=True)]
    return sum(process.memory_info().rss for process in family) / 1e6


async def converse(port: int, turns: int) -> None:
    """One session, on bare sockets: an HTTP library here would be slower than the server."""
    session, host = uuid.uuid4().hex, "HTTP/1.1\r\nHost: localhost"
    frames, stream = await asyncio.open_connection("127.0.0.1", port)
    stream.write(f"GET /api/stream?session_id={session} {host}\r\n\r\n".encode())
    await frames.readuntil(b"session_init")
    for turn in range(turns):
        # The peer closes a connection that has waited five seconds for a turn.
        answers, posts = await asyncio.open_connection("127.0.0.1", port)
        body = json.dumps({"session_id": session, "content": f"What is in row {turn}x?"})
        about = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
        posts.write(f"POST /api/chat {host}\r\n{about}\r\n\r\n{body}".encode())
        answer, reply = await answers.readuntil(b"}"), await frames.readuntil(b'"outcome"')
        if b"200 OK" not in answer or f"{turn}x?".encode() not in reply:
            raise SystemExit(f"Unexpected: {answer!r} {reply!r}")
        posts.close()
    stream.close()


async def turns_a_second(port: int, sessions: int, turns: int) -> float:
    began = time.perf_counter()
    await asyncio.gather(*(converse(port, turns) for _ in range(sessions)))
    return sessions * turns / (time.perf_counter() - began)


def longest_wait_during(web: Web, route: str) -> float:
    """Of `health`, in milliseconds, while another client's request is served."""
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(Client(web.url).get, route)
        waits = [median_ms(lambda: web.get("api/health"), 1)]
        while not slow.done():
            waits.append(median_ms(lambda: web.get("api/health"), 1))
    return max(waits)


def measure(account: Account, turns: int) -> dict[str, float]:
    figures, starts = {}, []
    for _ in range(6):
        with started(account) as (web, milliseconds):
            web.complete("Hello")
            starts.append((milliseconds, resident_mb(web)))
    figures["ready, ms"], figures["resident, MB"] = map(
        statistics.median, zip(*starts[1:], strict=True)
    )
    with started(account) as (web, _):
        figures["a turn, ms"] = median_ms(lambda: web.complete("Hello"), 21)
        figures["turns a second, 100 sessions"] = asyncio.run(turns_a_second(web.port, 100, turns))
        figures["resident after that, MB"] = resident_mb(web)
    (account.workspace / "many").mkdir()
    for number in range(50_000):
        (account.workspace / f"many/sample-{number}.txt").touch()
    (account.workspace / "large.csv").write_text("id,name,total\n" + "1,Ada,2.5\n" * 500_000)
    with started(account) as (web, figures["ready with 50,000 files, ms"]):
        listing = "api/files/tree?path=many"
        if len(web.get(listing).json()["entries"]) != 50_000:
            raise SystemExit("The listing is not whole.")
        figures["list them, ms"] = median_ms(lambda: web.get(listing))
        figures["longest wait meanwhile, ms"] = longest_wait_during(web, listing)
        figures["preview a 5 MB CSV, ms"] = median_ms(
            lambda: web.get("api/files/preview?path=large.csv")
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the peer's scripts folder")
    parser.add_argument("--turns", type=int, default=10, help="in each session")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours = measure(Account(Path(scratch, "ours"), OFFLINE), options.turns)
        theirs = measure(Account(Path(scratch, "peer"), OFFLINE, options.peer), options.turns)
    print(f"{'':<32}{'ours':>10}{'Python':>10}{'ratio':>8}")
    for name, figure in ours.items():
        ratio = figure / theirs[name] if "a second" in name else theirs[name] / figure
        print(f"{name:<32}{figure:>10.1f}{theirs[name]:>10.1f}{ratio:>7.1f}x")


if __name__ == "__main__":
    main()
