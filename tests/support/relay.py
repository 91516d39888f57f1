"""A network between the product and a Jupyter server, which the test can break."""

import contextlib
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    """Set `lose_answer_to` or `lose` to the first bytes of a request. Each applies once."""

    daemon_threads = allow_reuse_address = True

    def __init__(self, lab, port=0):
        """`lab` is anything with a port and a token."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.target = ("127.0.0.1", lab.port)
        self.environment = {
            "LANGSTAGE_JUPYTER_SERVER_URL": f"http://127.0.0.1:{self.server_address[1]}",
            "LANGSTAGE_JUPYTER_TOKEN": lab.token,
        }
        self.lose = self.lose_answer_to = None
        self.is_up = threading.Event()
        self.is_up.set()
        self.open = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def process_request(self, request, address):
        """Noted before its thread starts, so that no connection outlives a cut."""
        self.open.add(request)
        super().process_request(request, address)

    def cut(self):
        """Drop all connections, and hold new ones until `is_up` is set."""
        self.is_up.clear()
        _hang_up(*self.open)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    loses_answer = False

    def handle(self):
        self.server.is_up.wait()
        with socket.create_connection(self.server.target) as upstream:
            answering = threading.Thread(target=self._pump, args=[upstream, self.request])
            answering.start()
            self._pump(self.request, upstream)
            answering.join()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(1 << 16)) and self._passes(data, source is self.request):
                sink.sendall(data)
        _hang_up(source, sink)

    def _passes(self, data, is_request):
        relay = self.server
        if is_request and relay.lose_answer_to and data.startswith(relay.lose_answer_to):
            relay.lose_answer_to, self.loses_answer = None, True
        if is_request and relay.lose and data.startswith(relay.lose):
            relay.lose = None
            return False
        return is_request or not self.loses_answer


def _hang_up(*connections):
    for connection in connections:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
