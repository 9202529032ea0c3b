"""Objects as plain files: keys, ranges, metadata, listings and buckets."""

import hashlib
import os
import random
from urllib.parse import quote

import pytest

from support.gateway import Gateway
from support.minio import BUCKET
from support.wire import Wire


@pytest.mark.parametrize(
    "name", ["a b+c=%41", "p=a%2Fb/é/日本", "?#&;:\\", "<&>'\"", "...", "x" * 255, "a\tb\nc"], ids=ascii
)
def test_a_key_is_the_path_of_a_plain_file(gateway, wire, key, name):
    stored = wire.put(f"{key}/{name}", b"bytes")
    assert (gateway.bucket / key / name).read_bytes() == b"bytes"
    assert stored.headers["ETag"].lower() == f'"{hashlib.md5(b"bytes").hexdigest()}"'
    assert wire.copy(f"{key}/{name}", f"{key}.copy").status == 200
    assert gateway.s3.names(f"s3://{BUCKET}/{key}") == [name]
    assert wire("DELETE", f"{key}/{name}").status == 204
    assert not (gateway.bucket / key).exists()


@pytest.mark.parametrize(
    "name",
    ["../x", "a/../../x", "./x", "a/.", "a//b", "/x", "x" * 256, "a/" * 512 + "b", ".cenote/x"],
    ids=lambda n: n[:12],
)
def test_a_key_that_cannot_be_a_file_is_refused(wire, key, name):
    wire.put(key)
    answers = [wire(method, name) for method in ("PUT", "GET", "DELETE")]
    answers += [wire.copy(name, key), wire.copy(key, name), wire("POST", name, query="uploads")]
    assert {answer.outcome for answer in answers} <= {"400 InvalidObjectName", "400 KeyTooLongError"}
    assert wire.delete_all(name).texts("Code") in (["InvalidObjectName"], ["KeyTooLongError"])


def test_a_file_and_a_folder_cannot_share_a_name(wire, key):
    wire.put(f"{key}/file")
    for name in (key, f"{key}/file/child", f"{key}/file/"):
        assert wire("PUT", name).outcome == "400 InvalidObjectName"
        assert wire.get(name) is None
        assert wire("DELETE", name).status == 204
    assert wire.get(f"{key}/file") == b"x"


def test_links_and_special_files_are_not_served(gateway, wire, key, tmp_path):
    (tmp_path / "private").write_text("private")
    folder = gateway.bucket / key
    folder.mkdir()
    (folder / "file").symlink_to(tmp_path / "private")
    (folder / "folder").symlink_to(tmp_path)
    (gateway.directory / key).symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    for name in (f"{key}/file", f"{key}/folder/private", f"{key}/pipe"):
        assert wire.get(name) is None
        assert wire.copy(name, f"{key}/copy").status == 404
        assert wire("PUT", name, b"x").status == 400
        assert wire("DELETE", name).status == 204
    for prefix in (key, f"{key}%2Ffolder%2F"):
        assert wire("GET", query=f"prefix={prefix}").texts("Key") == []
    assert Wire(wire.endpoint, key)("GET", "private").outcome == "404 NoSuchBucket"
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("private", "private")]


def test_the_state_is_not_served(wire, tmp_path):
    for bucket in (".cenote", "..", "."):
        assert Wire(wire.endpoint, bucket)("GET", "gateway/salt").outcome == "400 InvalidBucketName"
    assert ".cenote" not in Wire(wire.endpoint, "")("GET").texts("Name")
    with Gateway(tmp_path, "--bucket", "whole") as gateway:
        whole = Wire(wire.endpoint.through(gateway.port), "whole")
        whole.put("a")
        assert (gateway.directory / "a").exists()
        assert whole("GET").texts("Key") == ["a", f"{BUCKET}/"]
        assert whole("GET", query="prefix=.cenote%2F").texts("Key") == []
        assert whole("GET", ".cenote/gateway/salt").status == 400


@pytest.mark.parametrize("size", [100, 100_000])
@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("0-0", slice(1)),
        ("10-19", slice(10, 20)),
        ("7-", slice(7, None)),
        ("-5", slice(-5, None)),
        (f"7-{10**30}", slice(7, None)),
        ("-999999", slice(None)),
    ],
)
def test_ranges(wire, key, size, text, span):
    data = random.Random(3).randbytes(size)
    wire.put(key, data)
    answer = wire("GET", key, headers={"Range": f"bytes={text}", "x-oss-range-behavior": "standard"})
    first, end, _ = span.indices(size)
    assert (answer.status, answer.headers["Content-Range"]) == (206, f"bytes {first}-{end - 1}/{size}")
    assert answer.body == data[span]


def test_a_range_past_the_end_follows_the_dialect(wire, key):
    wire.put(key, b"abc")
    assert wire("GET", key, headers={"Range": "bytes=3-"}).outcome == ("200" if wire.is_oss else "416 InvalidRange")
    assert wire("GET", key, headers={"Range": "bytes=2-1"}).body == b"abc"


def test_conditional_reads(wire, key):
    etag = wire.put(key).headers["ETag"]
    modified = wire("HEAD", key).headers["Last-Modified"]
    cases = [("If-Match", etag, 200), ("If-Match", '"0"', 412), ("If-None-Match", etag, 304)]
    cases += [("If-Modified-Since", modified, 304), ("If-Unmodified-Since", "Thu, 01 Jan 2015 00:00:00 GMT", 412)]
    assert [wire("GET", key, headers={name: value}).status for name, value, _ in cases] == [case[2] for case in cases]
    assert wire.copy(key, f"{key}2", {f"{wire.own}copy-source-if-match": '"0"'}).status == 412


def test_metadata_is_kept_copied_and_replaced(gateway, wire, key):
    def described(name):
        headers = Wire(gateway.s3)("HEAD", name).headers
        return headers["Content-Type"], headers["x-amz-meta-colour"]

    headers = {"Content-Type": "text/plain", f"{wire.own}meta-Colour": "red"}
    wire.put(key, headers=headers)
    wire.copy(key, f"{key}.copy")
    parts, query = wire.upload(f"{key}.parts", b"x", headers=headers)
    wire("POST", f"{key}.parts", parts, query=query)
    assert described(key) == described(f"{key}.copy") == described(f"{key}.parts") == ("text/plain", "red")
    wire.copy(key, key, {f"{wire.own}metadata-directive": "REPLACE", f"{wire.own}meta-colour": "blue"})
    assert described(key) == ("application/octet-stream", "blue")
    assert wire("PUT", key, headers={f"{wire.own}meta-a": "x" * 4000}).outcome == "400 MetadataTooLarge"


@pytest.mark.parametrize("query", ["tagging", "acl", "versionId=7"])
def test_an_unknown_operation_is_not_taken_for_a_plain_one(wire, key, query):
    wire.put(key)
    assert {wire(method, key, query=query).outcome for method in ("PUT", "DELETE")} == {"501 NotImplemented"}
    assert wire.get(key) == b"x"


def test_a_marker_outlasts_the_files_below_it(wire, key):
    wire.put(f"{key}/", b"")
    wire.put(f"{key}/a/b")
    assert wire("GET", query=f"prefix={key}").texts("Key") == [f"{key}/", f"{key}/a/b"]
    wire("DELETE", f"{key}/a/b")
    assert wire("GET", query=f"prefix={key}").texts("Key") == [f"{key}/"]
    wire("DELETE", f"{key}/")
    assert wire("GET", query=f"prefix={key}&delimiter=%2F").texts("Prefix") == [key]


def listed(client, operation, **arguments):
    found = []
    for page in client.get_paginator(operation).paginate(Bucket=BUCKET, **arguments):
        keys = [item["Key"] for item in page.get("Contents", [])]
        assert keys == sorted(keys, key=str.encode)
        found += sorted(keys + [item["Prefix"] for item in page.get("CommonPrefixes", [])], key=str.encode)
    return found


@pytest.mark.parametrize(("operation", "after"), [("list_objects", "Marker"), ("list_objects_v2", "StartAfter")])
def test_listings_equal_a_model(gateway, s3, key, operation, after):
    choose, client = random.Random(4), gateway.s3.client()
    folders, files = ["a/", "a-/", "a.b/", "a0/", "é/"], ["a.", "a-b", "a+ ", "b", "z", "~"]
    keys = {
        f"{key}/" + "".join(choose.choices(folders, k=choose.randrange(3))) + choose.choice([*files, ""])
        for _ in range(50)
    }
    keys = sorted(keys, key=str.encode)
    for name in keys:
        s3.put(name, b"")
    for _ in range(40):
        prefix, delimiter = (
            choose.choice(keys)[: len(key) + choose.randrange(6)],
            choose.choice(["", "/", "/", "-", "/a"]),
        )
        start = choose.choice(["", choose.choice(keys)])
        names = []
        for name in (name for name in keys if name.startswith(prefix)):
            head, found, _ = name[len(prefix) :].partition(delimiter or "\0")
            names.append(prefix + head + found)
        expected = [name for name in dict.fromkeys(names) if name.encode() > start.encode()]
        arguments = {"Prefix": prefix, "Delimiter": delimiter, after: start}
        pages = {"PageSize": choose.choice([2, 7, 1000])}
        assert listed(client, operation, **arguments, PaginationConfig=pages) == expected, arguments


def test_a_large_folder_of_local_files_is_paged(gateway, s3, key):
    names = sorted(f"{key}/{n}" for n in range(4500))
    (gateway.bucket / key).mkdir()
    for name in names:
        (gateway.bucket / name).touch()
    found, token = [], [""]
    while token:
        page = s3("GET", query=f"continuation-token={quote(token[0])}&list-type=2&max-keys=5000&prefix={key}%2F")
        assert len(page.texts("Key")) in (1000, 500)
        found, token = found + page.texts("Key"), page.texts("NextContinuationToken")
    assert found == names


def test_buckets(gateway, wire, key):
    bucket = Wire(wire.endpoint, key)
    assert bucket("PUT", "a").outcome == bucket("GET", query="versioning").outcome == "404 NoSuchBucket"
    assert bucket("PUT").status == bucket("HEAD").status == bucket("GET", query="location").status == 200
    assert key in Wire(wire.endpoint, "")("GET").texts("Name")
    versioning = bucket("GET", query="versioning")
    assert (versioning.status, versioning.texts("Status")) == (200, [])
    bucket.put("a/b")
    assert bucket("DELETE").outcome == "409 BucketNotEmpty"
    assert bucket.delete_all("a/b", "missing").texts("Key") == ["a/b", "missing"]
    assert bucket("DELETE").status == 204
    assert not (gateway.directory / key).exists()
