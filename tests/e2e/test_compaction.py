"""Compaction on write and on demand, and changing the number of buckets."""

import random

import pytest

from support.upserts import (
    COLUMNS,
    SUMS,
    VECTORS,
    apply,
    by_id,
    random_kinds,
    random_rows,
    snapshot_kinds,
    sorted_runs,
)

WRITE_ONLY = {"bucket": 1, "write-only": "true"}


def ids(start, stop, **values):
    return [{"id": id, **values} for id in range(start, stop)]


def files(cenote, column="file_path"):
    return [file[column] for file in cenote.read("t$files")]


@pytest.mark.parametrize(
    "options",
    [
        {},
        SUMS,
        VECTORS,
        {"force-lookup": "true", **SUMS},
        {"merge-engine": "first-row"},
        {"sequence.field": "n", **VECTORS},
        {"file.format.per.level": "0:avro", "deletion-vectors.merge-on-read": "true", **VECTORS},
    ],
    ids=str,
)
def test_seeded_writes_keep_their_rows_in_few_runs(cenote, options):
    small_files = {"bucket": 1, "target-file-row-num": 40, "target-file-size": "2 kb"}
    cenote.create("t", COLUMNS, primary_key=["id"], options=small_files | options)
    seeded, model = random.Random(str(options)), {}
    for step in range(30):
        rows = random_rows(seeded, key_count=seeded.choice([20, 600]), most=500 if step % 13 == 0 else 30)
        kinds = random_kinds(seeded, rows, options)
        apply(model, rows, kinds, options)
        cenote.write("t", rows, kinds=kinds)
        assert by_id(cenote.read("t")) == by_id(model.values())
    assert max(sorted_runs(cenote.read("t$files")).values()) <= 5
    cenote("compact", "t", "--full")
    assert cenote.read("t") == by_id(model.values())
    assert set(files(cenote, "level")) == {5}
    assert sum(files(cenote, "record_count")) == len(model)
    assert all(name.endswith(".parquet") for name in files(cenote))
    assert "Nothing to commit" in cenote("compact", "t", "--full").stderr


def test_the_fifth_run_is_compacted_unless_the_table_is_write_only(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1})
    printed = [cenote.write("t", ids(0, 9), "--format", "jsonl").rows[0]["snapshot_id"] for _ in range(6)]
    assert printed == [1, 2, 3, 4, 5, 7]
    assert snapshot_kinds(cenote) == ["APPEND"] * 5 + ["COMPACT", "APPEND"]
    for _ in range(5):
        cenote.write("t", ids(0, 9), "--set", "write-only=true")
    assert len(files(cenote)) == 7
    cenote("compact", "t", "--set", "write-only=true")
    assert files(cenote, "level") == [5]


def test_a_delete_is_kept_while_a_higher_level_may_hold_its_key(cenote):
    cenote.create("t", "id INT, v STRING", primary_key=["id"], options=WRITE_ONLY)
    cenote.write("t", [{"id": id, "v": random.Random(id).randbytes(40).hex()} for id in range(2000)])
    cenote("compact", "t", "--full")
    for id in range(5):
        cenote.write("t", ids(id, id + 1, v=None), kinds=["-D"])
    cenote("compact", "t")
    assert sorted(zip(files(cenote, "level"), files(cenote, "record_count"), strict=True)) == [(4, 5), (5, 2000)]
    assert cenote.count("t") == 1995


def test_a_large_file_that_overlaps_nothing_only_changes_its_level(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options=WRITE_ONLY | {"target-file-row-num": 100})
    cenote.write("t", ids(0, 100))
    [large] = files(cenote)
    cenote.write("t", ids(100, 110))
    cenote.write("t", ids(105, 120))
    cenote("compact", "t", "--full")
    assert large in files(cenote)
    assert (files(cenote, "level"), cenote.read("t")) == ([5, 5], ids(0, 120))


@pytest.mark.parametrize("options", [{}, VECTORS | SUMS | {"changelog-producer": "lookup"}])
def test_a_bucket_that_is_divided_by_key_range_keeps_each_key_once(cenote, options):
    small_files = {"target-file-row-num": 30, "target-file-size": "1 kb"}
    cenote.create("t", "g STRING, id INT, n INT", primary_key=["g", "id"], options=WRITE_ONLY | small_files | options)
    rows = [{"g": f"g{id // 70}", "id": id, "n": 1} for id in range(600)]
    for _ in range(2):
        cenote.write("t", rows)
        cenote.write("t", rows)
        cenote("--threads", 4, "compact", "t", "--full")
    assert cenote.read("t") == [row | {"n": 4 if options else 1} for row in rows]
    assert sum(files(cenote, "record_count")) == len(rows)


@pytest.mark.parametrize("options", [{}, {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}])
def test_a_few_keys_find_their_rows_in_a_large_bucket(cenote, options):
    cenote.create("t", "g STRING, id INT, v INT", primary_key=["g", "id"], options={"bucket": 1} | VECTORS | options)
    (cenote.folder / "base.csv").write_text("g,id,v\n" + "".join(f"g{id // 3},{id},1\n" for id in range(90_000)))
    cenote("write", "t", "base.csv")
    rows = [{"g": f"g{id // 3}", "id": id, "v": 2} for id in (0, 1, 20_000, 60_001, 89_999, 90_000)]
    cenote.write("t", rows)
    assert cenote.count("t") == 90_001
    summed = [row | {"v": 3 if options and row["id"] < 90_000 else 2} for row in rows]
    assert by_id(cenote.read("t", where="v > 1")) == summed


@pytest.mark.parametrize("options", [{"merge-engine": "partial-update"}, VECTORS])
def test_hundreds_of_runs_are_merged_in_passes(cenote, options):
    cenote.create("t", "id INT, v INT", primary_key=["id"], options=WRITE_ONLY | options)
    names = [f"{run}.csv" for run in range(300)]
    for run, name in enumerate(names):
        (cenote.folder / name).write_text("id,v\n" + "".join(f"{id},{run}\n" for id in range(run, run + 320)))
    cenote("write", "t", *names, "--set", "write-buffer-size=1 kb")
    inputs = files(cenote)
    assert len(inputs) >= 300
    cenote("compact", "t")
    assert files(cenote)[0].endswith("-2.parquet")  # after two temporary files
    assert cenote.read("t") == [{"id": id, "v": min(id, 299)} for id in range(299 + 320)]
    assert len(list(cenote.table_path("t").rglob("data-*"))) == len(inputs) + 1


@pytest.mark.parametrize("options", [{}, {"bucket": 1, "bucket-key": "id"}])
def test_small_files_of_one_partition_are_joined_in_order(cenote, options):
    cenote.create("t", "id INT, p INT", partition_by=["p"], options=options | {"write-only": "true"})
    for id in range(5):
        assert "Nothing to commit" in cenote("compact", "t").stderr
        cenote.write("t", [{"id": id, "p": 1}, {"id": id, "p": 2}])
    assert "replace 5 files that hold 5 rows" in cenote("compact", "t", "--partition", "p=2", "--dry-run").stderr
    assert len(files(cenote)) == 10
    cenote("compact", "t", "--partition", "p=2")
    assert sorted(files(cenote, "record_count")) == [1] * 5 + [5]
    assert cenote.read("t") == ids(0, 5, p=1) + ids(0, 5, p=2)


def test_a_bucketed_append_table_never_joins_files_across_a_large_one(cenote):
    cenote.create("t", "id INT", options={"bucket-key": "id", "target-file-row-num": 10, **WRITE_ONLY})
    for start, stop in [(0, 1), (1, 2), (2, 12), (12, 13), (13, 14)]:
        cenote.write("t", ids(start, stop))
    cenote("compact", "t", "--full")
    assert (sorted(files(cenote, "record_count")), cenote.read("t")) == ([2, 2, 10], ids(0, 14))


def test_level_zero_stays_hidden_until_it_is_compacted_or_its_commit_is_repeated(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1, **VECTORS})
    numbered = ["--commit-user", "job", "--commit-id", 1]
    cenote.write("t", ids(0, 3), *numbered, "--set", "write-only=true")
    assert cenote.read("t") == []
    for _ in range(2):
        assert "Already committed, as of snapshot 1" in cenote.write("t", ids(0, 3), *numbered).stderr
    assert (cenote.read("t"), snapshot_kinds(cenote)) == (ids(0, 3), ["APPEND", "COMPACT"])


def test_an_overwrite_is_visible_in_its_own_snapshot(cenote):
    cenote.create("t", "id INT, v INT", primary_key=["id"], options={"bucket": 1, **VECTORS})
    for name in "ab":
        (cenote.folder / f"{name}.csv").write_text("id,v\n" + "".join(f"{id},{ord(name)}\n" for id in range(50)))
    cenote("write", "t", "a.csv", "b.csv", "--overwrite", "--set", "write-buffer-size=1 kb")
    assert (cenote.read("t"), snapshot_kinds(cenote)) == (ids(0, 50, v=ord("b")), ["OVERWRITE"])
    assert len(list(cenote.table_path("t").rglob("data-*"))) == 1


@pytest.mark.parametrize(
    ("type", "old", "new"),
    [
        ("INT", 10**9, 2**31 - 1),
        ("BIGINT", 10**12, 10**11),
        ("TIMESTAMP(6)", "2001-01-01T00:00:00.000000", "2200-01-01T00:00:00.000000"),
    ],
)
def test_expired_records_go_without_uncovering_earlier_ones(cenote, type, old, new):
    aging = {"record-level.expire-time": "1 d", "record-level.time-field": "at"}
    cenote.create("t", f"id INT, at {type}", primary_key=["id"], options=WRITE_ONLY | aging)
    cenote.write("t", ids(0, 1, at=old) + ids(1, 2, at=None) + ids(2, 4, at=new))
    cenote("compact", "t", "--full")
    cenote.write("t", ids(3, 4, at=old))
    assert [row["id"] for row in cenote.read("t")] == [1, 2, 3]
    cenote("compact", "t", "--full")
    assert [row["id"] for row in cenote.read("t")] == [1, 2]


def test_delta_commits_force_a_full_compaction(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 2, "full-compaction.delta-commits": 2})
    for id in range(5):
        cenote.write("t", ids(id, id + 1))
    assert snapshot_kinds(cenote) == ["APPEND", "APPEND", "COMPACT"] * 2 + ["APPEND"]


def test_a_damaged_file_fails_the_compaction_but_not_the_write(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1})
    for _ in range(4):
        cenote.write("t", ids(0, 9))
    damaged = next(cenote.table_path("t").rglob("data-*"))
    damaged.write_bytes(bytes(damaged.stat().st_size))
    assert "snapshot 5 is committed, but the compaction after it failed" in cenote.write("t", ids(0, 9)).stderr
    assert damaged.name in cenote("compact", "t", status=1).stderr
    assert len(list(cenote.table_path("t").rglob("data-*"))) == 5


@pytest.mark.parametrize(
    ("key", "options", "reason"),
    [
        ("", "changelog-producer=input", "needs a primary key"),
        ("id", "changelog-producer=full-compaction deletion-vectors.enabled=true", "none, input or lookup"),
        ("id", "record-level.expire-time=1d", "time-field"),
        ("id", "num-levels=1", "at least 2"),
        ("id", "full-compaction.delta-commits=0", "at least 1"),
        ("", "compaction.small-file-ratio=7", "from 0 to 1"),
    ],
)
def test_options_that_cannot_work_are_refused_at_create(cenote, key, options, reason):
    arguments = [f"--set={option}" for option in options.split()] + [f"--primary-key={key}"] * bool(key)
    assert reason in cenote("create", "t", "--schema", "id INT", *arguments, status=1).stderr


@pytest.mark.parametrize(("key", "options"), [(["p", "id"], {}), (["p", "id"], VECTORS), ([], {"bucket-key": "id"})])
def test_a_rescale_moves_every_row_one_partition_at_a_time(cenote, key, options):
    cenote.create("t", "id INT, p INT", primary_key=key, partition_by=["p"], options=WRITE_ONLY | options)
    cenote.write("t", ids(0, 30, p=1) + ids(0, 30, p=2))
    assert "replace 2 files" in cenote("rescale", "t", "--buckets", 3, "--dry-run").stderr
    cenote("rescale", "t", "--buckets", 3, "--partition", "p=1")
    assert "rescale" in cenote.write("t", ids(30, 31, p=2), status=1).stderr
    cenote("rescale", "t", "--buckets", 3)
    assert "Nothing to commit" in cenote("rescale", "t", "--buckets", 3).stderr
    assert sorted(files(cenote, "bucket")) == [0, 0, 1, 1, 2, 2]
    assert [cenote.count("t", "--where", f"id = {id}") for id in range(0, 30, 3)] == [2] * 10
    assert cenote.count("t") == 60


def test_only_fixed_buckets_are_rescaled(cenote):
    cenote.create("t", "id INT", primary_key=["id"])
    assert "no fixed number" in cenote("rescale", "t", "--buckets", 2, status=1).stderr
    cenote("rescale", "t", status=2)
