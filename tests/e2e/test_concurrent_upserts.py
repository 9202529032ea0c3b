"""Writers that race for the same keys: all succeed, and the higher snapshot wins."""

import os
import random
import subprocess
import time

import pytest

from support.rows import json_lines
from support.upserts import COLUMNS, SUMS, VECTORS, apply, by_id, race, random_kinds, random_rows, snapshot_kinds

COMMITS_EACH = int(os.environ.get("CENOTE_RACE_COMMITS", "4"))
SMALL_BUCKETS = {"bucket": -1, "dynamic-bucket.target-row-num": 8}
TABLES = {
    "fixed": {"bucket": 2},
    "dynamic": SMALL_BUCKETS,
    "vectors": {"bucket": 2, **VECTORS},
    "sums": SMALL_BUCKETS | SUMS | VECTORS,
    "across partitions": SMALL_BUCKETS,
}


def has_level_zero(cenote, snapshot):
    return any(file["level"] == 0 for file in cenote.read("t$files", snapshot=snapshot))


@pytest.mark.parametrize("name", TABLES)
def test_every_snapshot_of_eight_writers_equals_their_replay(cenote, name):
    options, seeded, model = TABLES[name], random.Random(name), {}
    cenote.create("t", COLUMNS, ["id"], partition_by=["s"] * (name == "across partitions"), options=options)
    batches = [[random_rows(seeded, most=20) for _ in range(COMMITS_EACH)] for _ in range(8)]
    writes = race(cenote, "t", [[(rows, random_kinds(seeded, rows, options)) for rows in own] for own in batches])
    kinds = snapshot_kinds(cenote)
    assert len(writes) == kinds.count("APPEND") == 8 * COMMITS_EACH
    hides_level_zero = VECTORS.items() <= options.items()
    for snapshot in range(1, len(kinds) + 1):
        if snapshot in writes:
            apply(model, *writes[snapshot], options)
        if snapshot == len(kinds) or not (hides_level_zero and has_level_zero(cenote, snapshot)):
            assert by_id(cenote.read("t", snapshot=snapshot)) == by_id(model.values()), snapshot


def overtaken_write(cenote, rows, overtake, *arguments):
    """Starts a write, runs `overtake` once that has staged a file, and then lets it commit."""
    before = set(cenote.table_path("t").rglob("*.parquet"))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    flushes = ["--set", "write-buffer-size=1 kb", *arguments]
    first = cenote.folder / "first.jsonl"
    first.write_text(json_lines(rows[:-1]))
    with cenote.start("write", "t", first, "-", "--input-format", "jsonl", *flushes, text=True, **pipes) as writer:
        try:
            while set(cenote.table_path("t").rglob("*.parquet")) == before:
                assert writer.poll() is None, writer.stderr.read()
                time.sleep(0.005)
            overtake()
        finally:
            complaints = writer.communicate(json_lines(rows[-1:]))[1]
    return writer.returncode, complaints


def stored_files(cenote):
    return {path.name for path in cenote.table_path("t").rglob("data-*")}


@pytest.mark.parametrize("options", [{"bucket": 2}, {"bucket": -1}, SMALL_BUCKETS])
@pytest.mark.parametrize("replaces", [False, True])
def test_an_overtaken_write_wins_and_leaves_no_file_behind(cenote, options, replaces):
    options = options | {"write-only": "true", "changelog-producer": "input"}
    cenote.create("t", "id INT, v STRING", primary_key=["id"], options=options)
    if replaces:
        cenote.write("t", [{"id": id, "v": "first"} for id in range(20)])
    late = [{"id": id, "v": "late"} for id in range(40)]
    early = [{"id": id, "v": "early"} for id in reversed(range(100))]
    replaced = stored_files(cenote)
    assert overtaken_write(cenote, late, lambda: cenote.write("t", early, overwrite=replaces and "all")) == (0, "")
    assert by_id(cenote.read("t")) == late + by_id(early)[40:]
    assert stored_files(cenote) - replaced == {file["file_path"].split("/")[-1] for file in cenote.read("t$files")}
    cenote.write("t", [{"id": id, "v": "last"} for id in range(100)])
    assert [row["v"] for row in cenote.read("t")] == ["last"] * 100


@pytest.mark.parametrize("buckets", [{"bucket": 1}, {"bucket": -1, "dynamic-bucket.target-row-num": 1}])
def test_a_write_outlives_the_snapshot_that_it_started_from(cenote, buckets):
    brief = {"snapshot.num-retained.min": 1, "snapshot.num-retained.max": 1}
    cenote.create("t", "p INT, id INT, v INT", ["p", "id"], partition_by=["p"], options=buckets | brief)
    cenote.write("t", [{"p": 2, "id": 9, "v": 0}])

    def replace():
        cenote.write("t", [{"p": 2, "id": id, "v": 1} for id in (0, 7)], overwrite="all")
        for _ in range(3):
            cenote.write("t", [{"p": 2, "id": 7, "v": 1}], "--set", "manifest.merge-min-count=1")

    rows = [{"p": 1, "id": id, "v": 2} for id in range(20)] + [{"p": 2, "id": 7, "v": 2}]
    assert overtaken_write(cenote, rows, replace) == (0, "")
    assert by_id(cenote.read("t", where="p = 2")) == [{"p": 2, "id": 0, "v": 1}, rows[-1]]


def test_a_write_that_is_overtaken_by_a_new_column_does_not_compact_it_away(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1, "num-sorted-run.compaction-trigger": 2})

    def add_column():
        cenote("alter", "t", "add-column", "v INT")
        cenote.write("t", [{"id": 5, "v": 1}, {"id": 99, "v": 2}])

    assert overtaken_write(cenote, [{"id": id} for id in range(40)], add_column) == (0, "")
    assert snapshot_kinds(cenote)[-1] == "COMPACT"
    assert cenote.read("t", where="id IN (5, 99)") == [{"id": 5, "v": None}, {"id": 99, "v": 2}]


def test_a_write_that_is_overtaken_by_a_rescale_is_a_conflict(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1})
    cenote.write("t", [{"id": -1}])
    rows = [{"id": id} for id in range(40)]
    status, complaints = overtaken_write(cenote, rows, lambda: cenote("rescale", "t", "--buckets", 3))
    assert (status, "buckets" in complaints) == (3, True)
    assert cenote.read("t") == [{"id": -1}]
