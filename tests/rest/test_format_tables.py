"""Format tables: Hive-style directories of plain files, beside Java Paimon and pyarrow."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.peers import PeerError
from support.rest_catalog import refusal, reply
from support.rows import assert_same_rows
from support.samples import EVERY_TYPE, NESTED, sample_table

PLAIN = {"type": "format-table"}
AWKWARD = ['q"u,o\\t', '"', "\\", ',"', " ", " lead", "é字😀", '""', 'a"']


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def visible(folder):
    return sorted(str(path.parent.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("file_format", ["parquet", "csv", "json"])
def test_java_and_cenote_read_each_others_values(hosted, file_format):
    samples = {kind: values for kind, values in EVERY_TYPE.items() if not kind.startswith("MULTISET")}
    options = {**PLAIN, "file.format": file_format}
    if file_format == "csv":
        samples = {kind: values for kind, values in samples.items() if kind not in NESTED} | {"STRING": ["", *AWKWARD]}
    schema, rows = sample_table(samples)
    for writer in (hosted.cenote, hosted.java):
        table = f"{hosted.db}.{writer.name}"
        writer.create(table, schema, options=options)
        writer.write(table, rows)
        assert_same_rows(hosted.cenote.read(table), rows)
    assert_same_rows(hosted.java.read(f"{hosted.db}.cenote"), rows)


def test_orc_is_read_but_not_written(hosted):
    table = f"{hosted.db}.t"
    schema, rows = sample_table(EVERY_TYPE)
    hosted.cenote.create(table, schema, options={**PLAIN, "file.format": "orc"})
    hosted.java.write(table, rows)
    assert "file.format=orc" in hosted.cenote.write(table, rows, status=1).stderr
    # Java's ORC writer moves some timestamps from before 1970, so what Java reads back is the measure.
    assert_same_rows(hosted.cenote.read(table), hosted.java.read(table))
    assert hosted.cenote.count(table) == len(rows)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"format-table.partition-path-only-value": "true", "file.format": "json", "file.compression": "gzip"},
        {
            "partition.legacy-name": "false",
            "file.format": "csv",
            "csv.include-header": "true",
            "csv.line-delimiter": "||",
        },
        {"metastore.partitioned-table": "true"},
    ],
)
def test_java_and_cenote_share_partitions(hosted, options):
    ours, java, table = hosted.cenote, hosted.java, f"{hosted.db}.{hosted.db}"
    ours.create(table, "day DATE, id INT, p STRING, v STRING", partition_by=["p", "day"], options=PLAIN | options)
    places = [("a/b=c%", "2026-01-02"), ("x", "1969-12-31"), (None, None)]
    first, second = ([{"day": day, "id": id, "p": p, "v": "v"} for p, day in places] for id in (1, 2))
    ours.write(table, first)
    java.write(table, second)
    for reader in (ours, java):
        assert_same_rows(reader.read(table), first + second)
    assert len(ours.rows("partition", "list", table)) == 3
    ours.write(table, [first[1] | {"id": 3}], overwrite="dynamic")
    assert sorted(row["id"] for row in java.read(table)) == [1, 1, 2, 2, 3]
    assert ours.read(table, columns=["id"], where="day < '1970-01-01' AND v = 'v'") == [{"id": 3}]


@pytest.mark.parametrize("mode", ["permissive", "dropmalformed"])
def test_untidy_csv_gives_the_rows_that_java_gives(hosted, mode):
    table = f"{hosted.db}.t"
    options = {**PLAIN, "file.format": "csv", "csv.mode": mode}
    hosted.cenote.create(table, "id INT, s STRING, d DECIMAL(5, 1), b BOOLEAN, day DATE", options=options)
    lines = ['1,"a,b",1.25,TRUE,2026-1-2', "2,short", "x,bad,1,true,", '3,"a""b",,yes,', "", '4,ab"cd"ef,9999999,,']
    lines += ['5,"open', r"6,a\b,1,false,19000,extra", '7,  "padded",x,true,', "2147483648,big", '8,"",1,,', " 9,s"]
    lines += ["10,a,1,no", "11,a,1,1", "12,a,1, true", '13,a,"",true', "14,a,1,False,2026-13-01", "+15,a,1e1,"]
    put(hosted.folder / "t" / "file", "\r\n".join(lines))
    rows = hosted.cenote.read(table)
    assert_same_rows(rows, hosted.java.read(table))
    assert hosted.cenote.read(table, columns=["s"]) == [{"s": row["s"]} for row in rows]
    assert hosted.cenote.count(table) == len(rows) > 5
    assert "line 3" in hosted.cenote("read", table, "--set", "csv.mode=failfast", status=1).stderr


def test_untidy_json_gives_the_rows_that_java_gives(hosted):
    table = f"{hosted.db}.t"
    hosted.cenote.create(table, "id INT, s STRING, a ARRAY<BOOLEAN>", options={**PLAIN, "file.format": "json"})
    lines = [
        '{"s": 1.5, "other": {"id": []}, "id": "7"}',
        '{"id": 1.5, "a": [1, "x", "TRUE", "no", false]}',
        "{broken",
        "[1]",
        '{"a": 3}',
    ]
    put(hosted.folder / "t" / "file", "\n".join(lines))
    assert "line 2" in hosted.cenote("read", table, status=1).stderr
    with pytest.raises(PeerError):
        hosted.java.read(table)
    lenient = hosted.java.read(table, options={"json.ignore-parse-errors": True})
    assert hosted.cenote.read(table, set="json.ignore-parse-errors=true") == lenient
    assert len(lenient) == 3


def test_foreign_files_are_matched_by_name_and_hidden_ones_left_out(client, server):
    client.create("db.f", "id BIGINT, extra STRING, m INT", partition_by=["m"], options=PLAIN)
    root = server.folder / "f"
    for name in ("m=01/a", "m=1/deep/b", "m=2/c", "m=2/_x/d", "m=2/.e", "_m=3/f", "other/g", "h"):
        put(root / name, b"")
        pq.write_table(pa.table({"unknown": [0], "id": pa.array([len(name)], pa.int32())}), root / name)
    put(root / "m=2" / "empty", b"")
    assert [tuple(row.values()) for row in client.read("db.f")] == [(6, None, 1), (10, None, 1), (5, None, 2)]
    assert client.count("db.f", "--where", "m = 1 AND id > 6") == 1
    assert {row["item"]: row["read"] for row in client.rows("explain", "db.f", "--where", "m = 2")}["files"] == 1
    assert [(row["partition"], row["file_count"]) for row in client.rows("partition", "list", "db.f")] == [
        ("m=01", 1),
        ("m=1", 1),
        ("m=2", 2),
    ]
    assert {"section": "size", "name": "files", "value": "3"} in client.rows("describe", "db.f")
    client.write("db.f", [{"id": 0, "extra": "new", "m": 1}], overwrite={"m": 1})
    assert [row["id"] for row in client.read("db.f")] == [0, 5]
    client.write("db.f", [], overwrite="all")
    assert (client.read("db.f"), visible(root)) == ([], [".", "_m=3", "m=2", "m=2/_x", "other"])
    put(root / "m=x" / "a", b"")
    assert "'x' is not a value of the partition column m" in client("read", "db.f", status=1).stderr


@pytest.mark.parametrize("options", [{"file.format": "csv"}, {"file.format": "json", "file.compression": "zstd"}, {}])
def test_many_rows_over_many_files_and_chunks(client, server, options):
    sizes = {"target-file-size": "1200 kb", "write-buffer-size": "4 mb"}
    client.create("db.f", "id INT, v STRING, p INT", partition_by=["p"], options=PLAIN | options | sizes)
    count = 150_000
    lines = "".join(f"{n},value {n * 7919:030},{n % 2}\n" for n in range(count))
    client("write", "db.f", "-", "--input-format", "csv", input=f"id,v,p\n{lines}")
    assert len(visible(server.folder / "f")) > 2
    assert sorted(client("read", "db.f", "--no-header").stdout.splitlines()) == sorted(lines.splitlines())


def test_text_and_compressed_files(client, server):
    client.create("db.f", "line STRING", options={**PLAIN, "file.format": "text"})
    put(server.folder / "f" / "a.gz", gzip.compress(b'one,"1\n\ntwo'))
    client.write("db.f", [{"line": "three"}])
    assert [row["line"] for row in client.read("db.f")] == ['one,"1', "", "two", "three"]
    put(server.folder / "f" / "b.snappy", b"abc")
    assert "snappy" in client("read", "db.f", status=1).stderr


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"v": "a\nb", "p": "x"}, "line's end"),
        ({"v": "v", "p": " "}, "read back as null"),
        ({"v": "v", "p": ".."}, "hidden"),
        ({"v": "v", "p": "_x"}, "hidden"),
    ],
)
def test_a_value_that_would_not_read_back_changes_nothing(client, server, row, words):
    options = {**PLAIN, "file.format": "csv", "format-table.partition-path-only-value": "true"}
    client.create("db.f", "v STRING, p STRING", partition_by=["p"], options=options)
    kept = [{"v": "kept", "p": "a"}]
    client.write("db.f", kept)
    assert words in client.write("db.f", [{"v": "new", "p": "a"}, row], overwrite="all", status=1).stderr
    assert (client.read("db.f"), visible(server.folder / "f")) == (kept, ["a"])


def test_a_failure_while_publishing_keeps_the_old_rows(client, server):
    client.create("db.f", "id INT, p STRING", partition_by=["p"], options=PLAIN)
    kept = [{"id": 1, "p": "a"}]
    client.write("db.f", kept)
    put(server.folder / "f" / "p=b", "a file is in the way")
    client.write("db.f", [{"id": 2, "p": p} for p in "abc"], overwrite="all", status=1)
    client.write("db.f", [{"id": 3, "p": "a"}], "--dry-run", overwrite="all")
    client.write("db.f", [{"id": 4, "p": "c"}], overwrite={"p": "a"}, status=1)
    assert (client.read("db.f"), visible(server.folder / "f")) == (kept, [".", "p=a"])


def test_the_catalogs_list_of_partitions_is_the_only_one(client, server):
    client.create(
        "db.f", "id INT, p STRING", partition_by=["p"], options=PLAIN | {"metastore.partitioned-table": "true"}
    )
    rows = [{"id": 1, "p": "a"}, {"id": 2, "p": "b"}]
    client.write("db.f", rows)
    report = json.loads(server.sent("POST partitions")[0].body)
    assert [(entry["spec"], entry["recordCount"]) for entry in report["partitionStatistics"]] == [
        ({"p": "a"}, 1),
        ({"p": "b"}, 1),
    ]
    server.partitions.pop()
    assert client.read("db.f") == rows[:1]
    client("partition", "register", "db.f", "p=b")
    server.script["POST partitions"] = refusal(500)
    client.write("db.f", [{"id": 3, "p": "a"}], overwrite="all", status=1)
    assert client.read("db.f") == rows
    client("partition", "unregister", "db.f", "p=b")
    assert json.loads(server.sent("POST drop")[0].body) == {"partitionSpecs": [{"p": "b"}], "ignoreIfNotExists": False}
    server.script["GET partitions"] = reply(
        {"partitions": [{"spec": {"p": "a"}}, {"spec": {"p": "b"}, "options": {"path": "/moved"}}]}
    )
    assert client.read("db.f", where="p = 'a'") == rows[:1]
    assert "path of its own" in client("read", "db.f", status=1).stderr
    assert "path of its own" in client.write("db.f", rows, status=1).stderr
    server.script["GET partitions"] = refusal(501)
    client("read", "db.f", status=1)


def test_what_needs_snapshots_is_refused_and_deletes_nothing(client, server):
    client.create("db.f", "id INT", options=PLAIN)
    client.write("db.f", [{"id": 1}])
    for arguments in (
        ["read", "db.f$snapshots"],
        ["read", "db.f", "--snapshot", 1],
        ["create", "db.g", "--schema", "id INT", "--set", "type=format-table", "--set", "file.compression=nonsense"],
        ["compact", "db.f"],
        ["changes", "db.f"],
        ["create", "db.g", "--schema", "id INT, v INT", "--primary-key", "id", "--set", "type=format-table"],
        ["create", "db.g", "--schema", "id INT", "--set", "type=format-table", "--set", "file.format=mosaic"],
    ):
        client(*arguments, status=1)
    for arguments in (["vacuum", "--older-than", "0 s", "--allow-recent"], ["expire"], ["verify"], ["log"]):
        assert "a format table has none" in client(*arguments, "db.f", status=1).stderr
    for arguments in (["delete"], ["update", "--assign", "id = 2"]):
        assert "rows of a format table cannot" in client(*arguments, "db.f", "--where", "id = 1", status=1).stderr
    client.write("db.f", [{"id": 2}], "--commit-user", "u", "--commit-id", 1, status=1)
    assert client.read("db.f") == [{"id": 1}]
