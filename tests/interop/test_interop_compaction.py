"""Compaction, deletion vectors and changelogs, held against Java Paimon given the same writes."""

import random

import pytest

from support.upserts import COLUMNS, SUMS, VECTORS, apply, by_id, race, random_kinds, random_rows, snapshot_kinds

LOOKUP = {"changelog-producer": "lookup"}
FULL = {"changelog-producer": "full-compaction"}
PARTIAL = {"merge-engine": "partial-update"}
TABLES = {
    "plain": {"bucket": 2},
    "input": {"bucket": 2, "changelog-producer": "input"},
    "input by field": {"bucket": 1, "changelog-producer": "input", "sequence.field": "n"},
    "lookup": {"bucket": 1, **LOOKUP},
    "lookup of changed rows": {"bucket": 1, "changelog-producer.row-deduplicate": "true", **LOOKUP},
    "lookup of sums": {"bucket": -1, "dynamic-bucket.target-row-num": 25, **LOOKUP, **SUMS},
    "lookup by field": {"bucket": 1, "sequence.field": "n", **LOOKUP},
    "first rows": {"bucket": 1, "merge-engine": "first-row", **LOOKUP},
    "full": {"bucket": 1, "num-sorted-run.compaction-trigger": 20, **FULL},
    "full of parts": {"bucket": 2, "num-sorted-run.compaction-trigger": 20, **FULL, **PARTIAL},
    "vectors": {"bucket": 2, **VECTORS},
    "wide vectors": {"bucket": -1, "deletion-vectors.bitmap64": "true", **VECTORS, **LOOKUP},
    "vectors of sums": {"bucket": 1, **VECTORS, **SUMS},
    "vectors of parts": {"bucket": 1, "index-file-in-data-file-dir": "true", **VECTORS, **PARTIAL, **LOOKUP},
}


def changes(java, cenote, table, after):
    """The changelog since a snapshot, as Java reads it, and the latest snapshot."""
    latest = len(snapshot_kinds(cenote, table))
    between = {"incremental-between": f"{after},{latest}", "incremental-between-scan-mode": "changelog"}
    return by_id(java.read(f"{table}$audit_log", options=between)) if latest > after else [], latest


@pytest.mark.parametrize("name", TABLES)
def test_rows_and_changelogs_equal_javas_whoever_writes(cenote, java, name):
    options, seeded, model = TABLES[name], random.Random(name), {}
    seen = {"java": 0, "mixed": 0}
    for table in seen:
        java.create(table, COLUMNS, primary_key=["id"], options=options)
    change_count = 0
    for step, writer in enumerate([cenote] * 6 + [java] * 2 + [cenote] * 2):
        # A large first run stays on its level, so that later keys must be looked up there.
        rows = (
            random_rows(seeded) if step else [{"id": id, "n": 1, "s": seeded.randbytes(60).hex()} for id in range(50)]
        )
        kinds = random_kinds(seeded, rows, options)
        apply(model, rows, kinds, options)
        java.write("java", rows, kinds=kinds)
        writer.write("mixed", rows, kinds=kinds)
        if step in (2, 7, 9) and FULL.items() <= options.items():
            java.compact("java")
            java.compact("mixed") if writer is java else cenote("compact", "mixed", "--full")
        assert by_id(cenote.read("mixed")) == by_id(model.values())
        if "changelog-producer" in options:
            expected, seen["java"] = changes(java, cenote, "java", seen["java"])
            found, seen["mixed"] = changes(java, cenote, "mixed", seen["mixed"])
            assert found == expected
            change_count += len(found)
    assert change_count > 40 or "changelog-producer" not in options
    assert by_id(java.read("mixed")) == by_id(cenote.read("java")) == by_id(model.values())
    cenote("compact", "java", "--full")
    assert by_id(java.read("java")) == by_id(model.values())


@pytest.mark.parametrize("options", [{}, VECTORS | SUMS])
def test_java_finds_every_key_after_a_rescale_and_writes_on(cenote, java, options):
    cenote.create("t", COLUMNS, primary_key=["id"], options={"bucket": 2, **options})
    seeded, model = random.Random(1), {}
    for writer in (java, cenote, cenote, None, java, cenote):
        if writer is None:
            cenote("rescale", "t", "--buckets", 5)
            continue
        rows = random_rows(seeded, most=40)
        apply(model, rows, ["+I"] * len(rows), options)
        writer.write("t", rows)
    assert {file["bucket"] for file in java.files("t")} == set(range(5))
    assert java.lookup("t", [{"id": id} for id in model]) == [[row] for row in model.values()]


@pytest.mark.parametrize("options", [{}, {"bucket": 1, "bucket-key": "id"}])
def test_peers_read_a_compacted_append_table_in_order(cenote, peer, options):
    cenote.create("t", "id INT", options=options)
    for id in range(7):
        cenote.write("t", [{"id": id}])
    cenote("compact", "t", "--full")
    assert len(cenote.read("t$files")) == 1
    assert peer.read("t") == [{"id": id} for id in range(7)]


@pytest.mark.parametrize("options", [{}, {"bucket": 1, "bucket-key": "id"}])
def test_compaction_applies_and_removes_an_append_tables_vectors(cenote, java, options):
    cenote.create("t", "id INT", options=VECTORS | options | {"target-file-row-num": 10})
    cenote.write("t", [{"id": id} for id in range(30)])
    cenote("delete", "t", "--where", "id < 5 OR id = 25")
    for arguments, stored in [([], 25), (["--full"], 24)]:
        cenote("compact", "t", *arguments)
        assert sum(file["rows"] for file in java.files("t")) == stored
        assert by_id(java.read("t")) == [{"id": id} for id in range(5, 30) if id != 25]


def test_java_reads_and_continues_what_racing_writers_left(cenote, java):
    options = {"bucket": -1, "dynamic-bucket.target-row-num": 8, "write-only": "true"}
    cenote.create("t", COLUMNS, primary_key=["id"], options=options)
    seeded, model = random.Random(2), {}
    batches = [random_rows(seeded, most=40) for _ in range(6)]
    writes = race(cenote, "t", [[(rows, ["+I"] * len(rows))] for rows in batches])
    for snapshot in sorted(writes):
        apply(model, *writes[snapshot], options)
    assert by_id(java.read("t")) == by_id(model.values())
    rows = [{"id": id, "n": 9, "s": None} for id in range(60)]
    java.write("t", rows)
    assert by_id(cenote.read("t")) == rows
