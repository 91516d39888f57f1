"""Links to Phoenix, against a server with the two routes that its REST API documents.

`tests/outside/test_real_phoenix.py` follows one on a real Phoenix.
"""

import pytest

from support.lab import free_port
from support.many_threads import add_threads
from support.terminal import ESCAPE


def phoenix(path, query):
    project = path.removeprefix("/base/v1/projects").removesuffix("/spans")[1:]
    if not project:
        return {"data": [{"name": name} for name in ["failing", "empty", "a b", "mine"]]}
    sought = {"attribute": ["metadata.thread_id:long"], "parent_id": ["null"], "limit": ["1"]}
    is_hit = project in ("a b", "mine") and query == sought
    found = {"data": [{"context": {"trace_id": f"in-{project[0]}"}}] * is_hit}
    return None if project == "failing" else found


@pytest.fixture
def base(account, serve_json):
    add_threads(account, threads=1, steps=1)
    return f"{serve_json(phoenix)}/base"


def test_a_link_leads_to_the_first_trace_found_or_else_to_the_project(base, shark):
    screen = shark("-p", f"{base}/").is_on("long")
    assert screen.copy("P") == f"{base}/redirects/traces/in-a"
    screen.press("jp").shows("Fallback: Phoenix has no trace", f"{base}/redirects/projects/default")

    screen = shark("-p", base, "--phoenix-project=mine").is_on("long")
    screen.press("h").shows("steps 1/2").press("p").shows(f"{base}/redirects/traces/in-m")
    assert screen.copy() == f"{base}/redirects/traces/in-m"
    assert screen.press(ESCAPE, "j").copy("P") == f"{base}/redirects/projects/mine"

    screen = shark("-p", f"127.0.0.1:{free_port()}").is_on("long")
    screen.press("p").shows("Phoenix cannot be searched: Connection")
