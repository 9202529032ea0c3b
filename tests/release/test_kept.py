"""What each release stored opens whole, and takes new writes. keeping.py tells how it was made."""

import hashlib
import json
import os
import shlex

import pytest
from botocore.exceptions import ClientError

import cenote as package
from release.archive import ATTRIBUTE, unpack
from release.keeping import FOLDER, JDBC, LARGE_PART, pairs
from support import need
from support.command import Cenote
from support.gateway import Gateway
from support.minio import BUCKET
from support.object_stores import Endpoint
from support.served import Served

# `./dev keep` makes an archive, and a release adds its line here.
RELEASES = {"0.1.0": "8b7453f4f261989b99943a98435c4e98b024d2ea024d8f285dbd3dd435228d42"}


@pytest.fixture(params=RELEASES)
def kept(request, tmp_path):
    """Unpacks a top folder, and gives it with its expected.json."""

    def unpacked(name):
        folder = unpack(FOLDER / f"{request.param}.tar.xz", tmp_path, name)
        return folder, json.loads((folder / "expected.json").read_text())

    return unpacked


@pytest.fixture
def attributes(tmp_path):
    try:
        os.setxattr(tmp_path, ATTRIBUTE, b"")
    except OSError:
        need(False, "extended attributes in the temporary folder")


def ordered(rows):
    return sorted(rows, key=json.dumps)


def check_rows(cenote, expected):
    """A listing may have gained columns."""
    assert expected
    for line, rows in expected.items():
        found = cenote.rows(*shlex.split(line))
        if not line.startswith(("read", "changes")):
            found = [{column: row[column] for column in rows[0]} for row in found]
        assert ordered(found) == ordered(rows), line


def test_no_archive_has_changed_or_gone():
    sums = {
        path.name.removesuffix(".tar.xz"): hashlib.sha256(path.read_bytes()).hexdigest() for path in FOLDER.iterdir()
    }
    assert sums == RELEASES


def test_every_table_is_read_and_written(kept):
    folder, expected = kept("warehouse")
    cenote = Cenote(folder)
    check_rows(cenote, expected["rows"])
    for table in (row["table"] for row in cenote.rows("ls")):
        before = expected["rows"][f"read {table}"]
        assert cenote.rows("verify", table, "--deep") == []
        added = before[0] | {"id": 100}
        cenote.write(table, [added])
        cenote("compact", table, "--full")
        cenote("expire", table, "--keep", 1)
        cenote("vacuum", table, "--older-than", 0, "--allow-recent")
        assert ordered(cenote.read(table)) == ordered([*before, added]), table
        assert cenote.rows("verify", table, "--deep") == []
    check_rows(cenote, {line: rows for line, rows in expected["rows"].items() if "--tag" in line or "--branch" in line})


def test_old_keys_and_old_work_are_remembered(kept):
    folder, expected = kept("warehouse")
    cenote = Cenote(folder)
    cenote.write("vectors", pairs((4, "again")))
    assert ordered(cenote.read("vectors")) == pairs((1, "a"), (2, "b"), (4, "again"), (5, "a"), (6, "a"))
    cenote.write("sums", pairs((1, 4)))
    assert cenote.read("sums") == pairs((1, 7))

    replayed = cenote.write("orders", pairs((2, "replayed")), "--commit-user", "loader", "--commit-id", 7)
    assert "Already committed" in replayed.stderr
    assert [row["v"] for row in cenote.rows("changes", "orders", "--consumer", "mailer")] == ["merged", "changed since"]
    cenote("branch", "merge", "orders", "fix")
    cenote.write("orders", pairs((1, "again")))
    assert ordered(cenote.read("orders")) == pairs((1, "again"), (2, "b"), (3, "changed since"), (4, "unmerged"))
    cenote("restore", "orders", "--tag", "first")
    assert ordered(cenote.read("orders")) == pairs((1, "a"), (2, "a"))

    assert cenote("branch", "merge", "forwarded", "b", status=None).status in (0, 3)
    assert ordered(cenote.read("forwarded")) == pairs((1, "a"), (2, "b"))

    package.open(cenote.table_path("avro")).commit([bytes.fromhex(expected["message"])])
    assert ordered(cenote.read("avro")) == pairs((1, "a"), (2, "prepared"))


def test_the_jdbc_catalog(kept):
    folder, expected = kept("jdbc")
    cenote = Cenote(folder, options=JDBC)
    check_rows(cenote, expected["rows"])
    cenote.write("shop.orders", pairs((1, "b"), (2, "c")))
    cenote("rename", "shop.orders", "empty.orders")
    assert cenote.read("empty.orders") == pairs((1, "b"), (2, "c"))


def test_the_catalog_server(kept, attributes):
    folder, expected = kept("server")
    users = expected["users"]
    with Served(folder, admin_token=None) as server:
        admin = server.cenote(expected["admin"])
        reader, writer, revoked = (server.cenote(users[name]["token"]) for name in ("reader", "writer", "revoked"))
        check_rows(admin, expected["rows"])
        assert [row["name"] for row in admin.rows("user", "list")] == ["admin", "reader", "writer"]
        assert server("GET", "databases/shop/tables/orders", token=expected["admin"])["id"] == expected["table_id"]
        assert {"key": "purpose", "value": "selling"} in admin.rows("db", "describe", "shop")
        assert {row["partition"] for row in admin.rows("partition", "list", "shop.orders")} == {"v=a", "v=empty"}
        view = json.loads(admin("view", "describe", "shop.large").stdout)["schema"]
        assert (view["query"], view["dialects"]) == ("SELECT id FROM orders", {"spark": "SELECT 1"})
        function = json.loads(admin("function", "describe", "shop.twice").stdout)
        assert function["definitions"]["spark"]["definition"] == "x * 2"
        assert "2999-01-01" in admin("grant", "list", "reader").stdout

        assert "401" in revoked("read", "shop.orders", status=1).stderr
        reader.write("shop.orders", pairs((9, "denied")), status=1)
        writer.write("shop.orders", pairs((2, "b")))
        keys = {"dlf.access-key-id": users["reader"]["access_key_id"], "dlf.region": "local"}
        signing = Cenote(folder, server.url, keys | {"dlf.access-key-secret": users["reader"]["access_key_secret"]})
        for client in (reader, signing):
            assert ordered(client.read("shop.orders")) == pairs((1, "a"), (2, "b"))
        writer("drop", "shop.orders", "--yes", status=1)
        writer("drop", "shop.owned", "--yes")
        assert server.cenote(admin.rows("user", "rotate", "reader")[0]["token"]).count("shop.orders") == 2
        reader("ls", status=1)


def generation_of(reply):
    return int(reply["ResponseMetadata"]["HTTPHeaders"]["x-cenote-generation"])


def test_the_gateway(kept, attributes):
    folder, expected = kept("gateway")
    upload, (first, last) = expected["upload"], expected["parts"]
    headers = ("text/plain", {"colour": "red"})
    with Gateway(folder, "--upload-expiry", "10000w", keys={}) as gateway:
        client = Endpoint(gateway.port, **expected["keys"]).client()
        note = {"Bucket": BUCKET, "Key": "notes/a.txt"}
        got = client.get_object(**note)
        assert (got["Body"].read(), got["ETag"]) == (b"first", f'"{hashlib.md5(b"first").hexdigest()}"')
        assert (generation_of(got), (got["ContentType"], got["Metadata"])) == (expected["generation"], headers)
        with pytest.raises(ClientError, match="PreconditionFailed"):
            client.put_object(**note, Body=b"second", IfNoneMatch="*")
        assert generation_of(client.put_object(**note, Body=b"second", IfMatch=got["ETag"])) > expected["generation"]
        client.delete_object(**note)
        assert [item["Key"] for item in client.list_objects_v2(Bucket=BUCKET)["Contents"]] == ["notes/"]

        assert [each["UploadId"] for each in client.list_multipart_uploads(Bucket=BUCKET)["Uploads"]] == [
            upload["UploadId"]
        ]
        assert [part["ETag"] for part in client.list_parts(**upload)["Parts"]] == [first["ETag"], last["ETag"]]
        middle = {"PartNumber": 2, "ETag": client.upload_part(**upload, PartNumber=2, Body=LARGE_PART[::-1])["ETag"]}
        client.complete_multipart_upload(**upload, MultipartUpload={"Parts": [first, middle, last]})
        got = client.get_object(Bucket=BUCKET, Key="open")
        assert got["Body"].read() == LARGE_PART + LARGE_PART[::-1] + b"end"
        assert (got["ContentType"], got["Metadata"]) == headers
