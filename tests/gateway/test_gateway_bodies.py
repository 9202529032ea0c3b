"""Request bodies: their framings and checksums, and requests that are not well-formed HTTP."""

import base64
import ctypes
import hashlib
import hmac
import mmap
import os
import random
import socket
import zlib

import pytest

from support.gateway import wait_until
from support.minio import SECRET_KEY
from support.store_checks import at_once
from support.wire import Exchange

UNSIGNED = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
SIGNED = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"


def base64_of(digest):
    return base64.b64encode(digest).decode()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


# Of b"123456789". The CRCs are the check values of their definitions.
CHECKSUMS = {
    "crc32": bytes.fromhex("cbf43926"),
    "crc32c": bytes.fromhex("e3069283"),
    "crc64nvme": bytes.fromhex("ae8b14860a799888"),
    "sha1": hashlib.sha1(b"123456789").digest(),
    "sha256": hashlib.sha256(b"123456789").digest(),
}


def streaming(promise, size, trailer=None):
    headers = {"x-amz-content-sha256": promise, "Content-Encoding": "aws-chunked", "x-amz-decoded-content-length": size}
    return headers | ({"x-amz-trailer": trailer} if trailer else {})


@pytest.mark.parametrize(
    "headers",
    [
        *({f"x-amz-checksum-{name}": base64_of(digest)} for name, digest in CHECKSUMS.items()),
        {"Content-MD5": base64_of(hashlib.md5(b"123456789").digest())},
        {"x-amz-content-sha256": sha256(b"123456789")},
    ],
    ids=str,
)
def test_a_body_must_match_its_digest(s3, key, headers):
    s3.put(key, b"123456789", headers)
    assert s3("PUT", key, b"123456780", headers).outcome in ("400 BadDigest", "400 XAmzContentSHA256Mismatch")
    assert s3.get(key) == b"123456789"


@pytest.mark.parametrize("name", CHECKSUMS)
def test_a_trailing_checksum(s3, key, name):
    headers = streaming(UNSIGNED, 9, f"x-amz-checksum-{name}")
    body = f"4\r\n1234\r\n5\r\n56789\r\n0\r\nx-amz-checksum-{name}:{base64_of(CHECKSUMS[name])}\r\n\r\n".encode()
    s3.put(key, body, headers)
    assert s3("PUT", key, body.replace(b"1234", b"1235"), headers).outcome == "400 BadDigest"
    stored = s3("GET", key)
    assert (stored.body, stored.headers["Content-Encoding"]) == (b"123456789", None)


def test_aws_chunks_inside_http_chunks_of_one_byte(s3, key):
    body = b"5\r\nhello\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n"
    headers = s3.signed("PUT", key, streaming(UNSIGNED, 5, "x-amz-checksum-crc32")) | {"Transfer-Encoding": "chunked"}
    framed = b"".join(b"1\r\n%c\r\n" % byte for byte in body) + b"0\r\n\r\n"
    assert s3.start("PUT", s3.target(key), headers).finish(framed).status == 200
    assert s3.get(key) == b"hello"


def test_a_damaged_chunked_body_is_stored_right_or_not_at_all(s3, key):
    body = b"3\r\nhel\r\n2\r\nlo\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n"
    headers, refused = streaming(UNSIGNED, 5, "x-amz-checksum-crc32"), 0
    cut = [body[:size] for size in range(len(body))]
    changed = [body[:at] + byte + body[at + 1 :] for at in range(len(body)) for byte in (b"\0", b"f", b"\n")]
    for number, damaged in enumerate([*cut, *changed, b"f" * 40 + b"\r\n", b"1" * 5000]):
        status = s3("PUT", f"{key}/{number}", damaged, headers).status
        assert (status, s3.get(f"{key}/{number}")) in ((200, b"hello"), (400, None)), damaged
        refused += status == 400
    assert refused > 3 * len(body)


def test_chunks_without_their_announcement_are_not_stored_as_data(s3, key):
    assert s3("PUT", key, b"1\r\nx\r\n0\r\n\r\n", {"Content-Encoding": "aws-chunked"}).outcome == "400 InvalidArgument"


def signed_chunks(headers, chunks, trailer):
    credential, _, previous = (field.split("=")[1] for field in headers["Authorization"].split(", "))
    scope, secret, body = credential.split("/", 1)[1], f"AWS4{SECRET_KEY}".encode(), b""
    for part in scope.split("/"):
        secret = hmac.digest(secret, part.encode(), "sha256")

    def sign(kind, *digests):
        lines = [f"AWS4-HMAC-SHA256-{kind}", headers["X-Amz-Date"], scope, previous, *digests]
        return hmac.digest(secret, "\n".join(lines).encode(), "sha256").hex()

    for chunk in [*chunks, b""]:
        previous = sign("PAYLOAD", sha256(b""), sha256(chunk))
        body += f"{len(chunk):x};chunk-signature={previous}\r\n".encode() + chunk + (b"\r\n" if chunk else b"")
    if trailer:
        signature = sign("TRAILER", sha256(f"{trailer}\n".encode()))
        body += f"{trailer}\r\nx-amz-trailer-signature:{signature}\r\n".encode()
    return body + b"\r\n"


@pytest.mark.parametrize("trails", [False, True])
def test_signed_chunks(s3, key, trails):
    data = random.Random(1).randbytes(300_000)
    name = "x-amz-checksum-crc32" if trails else None
    headers = s3.signed("PUT", key, streaming(SIGNED + "-TRAILER" * trails, len(data), name))
    trailer = name and f"{name}:{base64_of(zlib.crc32(data).to_bytes(4, 'big'))}"
    body = signed_chunks(headers, [data[:200_000], data[200_000:]], trailer)

    def send(sent):
        return s3.start("PUT", s3.target(key), headers | {"Content-Length": len(sent)}).finish(sent).outcome

    for at in (1000, 250_000, len(body) - 10):
        assert send(body[:at] + bytes([body[at] ^ 1]) + body[at + 1 :]) == "403 SignatureDoesNotMatch"
    assert s3.get(key) is None
    assert send(body) == "200"
    assert s3.get(key) == data


def test_a_refusal_comes_before_the_body_is_asked_for(s3, key):
    s3.put(key)
    headers = s3.signed("PUT", key, {"If-None-Match": "*"}) | {"Content-Length": 1 << 30, "Expect": "100-continue"}
    exchange = s3.start("PUT", s3.target(key), headers)
    assert not exchange.is_told_to_continue()
    assert exchange.finish().status == 412


def test_a_client_that_sends_a_large_body_anyway_still_reads_the_refusal(s3, key):
    s3.put(key)
    assert s3("PUT", key, bytes(20 << 20), {"If-None-Match": "*"}).status == 412


def test_a_body_that_is_cut_off_leaves_the_old_object_and_no_draft(gateway, s3, key):
    s3.put(key, b"old")
    exchange = s3.start("PUT", s3.target(key), s3.signed("PUT", key) | {"Content-Length": 100})
    exchange.socket.sendall(b"new")
    wait_until(lambda: list((gateway.state / "drafts").iterdir()))
    exchange.socket.close()
    wait_until(lambda: not list((gateway.state / "drafts").iterdir()))
    assert s3.get(key) == b"old"


@pytest.mark.parametrize(
    "body", [b"", b"<", b"<Delete/>", b"<Delete><Object/></Delete>", b"<a>" * 100_000, b"\xff\xfe\0"], ids=len
)
def test_malformed_xml(wire, key, body):
    _, query = wire.upload(key, b"x")
    assert wire("POST", body=body, query="delete").outcome == "400 MalformedXML"
    assert wire("POST", key, body, query=query).outcome == "400 MalformedXML"


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("GET /lake/%zz HTTP/1.1", 400),
        ("GET /lake/a%00b HTTP/1.1", 400),
        ("GET /lake?a=% HTTP/1.1", 400),
        ("GET lake HTTP/1.1", 400),
        (f"GET /{'a' * 20_000} HTTP/1.1", 414),
        (f"GET / HTTP/1.1\r\na: {'b' * 40_000}", 431),
        ("PUT /lake/a HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked", 400),
        ("PUT /lake/a HTTP/1.1\r\nContent-Length: 0\r\nContent-Length: 5", 400),
        ("POST / HTTP/1.1\r\nContent-Length: 99999999", 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_head(gateway, head, status):
    assert Exchange(gateway.port, f"{head}\r\nHost: h\r\n\r\n".encode()).finish().status == status


def test_damaged_requests_do_not_stop_the_server(gateway, s3, key):
    choose, name = random.Random(2), f"{key}/a"
    headers = s3.signed("GET", name, {"Range": "bytes=1-2"})
    request = f"GET {s3.target(name)} HTTP/1.1\r\n" + "".join(f"{n}: {v}\r\n" for n, v in headers.items()) + "\r\n"
    for _ in range(300):
        damaged = bytearray(request.encode())
        for at in choose.sample(range(len(damaged)), 3):
            damaged[at : at + choose.randrange(8)] = choose.choice(
                [b"", b"\0", b"\r\n", b"%", b"/", b"\xff", b";", b","]
            )
        with socket.create_connection(("127.0.0.1", gateway.port)) as connection:
            connection.sendall(damaged)
    s3.put(name, b"alive")
    assert s3.get(name) == b"alive"


def test_large_bodies_at_once_get_their_own_md5(s3, key):
    noise = random.Random(8).randbytes(9 << 20)
    bodies = [noise[n : n + size] for n, size in enumerate([(2 << 20) + 1, 4 << 20, (6 << 20) - 1, 8 << 20])]
    etags = at_once(lambda n: s3.put(f"{key}/{n}", bodies[n]).headers["ETag"], len(bodies))
    assert etags == [f'"{hashlib.md5(body).hexdigest()}"' for body in bodies]


def cached_mib(path):
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as view:
        pages = ctypes.create_string_buffer(-(-len(view) // mmap.PAGESIZE))
        assert ctypes.CDLL(None).mincore(ctypes.byref(ctypes.c_char.from_buffer(view)), len(view), pages) == 0
    return sum(page & 1 for page in pages.raw) * mmap.PAGESIZE >> 20


def test_a_huge_object_does_not_fill_the_page_cache(gateway, s3, key):
    s3.put(f"{key}-small", bytes(8 << 20))
    with (gateway.bucket / f"{key}-small").open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if cached_mib(gateway.bucket / f"{key}-small") > 4:
        pytest.skip("this file system keeps its files in memory")
    s3.put(key, bytes(384 << 20))
    wait_until(lambda: cached_mib(gateway.bucket / key) < 320)
    assert len(s3.get(key)) == 384 << 20
    assert cached_mib(gateway.bucket / key) < 320
    s3("DELETE", key)


def test_an_object_too_long_to_stay_cached_comes_back_whole_and_in_ranges(gateway, s3, key):
    noise, repeats = random.Random(9).randbytes((1 << 20) + 1), 270
    size = len(noise) * repeats
    client = gateway.s3.client()
    client.put_object(Bucket=s3.bucket, Key=key, Body=noise * repeats)
    for start, end in ((0, size), (5 * len(noise) + 3, size - 7)):
        asked = {"Range": f"bytes={start}-{end - 1}"} if start else {}
        body = client.get_object(Bucket=s3.bucket, Key=key, **asked)["Body"]
        for at in range(start, end, len(noise)):
            turn = at % len(noise)
            assert body.read(len(noise)) == (noise[turn:] + noise[:turn])[: end - at]
        assert body.read() == b""
    client.delete_object(Bucket=s3.bucket, Key=key)
