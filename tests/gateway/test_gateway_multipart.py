"""Multipart uploads: the object is exactly the listed parts, however they arrived."""

import hashlib
import random

import pytest
from botocore.exceptions import ClientError

from support.gateway import Gateway
from support.minio import BUCKET
from support.store_checks import at_once
from support.wire import Wire

MIB = 1 << 20
NOISE = random.Random(7).randbytes(6 * MIB)


class Upload:
    """An upload, beside a model of its parts."""

    def __init__(self, wire, key):
        self.wire, self.key, self.parts, self.sends = wire, key, {}, 0
        self.query = wire.upload(key)[1]

    def fresh(self, size):
        self.sends += 1
        return NOISE[self.sends : self.sends + size]

    def part_query(self, number):
        return f"partNumber={number}&{self.query}"

    def send(self, number, size):
        self.parts[number] = body = self.fresh(size)
        assert self.wire("PUT", self.key, body, query=self.part_query(number)).status == 200

    def listing(self, numbers):
        items = (
            f"<Part><PartNumber>{n}</PartNumber><ETag>{hashlib.md5(self.parts[n]).hexdigest()}</ETag></Part>"
            for n in numbers
        )
        return f"<CompleteMultipartUpload>{''.join(items)}</CompleteMultipartUpload>".encode()

    def complete(self, *numbers):
        """Gives the bytes that the object should have."""
        assert self.wire("POST", self.key, self.listing(numbers), query=self.query).outcome == "200"
        return b"".join(self.parts[number] for number in numbers)


@pytest.fixture
def upload(gateway, key):
    """In OSS's dialect, which allows small parts."""
    return Upload(Wire(gateway.oss), key)


def assembly_inode(gateway, upload):
    return (gateway.state / "uploads" / upload.query.partition("=")[2] / "assembly").stat().st_ino


@pytest.mark.parametrize("sends", [[1, 2, 3], [2, 3, 1], [1, 2, 2, 3, 1, 3]], ids=str)
def test_equal_parts_become_the_object_without_a_copy(gateway, upload, sends):
    for number in sends:
        upload.send(number, 1000 if number == 3 else MIB)
    inode = assembly_inode(gateway, upload)
    assert upload.complete(1, 2, 3) == upload.wire.get(upload.key)
    assert (gateway.bucket / upload.key).stat().st_ino == inode


@pytest.mark.parametrize("seed", range(30))
def test_any_history_of_parts_and_failures(upload, seed):
    choose, wire = random.Random(seed), upload.wire
    for _ in range(choose.randrange(2, 9)):
        number, size = choose.randint(1, 3), choose.choice([MIB] * 6 + [200_000, MIB + 1])
        step = choose.random()
        if step < 0.7 or not upload.parts:
            upload.send(number, size)
        elif step < 0.85:
            wrong = {"Content-MD5": "A" * 22 + "=="}
            assert wire("PUT", upload.key, upload.fresh(size), wrong, upload.part_query(number)).status == 400
        else:
            wire("DELETE", upload.key)
            listing = upload.listing(sorted(upload.parts)[:number])
            finish = wire.hold("POST", upload.key, listing, {"If-None-Match": "*"}, upload.query)
            wire.put(upload.key)
            assert finish().status == 409
    numbers = [number for number in sorted(upload.parts) if choose.random() < 0.85] or sorted(upload.parts)
    assert upload.complete(*numbers) == wire.get(upload.key)


@pytest.mark.parametrize("number", [2, 3])
def test_a_part_that_is_still_arriving_cannot_change_the_object(upload, number):
    upload.send(1, MIB)
    wire, late = upload.wire, upload.fresh(MIB)
    headers = wire.signed("PUT", upload.key, query=upload.part_query(number))
    headers |= {"Content-Length": MIB, "Expect": "100-continue"}
    exchange = wire.start("PUT", wire.target(upload.key, upload.part_query(number)), headers)
    assert exchange.is_told_to_continue()
    upload.send(2, MIB)
    expected = upload.complete(1, 2)
    assert exchange.finish(late).outcome == "404 NoSuchUpload"
    assert wire.get(upload.key) == expected


def test_a_part_that_is_longer_than_it_says_cannot_reach_the_next(gateway, upload):
    upload.send(2, MIB)
    headers = {"x-amz-content-sha256": "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "x-amz-decoded-content-length": MIB}
    body = b"%x\r\n%b\r\n0\r\n\r\n" % (2 * MIB, bytes(2 * MIB))
    assert Wire(gateway.s3)("PUT", upload.key, body, headers, upload.part_query(1)).outcome == "400 IncompleteBody"
    assert upload.complete(2) == upload.wire.get(upload.key)


def test_completions_at_once_store_the_right_object(upload):
    for number in (1, 2):
        upload.send(number, MIB)
    listing = upload.listing([1, 2])
    outcomes = at_once(lambda _: upload.wire("POST", upload.key, listing, query=upload.query).outcome, 6)
    assert "200" in outcomes
    assert set(outcomes) <= {"200", "404 NoSuchUpload", "400 InvalidPart"}
    assert upload.wire.get(upload.key) == upload.parts[1] + upload.parts[2]


def test_an_upload_outlasts_a_kill_during_a_part(tmp_path):
    with Gateway(tmp_path) as gateway:
        upload = Upload(Wire(gateway.oss), "key")
        upload.send(1, MIB)
        finish = upload.wire.hold("PUT", "key", upload.fresh(MIB), query=upload.part_query(2))
        gateway.kill()
        with pytest.raises(ConnectionError):
            finish()
    with Gateway(tmp_path) as gateway:
        upload.wire = Wire(gateway.oss)
        upload.send(2, 1000)
        assert upload.complete(1, 2) == (gateway.bucket / "key").read_bytes()


@pytest.mark.parametrize("sizes", [[0], [10], [5 << 20, 1], [5 << 20, (5 << 20) + 7, 5 << 20]], ids=str)
def test_parts_are_joined_in_order(wire, key, sizes):
    pieces = [random.Random(n).randbytes(size) for n, size in enumerate(sizes)]
    parts, query = wire.upload(key, *pieces)
    assert wire.get(key) is None
    assert wire("GET", key, query=query).texts("Size") == [str(size) for size in sizes]
    etag = hashlib.md5(b"".join(hashlib.md5(piece).digest() for piece in pieces)).hexdigest()
    assert wire("POST", key, parts, query=query).headers["ETag"].lower() == f'"{etag}-{len(sizes)}"'
    assert wire.get(key) == b"".join(pieces)
    assert wire("POST", key, parts, query=query).outcome == "404 NoSuchUpload"


def test_a_bad_completion_leaves_the_upload(gateway, key):
    client, name = gateway.s3.client(), {"Bucket": BUCKET, "Key": key}
    name["UploadId"] = client.create_multipart_upload(**name)["UploadId"]
    one, two = (
        {"PartNumber": n, "ETag": client.upload_part(**name, PartNumber=n, Body=b"%d" % n)["ETag"]} for n in (1, 2)
    )
    for parts, code in [
        ([one, two], "EntityTooSmall"),
        ([two, one], "InvalidPartOrder"),
        ([one | {"ETag": two["ETag"]}], "InvalidPart"),
        ([one | {"PartNumber": 3}], "InvalidPart"),
    ]:
        with pytest.raises(ClientError, match=rf"\({code}\)"):
            client.complete_multipart_upload(**name, MultipartUpload={"Parts": parts})
    assert [upload["Key"] for upload in client.list_multipart_uploads(Bucket=BUCKET, Prefix=key)["Uploads"]] == [key]
    client.complete_multipart_upload(**name, MultipartUpload={"Parts": [two]})
    assert (gateway.bucket / key).read_bytes() == b"2"
    assert "Uploads" not in client.list_multipart_uploads(Bucket=BUCKET, Prefix=key)
