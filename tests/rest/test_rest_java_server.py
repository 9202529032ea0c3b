"""Cenote beside Java and Python clients, on the REST test server that Paimon publishes."""

import json

import pytest

from support.command import Cenote
from support.rows import assert_same_rows


def ids(reader, table, **selectors):
    return sorted(row["id"] for row in reader.read(table, **selectors))


@pytest.mark.parametrize("name", ["java", "pypaimon"])
def test_commits_interleave_with_another_clients(hosted, name):
    ours, other, table = hosted.cenote, getattr(hosted, name), f"{hosted.db}.t"
    ours.create(table, "id INT, p STRING, v STRING", primary_key=["id", "p"], partition_by=["p"], options={"bucket": 2})
    expected = {}
    for turn, writer in enumerate([ours, other, ours, other]):
        rows = [{"id": number, "p": "ab"[number % 2], "v": f"v{turn}"} for number in range(turn, turn + 3)]
        writer.write(table, rows)
        expected |= {row["id"]: row for row in rows}
    for reader in (ours, other):
        assert_same_rows(reader.read(table), list(expected.values()))
    assert ids(ours, table, snapshot=1) == [0, 1, 2]


def test_the_server_checks_dlf_signatures(java_servers, tmp_path):
    keys = {
        "dlf.access-key-id": "test-id",
        "dlf.access-key-secret": "test-secret",
        "dlf.security-token": "test-session",
    }
    ours = Cenote(tmp_path, java_servers.signed, {"warehouse": "lake", "dlf.region": "cn-hangzhou", **keys})
    ours.write("signed.t", [{"id": 1, "é": "字"}], "--create")
    assert ours.read("signed.t") == [{"id": 1, "é": "字"}]
    assert "Not authorized" in ours("ls", "-o", "dlf.access-key-secret=wrong", status=1).stderr


def test_databases_and_tables(hosted):
    ours, db = hosted.cenote, hosted.db
    ours("db", "alter", db, "--set", "a=1", "--set", "b=2")
    ours("db", "alter", db, "--unset", "a")
    assert [row for row in ours.rows("db", "describe", db) if len(row["key"]) == 1] == [{"key": "b", "value": "2"}]
    assert "already exists" in ours("db", "create", db, status=1).stderr
    ours.write(f"{db}.t", [{"id": 1}], "--create")
    ours.create(f"{db}.taken", "id INT")
    assert f"table {db}.taken already exists" in ours("rename", f"{db}.t", "taken", status=1).stderr
    ours("rename", f"{db}.t", "u")
    assert [row["table"] for row in ours.rows("ls", db)] == ["taken", "u"]
    assert f"table {db}.t does not exist" in ours("read", f"{db}.t", status=1).stderr
    assert "not empty" in ours("db", "drop", db, "--yes", status=1).stderr
    ours("db", "drop", db, "--yes", "--cascade")
    assert f"database {db} does not exist" in ours("ls", db, status=1).stderr


def test_a_listing_longer_than_the_servers_page(hosted, shell):
    names = [f"f{number:03}" for number in range(105)]
    shell.ok("catalog", uri=hosted.cenote.warehouse, options=hosted.cenote.options)
    for name in names:
        body = json.dumps({"name": name, "definitions": {}, "options": {}})
        shell.ok("request", method="POST", path=f"databases/{hosted.db}/functions", body=body)
    assert [row["function"] for row in hosted.cenote.rows("function", "list", hosted.db)] == names


def test_the_server_applies_each_schema_change(hosted):
    ours, table = hosted.cenote, f"{hosted.db}.t"
    ours.create(table, "id INT NOT NULL, a INT, gone INT")
    ours.write(table, [{"id": 1, "a": 2, "gone": 3}])
    ours("alter", table, "add-column", "r ROW<x INT, y ARRAY<ROW<z STRING>>> COMMENT 'new'")
    ours("alter", table, "add-column", "r.w INT")
    ours("alter", table, "rename-column", "a", "b")
    ours("alter", table, "set-type", "b", "BIGINT")
    ours("alter", table, "drop-column", "gone")
    ours("alter", table, "set", "k=v")
    ours("alter", table, "unset", "k")
    row = {"id": 2, "b": 2**40, "r": {"x": 1, "y": [{"z": "z"}], "w": 4}}
    ours.write(table, [row])
    for reader in (ours, hosted.java):
        assert_same_rows(reader.read(table), [{"id": 1, "b": 2, "r": None}, row])
    assert "does not exist" in ours("alter", table, "drop-column", "gone", status=1).stderr
    assert "already exists" in ours("alter", table, "add-column", "b INT", status=1).stderr


def test_tags_consumers_and_rollback(hosted):
    ours, table = hosted.cenote, f"{hosted.db}.t"
    for number in range(3):
        ours.write(table, [{"id": number}], "--create")
    ours("tag", "create", table, "v1", "--snapshot", 1, "--retain", "36 h")
    ours("tag", "create", table, "v3")
    assert "tag v1 already exists" in ours("tag", "create", table, "v1", status=1).stderr
    tags = ours.rows("tag", "list", table)
    assert [(tag["tag_name"], tag["snapshot_id"], tag["time_retained"]) for tag in tags] == [
        ("v1", 1, "PT36H"),
        ("v3", 3, None),
    ]
    assert ids(hosted.java, table, tag="v1") == [0]
    ours("tag", "drop", table, "v3")
    ours("consumer", "set", table, "c", 2)
    assert ours.rows("consumer", "list", table) == [{"consumer_id": "c", "next_snapshot_id": 2}]
    ours("consumer", "drop", table, "c")
    assert ours.rows("consumer", "list", table) == []
    ours("rollback", table, "--snapshot", 2, "--yes")
    assert ids(ours, table) == [0, 1]
    ours("rollback", table, "--tag", "v1", "--yes")
    ours.write(table, [{"id": 9}])
    assert ids(ours, table) == ids(hosted.java, table) == [0, 9]


def test_branches(hosted):
    ours, table = hosted.cenote, f"{hosted.db}.t"
    ours.write(table, [{"id": 1}], "--create")
    ours("branch", "create", table, "dev")
    assert "branch dev already exists" in ours("branch", "create", table, "dev", "--empty", status=1).stderr
    assert "tag none does not exist" in ours("branch", "create", table, "x", "--tag", "none", status=1).stderr
    ours.write(table, [{"id": 2}], "--branch", "dev")
    assert (ids(ours, table), ids(ours, table, branch="dev"), ids(hosted.java, table, branch="dev")) == (
        [1],
        [1, 2],
        [1, 2],
    )
    assert [row["branch_name"] for row in ours.rows("branch", "list", table)] == ["dev"]
    assert "does not support renaming" in ours("branch", "rename", table, "dev", "new", status=1).stderr
    assert "branch merge" in ours("branch", "fast-forward", table, "dev", status=1).stderr
    ours("branch", "fast-forward", table, "dev", "--discard")
    assert ids(ours, str(hosted.folder / "t")) == [1, 2]
    ours("branch", "drop", table, "dev", "--yes")
    assert ours.rows("branch", "list", table) == []


@pytest.mark.parametrize("kept_by_server", [True, False])
def test_partitions_come_from_the_server_or_else_from_the_files(hosted, kept_by_server):
    ours, table = hosted.cenote, f"{hosted.db}.{hosted.db}"  # the server mixes up the partitions of namesakes
    ours.create(table, "id INT, p STRING", partition_by=["p"], options={"metastore.partitioned-table": kept_by_server})
    ours.write(table, [{"id": 1, "p": "a/b"}, {"id": 2, "p": "c"}, {"id": 3, "p": "c"}])
    ours.write(table, [{"id": 4, "p": "c"}])
    ours("partition", "done", table, "p=c")
    listed = [
        (row["partition"], row["record_count"], row["file_count"]) for row in ours.rows("partition", "list", table)
    ]
    assert listed == [("p=a%2Fb", 1, 1), ("p=c", 3, 2)]


def test_views(hosted):
    ours, view = hosted.cenote, f"{hosted.db}.v"
    ours("view", "create", view, "SELECT 1", "--schema", "one INT", "--dialect", "spark=SELECT 1L")
    assert f"view {view} already exists" in ours("view", "create", view, "x", "--schema", "x INT", status=1).stderr
    ours("view", "alter", view, '[{"action": "addDialect", "dialect": "flink", "query": "VALUES 1"}]')
    schema = json.loads(ours("view", "describe", view).stdout)["schema"]
    assert (schema["query"], schema["dialects"]) == ("SELECT 1", {"spark": "SELECT 1L", "flink": "VALUES 1"})
    assert "dialect" in ours("view", "alter", view, '[{"action": "dropDialect", "dialect": "x"}]', status=1).stderr
    ours("view", "rename", view, "w")
    assert ours.rows("view", "list", hosted.db) == [{"database": hosted.db, "view": "w"}]
    ours("view", "drop", f"{hosted.db}.w", "--yes")
    assert "does not exist" in ours("view", "describe", f"{hosted.db}.w", status=1).stderr


def test_functions(hosted):
    ours, function = hosted.cenote, f"{hosted.db}.twice"
    definitions = {"trino": {"type": "sql", "definition": "x * 2"}}
    ours("function", "create", function, json.dumps({"definitions": definitions}))
    ours("function", "alter", function, '[{"action": "updateComment", "comment": "doubles"}]')
    shown = json.loads(ours("function", "describe", function).stdout)
    assert (shown["definitions"], shown["comment"]) == (definitions, "doubles")
    assert "needs a letter" in ours("function", "create", f"{hosted.db}.1-2", '{"definitions": {}}', status=1).stderr
    ours("function", "drop", function, "--yes")
    assert ours.rows("function", "list", hosted.db) == []


def test_an_external_table_is_adopted_with_its_history(hosted, tmp_path):
    ours, table, path = hosted.cenote, f"{hosted.db}.t", str(tmp_path / "outside")
    ours.create(path, "id INT, a STRING")
    ours.write(path, [{"id": 1, "a": "old"}])
    ours("alter", path, "rename-column", "a", "b")
    assert "another table" in ours("create", table, "--schema", "id INT", "--set", f"path={path}", status=1).stderr
    ours.create(table, "id INT, b STRING", options={"path": path})
    ours.write(table, [{"id": 2, "b": "new"}])
    ours("branch", "create", table, "dev")
    assert_same_rows(ours.read(table, branch="dev"), [{"id": 1, "b": "old"}, {"id": 2, "b": "new"}])
    ours("drop", table, "--yes")
    assert ids(ours, path) == [1, 2]


def test_row_filters_and_masks_give_the_rows_that_java_gives(hosted):
    ours, table = hosted.cenote, "guarded.people"
    ours.create(table, "id INT, name STRING, city STRING, code STRING", options={"query-auth.enabled": "true"})
    people = [("ann", "Rome"), ("bob", "Rome"), ("cy", "oslo"), (None, "Bern"), ("straße é", "Köln"), ("z_1", "Pisa")]
    people += [("zz", "Pisa"), ("z_2", None)]
    ours.write(
        table, [{"id": id, "name": name, "city": city, "code": "secret"} for id, (name, city) in enumerate(people, 1)]
    )
    rows = ours.read(table)
    assert rows == hosted.java.read(table)
    assert [(row["name"], row["city"], row["code"]) for row in rows] == [
        ("BOB", "Rome/x", "2"),
        (None, "Bern/x", "4"),
        ("STRASSE É", "Köln/x", "5"),
        ("Z_1", "Pisa/x", "6"),
    ]
