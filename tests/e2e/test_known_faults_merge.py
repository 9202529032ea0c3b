"""Kinds of fault that lake table libraries have shipped in keys, buckets and merging."""

import pytest

from support.layout import buckets_by_key, data_files, stored_rows
from support.rows import assert_same_rows, json_lines, records
from support.store_checks import at_once

# Nothing is compacted behind a test's back.
ONE_BUCKET = {"bucket": 1, "write-only": "true"}
TINY_SPLITS = ONE_BUCKET | {"source.split.target-size": "1b", "source.split.open-file-cost": "1b"}
TINY_BUCKETS = {"bucket": -1, "dynamic-bucket.target-row-num": 2, "write-only": "true"}


def test_a_value_filter_is_applied_after_the_merge(cenote):
    cenote.create("t", "id INT, v INT", ["id"], options=ONE_BUCKET)
    cenote.write("t", records("id v", (1, 10)))
    cenote.write("t", records("id v", (1, 99)))
    assert cenote.read("t", where="v = 10") == []
    assert cenote.count("t", "--where", "v = 10") == 0
    assert cenote.read("t", where="id = 1 AND v = 10") == []
    assert cenote.read("t", where="id = 2 OR v = 10") == []
    assert cenote.read("t", where="v = 99") == records("id v", (1, 99))


def test_value_statistics_skip_no_row_group_or_page_of_an_overlapping_file(cenote):
    small_parts = {"parquet.block.size": 4096, "parquet.page.size": 512, "file.block-size": "4kb"}
    cenote.create("t", "id INT, v INT", ["id"], options=ONE_BUCKET | small_parts)
    cenote.write("t", [{"id": n, "v": n} for n in range(50_000)])
    cenote.write("t", [{"id": n, "v": n if n < 25_000 else -n} for n in range(50_000)])
    assert cenote.read("t", where="v >= 24999") == records("id v", (24999, 24999))


@pytest.mark.parametrize("keys", [[7], [1, 256], [-1, 255, 256]])
def test_versions_of_a_key_stay_in_one_split(cenote, keys):
    cenote.create("t", "id INT, v INT", ["id"], options=TINY_SPLITS)
    for version in (1, 2, 3):
        cenote.write("t", [{"id": key, "v": version} for key in keys])
    assert_same_rows(cenote.read("t"), [{"id": key, "v": 3} for key in keys])


def test_key_bounds_are_compared_as_values_across_levels(cenote, java):
    """As little-endian bytes, 256 sorts before 2, and the two files would seem not to overlap."""
    cenote.create("t", "id INT, v INT", ["id"], options=TINY_SPLITS)
    cenote.write("t", records("id v", (1, 1), (2, 1), (256, 1)))
    java.compact("t")
    cenote.write("t", records("id v", (2, 2)))
    assert len({file["level"] for file in java.files("t")}) == 2
    assert_same_rows(cenote.read("t"), records("id v", (1, 1), (2, 2), (256, 1)))


def test_a_key_that_repeats_within_a_commit_is_stored_once(cenote, tmp_path):
    cenote.create("t", "id INT, v STRING", ["id"], options=ONE_BUCKET)
    (tmp_path / "first.jsonl").write_text(json_lines(records("id v", (2, "a"), (1, "x"))))
    (tmp_path / "second.jsonl").write_text(json_lines(records("id v", (2, "b"))))
    cenote("write", "t", "first.jsonl", "second.jsonl")
    expected = records("id v", (1, "x"), (2, "b"))
    assert_same_rows(cenote.read("t"), expected)
    assert cenote.count("t") == 2
    assert [stored_rows(path, ["id", "v"]) for path in data_files(cenote.table_path("t"))] == [expected]


STRING_KEYS = ["", *(letter * length for letter in "abc" for length in (7, 8, 9, 16))]


@pytest.mark.parametrize(
    ("schema", "partition_by", "rows"),
    [
        pytest.param("k INT", [], records("k", *range(-3, 21)), id="integers"),
        pytest.param("k STRING", [], records("k", *STRING_KEYS), id="strings"),
        pytest.param("p STRING, k INT", ["p"], [{"p": p, "k": k} for p in "xy" for k in range(9)], id="partitioned"),
    ],
)
def test_each_key_is_in_the_bucket_that_java_picks(cenote, java, schema, partition_by, rows):
    key = list(rows[0])
    for writer in (cenote, java):
        writer.create(writer.name, schema, key, partition_by, {"bucket": 4})
        writer.write(writer.name, rows)
    ours = buckets_by_key(cenote.table_path("cenote"), key)
    assert len(ours) == len(rows)
    assert ours == buckets_by_key(cenote.table_path("java"), key)
    assert java.lookup("cenote", rows) == [[row] for row in rows]
    for row in rows:
        assert cenote.read("java", where=" AND ".join(f"{name} = {row[name]!r}" for name in key)) == [row]


def test_dynamic_bucket_assignments_outlive_the_process(cenote):
    cenote.create("t", "id INT, v STRING", ["id"], options=TINY_BUCKETS)
    cenote.write("t", [{"id": n, "v": "old"} for n in range(1, 7)])
    first_buckets = buckets_by_key(cenote.table_path("t"), ["id"])
    assert len(set.union(*first_buckets.values())) == 3
    cenote.write("t", records("id v", (5, "new")))
    assert_same_rows(cenote.read("t"), [{"id": n, "v": "new" if n == 5 else "old"} for n in range(1, 7)])
    assert buckets_by_key(cenote.table_path("t"), ["id"]) == first_buckets


def test_racing_writers_never_put_a_key_in_two_dynamic_buckets(cenote):
    """Each writer meets the same keys in another order, so left alone each would assign them differently."""
    cenote.create("t", "id INT, writer INT", ["id"], options=TINY_BUCKETS)
    writers, keys = 6, 12

    def write(writer):
        rows = [{"id": (n + writer) % keys, "writer": writer} for n in range(keys)]
        return cenote.write("t", rows, status=None).status

    statuses = at_once(write, writers)
    assert statuses == [0] * writers
    rows = cenote.read("t")
    assert sorted(row["id"] for row in rows) == list(range(keys))
    assert len({row["writer"] for row in rows}) == 1
    assert all(len(buckets) == 1 for buckets in buckets_by_key(cenote.table_path("t"), ["id"]).values())


def test_a_projection_keeps_the_sequence_field_for_the_merge(cenote):
    cenote.create("t", "id INT, v STRING, ts INT", ["id"], options=ONE_BUCKET | {"sequence.field": "ts"})
    cenote.write("t", records("id v ts", (1, "new", 20)))
    cenote.write("t", records("id v ts", (1, "old", 10)))
    assert cenote.read("t", columns=["v"]) == records("v", "new")
    assert cenote.read("t", columns=["id"], where="v = 'old'") == []


def test_a_projection_keeps_the_sequence_group_that_removes_the_row(cenote):
    options = {
        "bucket": 1,
        "write-only": "true",
        "merge-engine": "partial-update",
        "fields.s1.sequence-group": "a",
        "fields.s2.sequence-group": "b",
        "partial-update.remove-record-on-sequence-group": "s2",
    }
    cenote.create("t", "id INT, a INT, s1 INT, b INT, s2 INT", ["id"], options=options)
    cenote.write("t", records("id a s1 b s2", (1, 10, 1, 20, 1), (2, 11, 1, 21, 1)))
    cenote.write("t", records("id s2", (1, 2), (2, 0)), kinds=["-D", "-D"])
    assert cenote.read("t", ["id", "a"]) == records("id a", (2, 11))
    assert cenote.read("t", ["a"]) == [{"a": 11}]
    assert cenote.count("t") == 1


def test_a_lookup_reads_one_dynamic_bucket_and_does_not_depend_on_its_index(cenote):
    cenote.create("t", "id INT, v INT", ["id"], options={"dynamic-bucket.target-row-num": 25})
    cenote.write("t", records("id v", *((i * 37 % 100, i) for i in range(100))))

    def buckets_read(where):
        return next(row["read"] for row in cenote.rows("explain", "t", "--where", where) if row["item"] == "buckets")

    assert [buckets_read(where) for where in ("id = 37", "id IN (37, 63)", "id > 37")] == [1, 2, 4]
    assert cenote.read("t", where="id IN (37, 63)") == records("id v", (37, 1), (63, 99))
    for index in cenote.table_path("t").glob("index/index-*"):
        index.write_bytes(bytes(index.stat().st_size))
    assert cenote.read("t", where="id = 37") == records("id v", (37, 1))
