"""Tags, branches, fast-forward, going back and schema changes, between Cenote and Java Paimon or PyPaimon."""

import json
import re

import pytest

from support.rows import assert_same_rows, records


@pytest.fixture(params=["java", "pypaimon"])
def other(peers, request):
    return peers[request.param]


def ids(reader, table="t", **selectors):
    return sorted(row["id"] for row in reader.read(table, **selectors))


def write_each(writer, table, *values):
    for value in values:
        writer.write(table, records("id", value))


def test_a_peer_reads_and_continues_our_history(cenote, other):
    cenote.create("t", "id INT")
    write_each(cenote, "t", 1, 2)
    cenote("tag", "create", "t", "first", "--snapshot", 1, "--retain", "36h")
    cenote("branch", "create", "t", "b")
    cenote("branch", "create", "t", "blank", "--empty")
    write_each(cenote, "t$branch_b", 3)
    write_each(other, "t$branch_b", 4)
    write_each(other, "t$branch_blank", 5)
    assert (ids(other, tag="first"), ids(other, branch="b"), ids(cenote, branch="blank")) == ([1], [1, 2, 3, 4], [5])
    assert cenote.rows("branch", "fast-forward", "t", "b")[0]["method"] == "append"
    write_each(other, "t", 6)
    assert ids(other) == [1, 2, 3, 4, 6]
    write_each(cenote, "t$branch_b", 7)
    assert cenote.rows("branch", "fast-forward", "t", "b", "--discard")[0]["method"] == "replace"
    assert ids(other) == [1, 2, 3, 4, 7]
    cenote("restore", "t", "--tag", "first")
    assert ids(other) == [1]
    cenote("restore", "t", "--snapshot", 4)
    write_each(other, "t", 8)
    assert ids(other) == ids(cenote) == [1, 2, 3, 4, 8]
    cenote("expire", "t", "--keep", 1)
    assert (ids(other), ids(other, tag="first"), ids(other, branch="b")) == ([1, 2, 3, 4, 8], [1], [1, 2, 3, 4, 7])
    cenote("rollback", "t", "--snapshot", 2, "--yes")
    write_each(other, "t", 9)
    assert ids(other) == ids(cenote) == [1, 2, 9]


def test_we_read_and_continue_a_peers_history(cenote, other):
    other.create("t", "id INT")
    write_each(other, "t", 1, 2)
    other.tag("t", "fork", 2)
    other.branch("t", "b", "fork")
    write_each(other, "t$branch_b", 3)
    write_each(cenote, "t$branch_b", 4)
    assert (ids(cenote, tag="fork"), ids(cenote, branch="b")) == ([1, 2], [1, 2, 3, 4])
    assert [row["graph"] for row in cenote.rows("log", "t")] == ["*", "*--o--o b"]
    other.fast_forward("t", "b")
    assert ids(cenote) == [1, 2, 3, 4]
    other.rollback("t", 3)
    assert ids(cenote) == [1, 2, 3]
    assert cenote.rows("branch", "fast-forward", "t", "b")[0]["method"] == "append"
    assert ids(other) == [1, 2, 3, 4]


def test_a_branch_that_a_peer_made_from_a_tag_with_a_retention_appends(cenote, other):
    cenote.create("t", "id INT")
    write_each(cenote, "t", 1)
    cenote("tag", "create", "t", "fork", "--retain", "1d")
    other.branch("t", "b", "fork")
    write_each(other, "t$branch_b", 2)
    assert cenote.rows("branch", "fast-forward", "t", "b")[0]["discarded_snapshots"] == 0
    assert ids(other) == [1, 2]


def test_tags_branches_and_consumers_are_listed_as_java_lists_them(cenote, java):
    cenote.create("t", "id INT")
    write_each(cenote, "t", 1, 2)
    for name, age in {"a": "36h", "b": "61001ms", "c": "50ms", "d": "1min"}.items():
        cenote("tag", "create", "t", name, "--retain", age)
    java.call("tag", "t", {"tag.default-time-retained": "90 min"}, name="javas")
    cenote("branch", "create", "t", "b")
    # The column is a TIMESTAMP(3), but Java's rows hold nanoseconds.
    javas = java.read("t$tags")
    for row in javas:
        row["create_time"] = row["create_time"] and re.sub(r"\.0*$|(\.\d*[1-9])0*$", r"\1", row["create_time"][:23])
    assert_same_rows(cenote.read("t$tags"), javas)
    assert java.read("t$branches", ["branch_name"]) == cenote.read("t$branches", ["branch_name"]) != []
    cenote("consumer", "set", "t", "ours", 2)
    assert java.consumers("t", theirs=1) == {"ours": 2, "theirs": 1}
    assert_same_rows(cenote.rows("consumer", "list", "t"), java.read("t$consumers"))


@pytest.mark.parametrize("options", [{}, {"bucket": 1}, {"bucket": 1, "deletion-vectors.enabled": "true"}], ids=str)
def test_restored_rows_outlive_javas_expiry(cenote, java, options):
    java.create("t", "id INT, v INT", ["id"], options=options)
    first = records("id v", *((n, 0) for n in range(20)))
    java.write("t", first)
    java.write("t", records("id v", (1, 1)))
    target = cenote.rows("log", "t")[-1]["snapshot_id"]
    expected = java.read("t")
    java.write("t", records("id v", (2, 2), (50, 2)))
    java.compact("t")
    cenote("restore", "t", "--snapshot", target)
    assert java.expire("t", keep=1) > 0
    assert_same_rows(java.read("t"), expected)
    java.write("t", records("id v", (3, 3), (50, 3)))
    expected = [row for row in expected if row["id"] != 3] + records("id v", (3, 3), (50, 3))
    assert_same_rows(cenote.read("t"), expected)


def test_we_go_back_to_a_tag_whose_snapshot_java_expired(cenote, java):
    java.create("t", "id INT")
    write_each(java, "t", 1)
    java.tag("t", "old")
    java.write("t", records("id", 2), overwrite="all")
    write_each(java, "t", 3)
    java.expire("t", keep=1)
    cenote("branch", "create", "t", "b", "--tag", "old")
    assert (ids(cenote), ids(cenote, tag="old"), ids(java, branch="b")) == ([2, 3], [1], [1])
    cenote("rollback", "t", "--tag", "old", "--yes")
    write_each(java, "t", 4)
    assert ids(java) == [1, 4]


def test_our_schema_changes_make_the_schema_that_javas_do(cenote, java):
    columns = "id INT, a STRING, r ROW<x INT, y INT>, l ARRAY<ROW<z INT>>, m MAP<STRING, ROW<w INT>>"
    row = {"id": 1, "a": "kept", "r": {"x": 1, "y": 2}, "l": [{"z": 3}], "m": {"k": {"w": 4}}}
    changes = [
        ("add-column", "n", "ROW<p INT, q ARRAY<ROW<s INT>>>"),
        ("add-column", "r.extra", "MAP<INT, ROW<t INT>>"),
        ("add-column", "l.element.more", "INT"),
        ("rename-column", "m.value.w", "v"),
        ("drop-column", "r.x"),
        ("rename-column", "a", "b"),
        ("add-column", "a", "DECIMAL(5, 2)"),
        ("set", "note", "x"),
    ]
    schemas = []
    for table in ("ours", "javas"):
        java.create(table, columns, ["id"], options={"bucket": 1, "fields.a.stats-mode": "full"})
        java.write(table, [row])
    java.alter("javas", *changes)
    joints = {"add-column": " ", "set": "="}
    words = [
        word for verb, *rest in changes for word in (verb, *([joints[verb].join(rest)] if verb in joints else rest))
    ]
    cenote("alter", "ours", *words)
    for table in ("ours", "javas"):
        schema = json.loads((cenote.table_path(table) / "schema" / "schema-1").read_text())
        schemas.append({key: schema[key] for key in ("id", "fields", "highestFieldId", "primaryKeys")})
    assert schemas[0] == schemas[1]
    assert_same_rows(java.read("ours"), java.read("javas"))
    assert_same_rows(cenote.read("ours"), java.read("javas"))


@pytest.mark.parametrize("option", ["scan.fallback-branch", "scan.primary-branch"])
def test_a_fallback_branch_reads_as_in_java(cenote, java, option):
    cenote.create("t", "p INT, id INT", partition_by=["p"])
    cenote("branch", "create", "t", "b", "--empty")
    cenote.write("t$branch_b", records("p id", (1, 10), (2, 20), (None, 30)))
    cenote.write("t", records("p id", (2, 21), (3, 31)))
    cenote.write("t$branch_b", records("p id", (4, 40)))
    cenote("alter", "t", "set", f"{option}=b")
    assert len(java.read("t")) == 5
    assert_same_rows(cenote.read("t"), java.read("t"))
    assert_same_rows(cenote.read("t", snapshot=1), java.read("t", snapshot=1))
    for value in (20, 21):
        assert_same_rows(cenote.read("t", where=f"id = {value}"), java.read("t", equals={"id": value}))
