"""Cenote and Java Paimon get the same seeded writes, each in a table of its own, and swap tables halfway.

CENOTE_ENGINE_SEEDS sets how many histories each kind of table gets.
"""

import os
import random

import pytest

from support.engine_tables import TABLES
from support.layout import buckets_by_key, file_names, snapshot_ids
from support.rows import assert_same_rows, records

SEEDS = range(int(os.environ.get("CENOTE_ENGINE_SEEDS", "1")))
STEPS = ["write", "write", "compact", "write", "swap", "write", "write", "compact"]


def compact(writer, table):
    return writer("compact", table, "--full") if writer.name == "cenote" else writer.compact(table)


def java_changes(cenote, java, table):
    latest = snapshot_ids(file_names(cenote.table_path(table)))[-1]
    return java.read(f"{table}$audit_log", options={"incremental-between": f"0,{latest}"})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", TABLES)
def test_rows_and_changes_equal_javas(cenote, java, name, seed):
    table, source = TABLES[name], random.Random(f"{name} {seed}")
    writers = {"a": cenote, "b": java}
    for table_name, writer in writers.items():
        table.create(writer, table_name)
    for number, step in enumerate(STEPS):
        if step == "swap":
            writers = {"a": java, "b": cenote}
            continue
        rows, kinds = table.new_rows(source)
        for table_name, writer in writers.items():
            compact(writer, table_name) if step == "compact" else writer.write(table_name, rows, kinds=kinds)
        expected = table.settled(java.read("b"))
        assert expected
        for table_name in writers:
            assert_same_rows(table.settled(cenote.read(table_name)), expected)
        if number in (3, 6):
            assert_same_rows(table.settled(java.read("a")), expected)
            for view in ("$audit_log", "$ro"):
                assert_same_rows(table.settled(cenote.read(f"b{view}")), table.settled(java.read(f"b{view}")))
            column = source.choice(list(table.columns))
            projected = [{column: row[column]} for row in expected]
            assert_same_rows(table.settled(cenote.read("a", [column])), projected)

    changes = table.settled(java_changes(cenote, java, "b"))
    assert len(changes) > 15
    for table_name in writers:
        assert_same_rows(table.settled(cenote.rows("changes", table_name)), changes)
    if table.options.get("bucket", 1) > 0 and not table.across_partitions:
        places = [buckets_by_key(cenote.table_path(table_name), ["id", "p"]) for table_name in writers]
        assert places[0] == places[1]


@pytest.mark.parametrize("function", ["rbm32", "rbm64"])
def test_bitmaps_unite_as_in_java(cenote, java, function):
    wide, source = function == "rbm64", random.Random(function)
    starts = [0, 65530, 2**31 - 9, *([2**32 + 5, 2**47, -(2**40)] if wide else [])]
    shapes = [(3, 7), (6000, 1), (5000, 3), (20, 65536), (60, 65536), (300, 65536)]
    sets = [[[source.choice(starts), *source.choice(shapes)] for _ in range(source.randrange(3))] for _ in range(36)]
    values = java.call("bitmaps", "t", sets=sets, wide=wide)
    options = {"bucket": 1, "merge-engine": "aggregation", "fields.v.aggregate-function": function}
    for name, writer in (("a", cenote), ("b", java)):
        writer.create(name, "id INT, v BYTES", ["id"], options=options)
        for part in (values[:18], values[18:]):
            writer.write(name, records("id v", *((i % 12, value) for i, value in enumerate([*part, None]))))

    def numbers(reader, name):
        rows = sorted(reader.read(name), key=lambda row: row["id"])
        return java.call("bitmap-numbers", "t", values=[row["v"] for row in rows], wide=wide)

    expected = numbers(java, "b")
    assert max(count for count, _ in expected) > 6000
    assert numbers(cenote, "a") == numbers(cenote, "b") == numbers(java, "a") == expected
    for damaged in ("07", values[-1][:-2]):
        assert "Roaring" in cenote.write("a", [{"id": 1, "v": damaged}], status=1).stderr


def test_postponed_rows_are_read_as_java_reads_them(cenote, java):
    placed = records("id v", *((i, "placed") for i in range(9)))
    java.create("t", "id INT, v STRING", ["id"], options={"bucket": 3})
    java.write("t", placed)
    java.alter("t", ("set", "bucket", "-2"))
    rows = records("id v", (2, "a"), (1, "b"), (2, "c"))
    java.write("t", rows, kinds=["+I", "+I", "-D"])
    assert_same_rows(java.read("t"), placed)
    assert_same_rows(cenote.read("t"), placed)
    assert [cenote.read("t", where=f"id = {row['id']}")[0] for row in placed] == placed
    changes = [{"rowkind": kind} | row for kind, row in zip(["+I", "+I", "-D"], rows, strict=True)]
    assert cenote.rows("changes", "t", "--after", 1) == changes
    assert cenote.rows("changes", "t", "--after", 1, "--where", "id = 1") == changes[1:2]
    assert "bucket=-2" in cenote.write("t", rows, status=1).stderr
    assert "postpone.merge-on-read" in cenote("read", "t", "--set", "postpone.merge-on-read=true", status=1).stderr


@pytest.mark.parametrize("between", ["1,3", "first,last"])
def test_incremental_reads_by_option_equal_javas(cenote, java, between):
    cenote.create("t", "id INT, v STRING", ["id"], options={"bucket": 2, "write-only": "true"})
    cenote.write("t", records("id v", (1, "a"), (2, "b"), (3, "c"), (4, "d")))
    java.tag("t", "first")
    cenote.write("t", records("id v", (1, "x"), (3, "c"), (5, "e"), (6, "f")))
    cenote.write("t", records("id v", (2, "b"), (6, "f")), kinds=["-D", "-D"])
    # Without this Java leaves out the files that both tags have, and reports rows that did not change.
    cenote("compact", "t", "--full")
    java.tag("t", "last")
    expected = java.read("t$audit_log", options={"incremental-between": between})
    assert_same_rows(cenote.read("t$audit_log", set=f"incremental-between={between}"), expected)
    adds = [{"id": row["id"], "v": row["v"]} for row in expected if row["rowkind"].startswith("+")]
    assert_same_rows(cenote.read("t", set=f"incremental-between={between}"), adds)
    assert cenote.count("t", "--set", f"incremental-between={between}") == len(adds)
