"""A model server on loopback that plays a script.

    model.script(
        ["Let me look.", call("list_files")],
        lambda request: f"I found {request.results[0]}",
    )

A reply is a part or a list of parts: text, `call(...)`, `Thinking(...)`, `Hold()`, `Stop(...)`,
`Cut()`, or an `ApiError` in the stream. It may also be an `ApiError` alone, which is the HTTP
status, or a function from the `Request` to any of those.
"""

import collections
import contextlib
import json
import re
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import anthropic_api, gemini_api, openai_api, responses_api
from .replies import API_KEY, ApiError, Call, Cut, Delta, Hold, Stop, Thinking, call, require

__all__ = [
    "API_KEY",
    "FORMATS",
    "PROVIDERS",
    "ApiError",
    "Call",
    "Cut",
    "Delta",
    "Hold",
    "ScriptedModel",
    "Stop",
    "Thinking",
    "call",
]

PROVIDERS = ["anthropic", "openai"]
# A provider for each wire format.
FORMATS = [*PROVIDERS, "google", "openai_responses"]

_APIS = [anthropic_api, openai_api, gemini_api, responses_api]


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._holds = []
        self.keeps_connections = True
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, provider="anthropic"):
        """The variables that point the product at this server."""
        name = "gemini-scripted" if provider == "google" else "scripted"
        return {
            "LANGSTAGE_MODEL_NAME": f"{provider}:{name}",
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            f"{provider.removesuffix('_responses').upper()}_API_KEY": API_KEY,
        }

    def script(self, *replies):
        self._replies.extend(replies)

    def reset(self):
        for hold in self._holds:
            hold.release()
        self._holds = []
        self._replies = collections.deque()
        self.requests = []
        self.needs_key = True
        # The models that Ollama lists as loaded.
        self.loaded = []
        # What `GET /v1/models` lists.
        self.names = ["scripted"]
        # A request of more tokens gets the API's own error, uses no reply, and is kept apart.
        self.context_tokens = None
        self.overflows = []
        # Requests that a real API would refuse, and exceptions from the script's functions.
        self.faults = []

    def answer(self, api, path, headers, body):
        """The pieces of the next reply's stream: text, and each `Hold` or `Cut` in its place."""
        if self.needs_key:
            api.authenticate(headers)
        try:
            request = api.read(path, headers, body)
            require(request.model, "the model has no name")
            reply = self._reply_to(api, request)
        except Exception as error:
            self.faults.append(traceback.format_exc())
            raise ApiError(400, "invalid_request_error", repr(error)) from error
        if isinstance(reply, ApiError):
            raise reply
        parts = reply if isinstance(reply, list) else [reply]
        self._holds += [part for part in parts if isinstance(part, Hold)]
        return api.stream(parts, request)

    def _reply_to(self, api, request):
        if self.context_tokens and request.tokens > self.context_tokens:
            self.overflows.append(request)
            return api.overflow(request.tokens, self.context_tokens)
        self.requests.append(request)
        require(self._replies, "the script has no more replies")
        reply = self._replies.popleft()
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Stop hangs up in the middle of a reply.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = next((api for api in _APIS if re.search(f"{api.PATH}$", self.path)), None)
        if api is None:
            self.server.faults.append(f"no API at {self.path}")
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            events = self.server.answer(api, self.path, headers, body)
            self._respond(200, "text/event-stream; charset=utf-8", events)
        except ApiError as error:
            self._refuse(api, error)

    def do_GET(self):
        if self.path.endswith("/api/ps"):
            self._respond(200, "application/json", [json.dumps({"models": self.server.loaded})])
            return
        if self.path not in ("/v1/models", "/v1beta/models"):
            self.server.faults.append(f"no API at {self.path}")
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        api = anthropic_api if "anthropic-version" in headers else openai_api
        api = gemini_api if "v1beta" in self.path else api
        try:
            if self.server.needs_key:
                api.authenticate(headers)
            self._respond(200, "application/json", [json.dumps(api.model_list(self.server.names))])
        except ApiError as error:
            self._refuse(api, error)

    def _refuse(self, api, error):
        body = json.dumps(api.error_body(error))
        self._respond(error.status, "application/json", [body], error.headers)

    def _respond(self, status, content_type, pieces, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        if not self.server.keeps_connections:
            self.send_header("Connection", "close")
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in [*pieces, ""]:
            match piece:
                case Hold():
                    piece.block()
                case Cut(hangs_up):
                    self.close_connection = hangs_up
                    self.wfile.write(b"" if hangs_up else b"0\r\n\r\n")
                    return
                case text:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def log_message(self, *args):
        pass
