"""MinIO for the benchmark, reached directly or through a proxy that delays every request."""

import contextlib
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow

import cenote
from bench.engines import Job
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY, running_minio

DELAY_SECONDS = 0.020
PIECE_BYTES = 1 << 20
# By default a writer that lost a race may sleep for ten seconds, which would be most of its time.
TABLE_OPTIONS = {"write-only": "true", "commit.max-retry-wait": "200 ms"}


def options_for(port: int) -> dict[str, str]:
    """The implementations spell some options differently, and each ignores those that it does not know."""
    options = {"endpoint": f"http://127.0.0.1:{port}", "region": "us-east-1", "path.style.access": "true"}
    options |= {"access-key": ACCESS_KEY, "secret-key": SECRET_KEY}
    theirs = {"endpoint": options["endpoint"], "accessKeyId": ACCESS_KEY, "accessKeySecret": SECRET_KEY}
    return {f"s3.{key}": value for key, value in options.items()} | {f"fs.s3.{k}": v for k, v in theirs.items()}


def forward_requests(client: socket.socket, server: socket.socket) -> None:
    """Reads are single packets, each sent after the reply to the one before, so each is delayed once."""
    with contextlib.suppress(OSError):
        while data := client.recv(PIECE_BYTES):
            time.sleep(DELAY_SECONDS)
            server.sendall(data)
    with contextlib.suppress(OSError):
        server.shutdown(socket.SHUT_RDWR)


def relay(client: socket.socket, port: int) -> None:
    """Replies are spliced, so that the proxy takes little of the processor from the contenders."""
    with client, socket.create_connection(("127.0.0.1", port)) as server, contextlib.suppress(OSError):
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=forward_requests, args=(client, server), daemon=True).start()
        reader, writer = os.pipe()
        try:
            while size := os.splice(server.fileno(), writer, PIECE_BYTES):
                while size:
                    size -= os.splice(reader, client.fileno(), size)
            client.shutdown(socket.SHUT_RDWR)
        finally:
            os.close(reader)
            os.close(writer)


def serve_delayed(listener: socket.socket, port: int) -> None:
    with contextlib.suppress(OSError):
        while True:
            threading.Thread(target=relay, args=(listener.accept()[0], port), daemon=True).start()


@dataclass(frozen=True)
class Remote:
    options: dict[str, str]
    delayed_options: dict[str, str]

    def fresh_table(self, schema: pyarrow.Schema) -> Job:
        job = Job("read", f"s3://{BUCKET}/warehouse", f"default.t{uuid.uuid4().hex[:12]}", self.options)
        cenote.connect(job.warehouse, self.options).create_table(job.table, schema, options=TABLE_OPTIONS)
        return job


@contextlib.contextmanager
def running_remote(folder: Path) -> Iterator[Remote]:
    with running_minio(folder) as port, socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        threading.Thread(target=serve_delayed, args=(listener, port), daemon=True).start()
        yield Remote(options_for(port), options_for(listener.getsockname()[1]))
