"""Load on an S3 server. Requests are signed before the clock starts, and every reply is checked."""

import hashlib
import http.client
import random
import selectors
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from botocore.config import Config

from support.minio import BUCKET
from support.object_stores import Endpoint
from support.wire import Wire

MIB = 1 << 20
SMALL_BODY = random.Random(0).randbytes(4096)
BLOCK = random.Random(1).randbytes(MIB)  # a large object repeats it
PART_MIB = 16
PARTS_IN_FLIGHT = 4
PATIENT = Config(read_timeout=3600, retries={"total_max_attempts": 1})


def head(
    endpoint: Endpoint, method: str, key: str, size: int, query: str = "", digest: str = "UNSIGNED-PAYLOAD"
) -> bytes:
    wire = Wire(endpoint)
    headers = wire.signed(method, key, {"x-amz-content-sha256": digest}, query) | {"Content-Length": size}
    return bytes(wire.head(method, wire.target(key, query), headers))


def connect(endpoint: Endpoint) -> socket.socket:
    return socket.create_connection(("127.0.0.1", endpoint.port))


def is_whole(reply: bytes, expected_body: bytes) -> bool:
    start, found, body = reply.partition(b"\r\n\r\n")
    if not found or len(body) < len(expected_body):
        return False
    if not start.startswith(b"HTTP/1.1 200") or body != expected_body:
        raise SystemExit(f"a wrong reply: {reply[:300]!r}")
    return True


def small_requests(endpoint: Endpoint, method: str, keys: list[str], connections: int) -> float:
    """Requests a second."""
    sent, expected = (SMALL_BODY, b"") if method == "PUT" else (b"", SMALL_BODY)
    digest = hashlib.sha256(sent).hexdigest()
    waiting = [head(endpoint, method, key, len(sent), digest=digest) + sent for key in keys]
    replies = {connect(endpoint): b"" for _ in range(connections)}
    with selectors.DefaultSelector() as selector:
        start = time.perf_counter()
        for connection in replies:
            selector.register(connection, selectors.EVENT_READ, connection)
            connection.sendall(waiting.pop())
        while selector.get_map():
            for ready, _ in selector.select():
                connection = ready.data
                piece = connection.recv(65536)
                if not piece:
                    raise SystemExit(f"the server hung up after {replies[connection][:300]!r}")
                replies[connection] += piece
                if not is_whole(replies[connection], expected):
                    continue
                replies[connection] = b""
                if waiting:
                    connection.sendall(waiting.pop())
                else:
                    selector.unregister(connection)
                    connection.close()
        return len(keys) / (time.perf_counter() - start)


def accepted(connection: socket.socket) -> http.client.HTTPResponse:
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    if reply.status != 200:
        raise SystemExit(f"a wrong reply: {reply.status} {reply.read()!r}")
    return reply


def send_blocks(endpoint: Endpoint, signed_head: bytes, size_mib: int) -> str:
    """Gives the ETag."""
    with connect(endpoint) as connection:
        connection.sendall(signed_head)
        for _ in range(size_mib):
            connection.sendall(BLOCK)
        return str(accepted(connection).headers["ETag"])


def large_put(endpoint: Endpoint, key: str, size_mib: int) -> float:
    """MiB a second, as are the two below."""
    start = time.perf_counter()
    send_blocks(endpoint, head(endpoint, "PUT", key, size_mib * MIB), size_mib)
    return size_mib / (time.perf_counter() - start)


def large_multipart(endpoint: Endpoint, key: str, size_mib: int) -> float:
    client, name = endpoint.client(config=PATIENT), {"Bucket": BUCKET, "Key": key}
    upload = client.create_multipart_upload(**name)["UploadId"]
    sizes = [min(PART_MIB, size_mib - first) for first in range(0, size_mib, PART_MIB)]
    heads = [
        head(endpoint, "PUT", key, size * MIB, f"partNumber={n}&uploadId={upload}") for n, size in enumerate(sizes, 1)
    ]
    start = time.perf_counter()
    with ThreadPoolExecutor(PARTS_IN_FLIGHT) as pool:
        etags = list(pool.map(send_blocks, [endpoint] * len(sizes), heads, sizes))
    parts = [{"PartNumber": number, "ETag": etag} for number, etag in enumerate(etags, 1)]
    client.complete_multipart_upload(**name, UploadId=upload, MultipartUpload={"Parts": parts})
    return size_mib / (time.perf_counter() - start)


def large_get(endpoint: Endpoint, key: str, size_mib: int) -> float:
    block, start = bytearray(MIB), time.perf_counter()
    with connect(endpoint) as connection:
        connection.sendall(head(endpoint, "GET", key, 0))
        reply = accepted(connection)
        for _ in range(size_mib):
            if reply.readinto(block) != MIB or block != BLOCK:
                raise SystemExit(f"{key} came back changed")
    return size_mib / (time.perf_counter() - start)
