"""How the engine reaches its own Jupyter Server, and proves who it is."""

import secrets
import time
from types import SimpleNamespace
from typing import Any, TypedDict

from jupyter_server.auth.identity import User
from jupyter_server.serverapp import ServerApp
from tornado.web import create_signed_value

from .saving import plain_root, saves_verbatim

_LOOPBACK_FOR_WILDCARD = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
_YEAR = 365 * 24 * 3600


class ServerAccess(TypedDict):
    server_url: str
    unix_socket: str | None
    root_dir: str
    headers: dict[str, str]
    saving: dict[str, object]


def server_access(server: ServerApp) -> ServerAccess:
    manager = server.contents_manager
    scheme = "https" if server.ssl_options else "http"
    host = _host(server, default_port=443 if server.ssl_options else 80)
    return {
        "server_url": f"{scheme}://{host}{server.base_url}",
        "unix_socket": server.sock or None,
        "root_dir": server.root_dir,
        "headers": _credentials(server, host),
        "saving": {"is_verbatim": saves_verbatim(manager), "plain_root": plain_root(manager)},
    }


def _host(server: ServerApp, default_port: int) -> str:
    """The `Host` header that a client will send, after which the login cookie is named."""
    if server.sock:
        return "localhost"
    ip = _LOOPBACK_FOR_WILDCARD.get(server.ip, server.ip)
    name = f"[{ip}]" if ":" in ip else ip
    return name if server.port == default_port else f"{name}:{server.port}"


def _credentials(server: ServerApp, host: str) -> dict[str, str]:
    identity = server.identity_provider
    if identity.token:
        return {"Authorization": f"token {identity.token}"}
    xsrf = secrets.token_hex(16)
    cookies = [f"{server.web_app.settings.get('xsrf_cookie_name', '_xsrf')}={xsrf}"]
    if identity.auth_enabled:
        cookies.append(_login_cookie(server, host))
    return {"Cookie": "; ".join(cookies), "X-XSRFToken": xsrf}


def _login_cookie(server: ServerApp, host: str) -> str:
    identity = server.identity_provider
    handler: Any = SimpleNamespace(request=SimpleNamespace(host=host))
    name = identity.get_cookie_name(handler)
    value = create_signed_value(
        server.web_app.settings["cookie_secret"],
        name,
        identity.user_to_cookie(User("langstage")),
        # Dated ahead: a login lasts 31 days, and the engine cannot log in again.
        clock=lambda: time.time() + _YEAR,
    )
    return f'{name}="{value.decode()}"'
