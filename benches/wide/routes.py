"""Cases from a table of HTTP routes."""

import re
from functools import partial

from requests import Response

from support.lab import HttpClient

from .timing import Case, Cases
from .tools import Table


def send(client: HttpClient, prefix: str, route: str, /, **options: object) -> Response:
    """`route` is a method and a path. The options fill its `{names}`, or go to `requests`."""
    method, path = route.split()
    path = re.sub(r"{(\w+)}", lambda name: options.pop(name[1]), path)
    return client.request(method, prefix + path, **options)


def route_cases(client: HttpClient, prefix: str, table: Table) -> Cases:
    for name, (expected, options) in table.items():
        yield Case(name, partial(send, client, prefix, name.split(",")[0]), expected, options)
