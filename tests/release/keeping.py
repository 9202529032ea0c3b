"""Writes what users of this version store into kept/VERSION.tar.xz, which every later version must open.

`./dev keep` runs this file. Each top folder has an expected.json, whose rows are spelled out here and not read back.
"""

import json
import shlex
import sys
import tempfile
from pathlib import Path

import cenote as package
from release.archive import pack
from support.command import Cenote
from support.gateway import Gateway
from support.minio import BUCKET
from support.object_stores import Endpoint
from support.served import Served

FOLDER = Path(__file__).with_name("kept")
JDBC = {"metastore": "jdbc", "uri": "jdbc:sqlite:catalog.db", "lock.enabled": "true"}
LARGE_PART = b"0123456789abcdef" * (5 << 16)

TYPES = {
    "flag BOOLEAN": True,
    "tiny TINYINT": -7,
    "big BIGINT": 2**62 + 1,
    "ratio DOUBLE": 0.1,
    "price DECIMAL(20, 3)": "12345678901234567.890",
    "name STRING": "Tromsø",
    "day DATE": "1969-12-31",
    "seen TIMESTAMP(6)": "2024-05-01T12:00:00.000001",
    "list ARRAY<INT>": [1, None],
    "pairs MAP<STRING, INT>": {"a": 1},
    "place ROW<x INT, y STRING>": {"x": 1, "y": None},
}


def rows(columns, *values):
    return [dict(zip(columns.split(), row, strict=True)) for row in values]


def pairs(*values):
    return rows("id v", *values)


def run(cenote, *lines):
    for line in lines:
        cenote(*shlex.split(line))


def append_tables(cenote):
    full = {"id": 1} | {column.split()[0]: value for column, value in TYPES.items()}
    both = [full, dict.fromkeys(full) | {"id": 2}]
    cenote.create("types", ", ".join(["id INT", *TYPES]))
    cenote.write("types", both)

    cenote.create("avro", "id INT, v STRING", options={"file.format": "avro"})
    cenote.write("avro", pairs((1, "a")))

    index = {"file-index.bloom-filter.columns": "id", "deletion-vectors.enabled": "true"}
    cenote.create("parts", "id INT, v STRING", partition_by=["v"], options=index)
    cenote.write("parts", pairs((1, "a/b"), (2, None), (3, "a/b"), (5, "a/b")))
    run(cenote, "delete parts --where 'id = 3'")

    cenote.create("evolved", "id INT, old STRING, gone INT")
    cenote.write("evolved", rows("id old gone", (1, "a", 9)))
    run(cenote, "alter evolved rename-column old v drop-column gone set-type id BIGINT add-column 'gone STRING'")
    cenote.write("evolved", rows("id v gone", (2**40, "b", "new")))
    return {
        "read types": both,
        "read avro": pairs((1, "a")),
        "read parts": pairs((1, "a/b"), (2, None), (5, "a/b")),
        "read parts --where 'id = 5'": pairs((5, "a/b")),
        "read evolved": rows("id v gone", (1, "a", None), (2**40, "b", "new")),
        "read evolved --snapshot 1": rows("id old gone", (1, "a", 9)),
    }


def key_tables(cenote):
    vectors = {"bucket": 2, "deletion-vectors.enabled": "true", "changelog-producer": "lookup"}
    sums = {"bucket": 1, "merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}
    cenote.create("vectors", "id INT, v STRING", primary_key=["id"], options=vectors)
    cenote.write("vectors", pairs(*((id, "a") for id in range(1, 7))))
    cenote.write("vectors", pairs((2, "b"), (3, "a")), kinds=["+U", "-D"])

    cenote.create("sums", "id INT, v INT", primary_key=["id"], options=sums)
    cenote.write("sums", pairs((1, 1)))
    cenote.write("sums", pairs((1, 2)))

    cenote.create("orders", "id INT, v STRING", primary_key=["id"])
    cenote.write("orders", pairs((1, "a"), (2, "a")))
    run(cenote, "tag create orders first", "branch create orders fix")
    cenote.write("orders", pairs((2, "b")), "--commit-user", "loader", "--commit-id", 7)
    cenote.write("orders$branch_fix", pairs((3, "merged")))
    run(cenote, "branch merge orders fix", "expire orders --keep 2", "consumer set orders mailer 3")
    cenote.write("orders", pairs((3, "changed since")))
    cenote.write("orders$branch_fix", pairs((4, "unmerged")))
    return {
        "read vectors": pairs((1, "a"), (2, "b"), (4, "a"), (5, "a"), (6, "a")),
        "changes vectors --after 2": rows("rowkind id v", ("-U", 2, "a"), ("+U", 2, "b"), ("-D", 3, "a")),
        "read sums": pairs((1, 3)),
        "read orders": pairs((1, "a"), (2, "b"), (3, "changed since")),
        "read orders --tag first": pairs((1, "a"), (2, "a")),
        "read orders --branch fix": pairs((1, "a"), (2, "a"), (3, "merged"), (4, "unmerged")),
        "consumer list orders": rows("consumer_id next_snapshot_id", ("mailer", 3)),
    }


def forwarded_table(cenote):
    """Only the trace of the fast-forward still tells that main has the branch's row 2."""
    cenote.create("forwarded", "id INT, v STRING")
    cenote.write("forwarded", pairs((1, "a")))
    run(cenote, "branch create forwarded b")
    cenote.write("forwarded$branch_b", pairs((2, "b")))
    run(cenote, "branch fast-forward forwarded b", "compact forwarded --full", "expire forwarded --keep 1")
    return {"read forwarded": pairs((1, "a"), (2, "b"))}


def warehouse(folder):
    cenote = Cenote(folder)
    expected = append_tables(cenote) | key_tables(cenote) | forwarded_table(cenote)
    with package.open(cenote.table_path("avro")).writer() as writer:
        writer.write(pairs((2, "prepared")))
        return {"rows": expected, "message": writer.prepare().hex()}


def jdbc(folder):
    # As in Java, the catalog notes where each database is. This path is the same on every machine.
    cenote = Cenote(folder, "/proc/self/cwd/warehouse", JDBC)
    run(cenote, "db create empty")
    cenote.create("shop.old", "id INT, v STRING", primary_key=["id"], options={"bucket": 1})
    cenote.write("shop.old", pairs((1, "a")))
    run(cenote, "rename shop.old orders")
    listed = rows("database table", ("empty", None), ("shop", "orders"))
    return {"rows": {"ls": listed, "read shop.orders": pairs((1, "a"))}}


def server(folder):
    with Served(folder, admin_token=None) as served:
        admin = (served.warehouse / ".cenote/catalog/admin-token").read_text().strip()
        cenote = served.cenote(admin)
        users = {name: cenote.rows("user", "add", name, "--access-key")[0] for name in ("reader", "writer", "revoked")}
        run(cenote, "db create shop --set purpose=selling", "grant add writer create-table shop")
        registered = {"metastore.partitioned-table": "true"}
        cenote.create("shop.old", "id INT, v STRING", partition_by=["v"], options=registered)
        cenote.write("shop.old", pairs((1, "a")))
        run(
            cenote,
            "grant add reader read 'shop.*' --until 2999-01-01T00:00:00Z",
            "grant add writer read,write shop.old",
            "grant add revoked read shop.old",
            "user revoke revoked",
            "rename shop.old orders",
            "partition register shop.orders v=empty",
            "view create shop.large 'SELECT id FROM orders' --schema 'id INT' --dialect 'spark=SELECT 1'",
            """function create shop.twice '{"definitions": {"spark": {"type": "sql", "definition": "x * 2"}}}'""",
        )
        served.cenote(users["writer"]["token"]).create("shop.owned", "id INT")
        table_id = served("GET", "databases/shop/tables/orders", token=admin)["id"]
    for name in ("serve.log", "serve.out"):
        (folder / name).unlink()
    expected = {
        "ls shop": rows("database table", ("shop", "orders"), ("shop", "owned")),
        "read shop.orders": pairs((1, "a")),
        "view list": rows("database view", ("shop", "large")),
        "function list": rows("database function", ("shop", "twice")),
    }
    return {"rows": expected, "admin": admin, "users": users, "table_id": table_id}


def gateway(folder):
    # A count that is ahead of the clock, as it is after the clock has gone back.
    state = folder / "data/.cenote/gateway"
    state.mkdir(parents=True)
    (state / "generation").write_text(f"{10**16}\n")
    with Gateway(folder, keys={}) as served:
        access_key, secret_key = (line.partition("=")[2] for line in (state / "keys").read_text().splitlines())
        client = Endpoint(served.port, access_key=access_key, secret_key=secret_key).client()
        headers = {"ContentType": "text/plain", "Metadata": {"colour": "red"}}
        put = client.put_object(Bucket=BUCKET, Key="notes/a.txt", Body=b"first", **headers)
        client.put_object(Bucket=BUCKET, Key="notes/", Body=b"")
        upload_id = client.create_multipart_upload(Bucket=BUCKET, Key="open", **headers)["UploadId"]
        upload = {"Bucket": BUCKET, "Key": "open", "UploadId": upload_id}
        parts = [
            {"PartNumber": number, "ETag": client.upload_part(**upload, PartNumber=number, Body=body)["ETag"]}
            for number, body in ((1, LARGE_PART), (3, b"end"))
        ]
    served.log_file.unlink()
    generation = int(put["ResponseMetadata"]["HTTPHeaders"]["x-cenote-generation"])
    keys = {"access_key": access_key, "secret_key": secret_key}
    return {"keys": keys, "generation": generation, "upload": upload, "parts": parts}


def keep(archive):
    with tempfile.TemporaryDirectory() as top:
        for make in (warehouse, jdbc, server, gateway):
            folder = Path(top, make.__name__)
            folder.mkdir()
            (folder / "expected.json").write_text(json.dumps(make(folder), indent=1))
        for path in filter(Path.is_file, Path(top).rglob("*")):
            for spelling in (top, top.encode().hex()):
                assert spelling.encode() not in path.read_bytes(), f"{path} names the folder that it was made in"
        pack(Path(top), archive)


if __name__ == "__main__":
    target = FOLDER / f"{package.__version__}.tar.xz"
    if target.exists():
        sys.exit(f"{target.name} is there already, and what a release wrote never changes")
    keep(target)
