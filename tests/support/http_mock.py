"""An HTTP server on loopback that records requests and answers them with a function.

The function may be a script, `forward_to(port)` for a proxy, or either of them with faults in front.
"""

import contextlib
import http.client
import socket
import socketserver
import ssl
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    target: str  # as sent
    headers: dict[str, str]  # names in lower case
    body: bytes
    connection: int  # the client's port

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))


@dataclass
class Reply:
    status: int = 200
    body: bytes | str = b""
    headers: dict[str, str] = field(default_factory=dict)
    # "close", "reset" and "stall" send nothing; "cut" closes half way through the reply.
    fault: str | None = None


Responder = Callable[[Request], Reply]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "MockServer"

    def read_body(self) -> bytes:
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def serve(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.read_body(), self.client_address[1])
        if len(request.body) < int(headers.get("content-length", 0)):
            raise ConnectionAbortedError
        self.server.requests.append(request)
        reply = self.server.respond(request)
        self.close_connection |= reply.fault is not None
        if reply.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif reply.fault == "stall":
            self.rfile.read(1)  # until the client gives up
        elif reply.fault != "close":
            self.send(reply)

    def send(self, reply: Reply) -> None:
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"content-length": str(len(body))} | {name.lower(): value for name, value in reply.headers.items()}
        lines = [f"HTTP/1.1 {reply.status} Reply", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        head, body = "\r\n".join(lines).encode(), b"" if self.command == "HEAD" else body
        if reply.fault == "cut":
            head, body = (head, body[: len(body) // 2]) if body else (head[:5], b"")
        self.wfile.write(head + body)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


class MockServer(socketserver.ThreadingTCPServer):
    """Use it in a `with`. `respond` may be replaced at any time, and runs on a thread for each connection."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, respond: Responder, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.respond = respond
        self.requests: list[Request] = []
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


def forward_to(port: int) -> Responder:
    """Passes requests on with their Host header, so that signatures still hold."""
    framing = {"connection", "expect", "transfer-encoding"}

    def forward(request: Request) -> Reply:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            headers = {name: value for name, value in request.headers.items() if name not in framing}
            connection.request(request.method, request.target, request.body or None, headers)
            reply = connection.getresponse()
            kept = {name: value for name, value in reply.getheaders() if name.lower() not in framing}
            return Reply(reply.status, reply.read(), kept)

    return forward
