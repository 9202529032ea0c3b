"""Cenote and a peer take turns on one table. After each commit both must read what a plain model holds."""

import random

import pytest

from support.layout import buckets_by_key
from support.rows import assert_same_rows, records

SCHEMA = "region STRING, day DATE, id BIGINT, v STRING"
KEY = ["region", "day", "id"]
PARTITIONS = [("north", "2026-01-01"), ("north", "2026-01-02"), ("s/w", "2026-01-01")]
TABLE_KINDS = {
    "append": {},
    "append in fixed buckets": {"options": {"bucket": 3, "bucket-key": "id"}},
    "keys in fixed buckets": {"primary_key": KEY, "options": {"bucket": 3}},
    "keys in dynamic buckets": {"primary_key": KEY, "options": {"dynamic-bucket.target-row-num": 10}},
}


class Model:
    """What the table should hold, and the seeded source of the rows that go into it."""

    def __init__(self, table_kind):
        self.keyed = "primary_key" in TABLE_KINDS[table_kind]
        self.random = random.Random(table_kind)
        self.rows = []

    def new_rows(self, partitions=PARTITIONS):
        choose, number = self.random.choice, self.random.randrange
        values = [(*choose(partitions), number(-5, 35), choose([None, f"v{number(10**6)}"])) for _ in range(60)]
        return records("region day id v", *values)

    def write(self, rows, kinds=None):
        for row, kind in zip(rows, kinds or ["+I"] * len(rows), strict=True):
            if self.keyed:
                self.rows = [old for old in self.rows if any(old[name] != row[name] for name in KEY)]
            if kind.startswith("+"):
                self.rows.append(row)

    def check(self, *readers):
        for reader in readers:
            assert_same_rows(reader.read("t"), self.rows)


@pytest.mark.parametrize("partition_by", [[], ["region", "day"]], ids=["unpartitioned", "partitioned"])
@pytest.mark.parametrize("table_kind", TABLE_KINDS)
def test_writers_take_turns(writer_and_reader, table_kind, partition_by):
    first, second = writer_and_reader
    model = Model(table_kind)
    first.create("t", SCHEMA, partition_by=partition_by, **TABLE_KINDS[table_kind])
    for writer in (first, second, first, second):
        rows = model.new_rows()
        writer.write("t", rows)
        model.write(rows)
        model.check(first, second)


@pytest.mark.parametrize("table_kind", TABLE_KINDS)
@pytest.mark.parametrize("creator", ["cenote", "java"])
def test_java_compacts_between_our_commits(cenote, java, table_kind, creator):
    model = Model(table_kind)
    (cenote if creator == "cenote" else java).create("t", SCHEMA, partition_by=["region"], **TABLE_KINDS[table_kind])
    java.alter("t", ("set", "write-only", "true"))
    for full in (False, True, True):
        for writer in (cenote, java, cenote):
            rows = model.new_rows()
            kinds = model.random.choices(["+I", "+U", "-U", "-D"], k=len(rows)) if model.keyed else None
            writer.write("t", rows, kinds=kinds)
            model.write(rows, kinds)
            model.check(cenote, java)
        files_before = len(java.files("t"))
        java.compact("t", full)
        assert len(java.files("t")) < files_before or not full
        model.check(cenote, java)
        assert cenote.count("t") == len(model.rows)
    if model.keyed:
        keys = [{name: row[name] for name in KEY} for row in model.rows]
        assert java.lookup("t", keys) == [[row] for row in model.rows]
        assert all(len(buckets) == 1 for buckets in buckets_by_key(cenote.table_path("t"), KEY).values())


@pytest.mark.parametrize("table_kind", TABLE_KINDS)
@pytest.mark.parametrize(
    ("overwrite", "kept"),
    [("all", []), ("dynamic", PARTITIONS[1:]), ({"region": "north"}, PARTITIONS[2:])],
    ids=["all", "dynamic", "named"],
)
def test_overwrites_by_either_side(cenote, java, table_kind, overwrite, kept):
    model = Model(table_kind)
    cenote.create("t", SCHEMA, partition_by=["region", "day"], **TABLE_KINDS[table_kind])
    for filler, overwriter in ((java, cenote), (cenote, java), (java, cenote)):
        rows = model.new_rows()
        filler.write("t", rows)
        model.write(rows)
        model.check(cenote, java)

        rows = model.new_rows(PARTITIONS[:1])[:20]
        overwriter.write("t", rows, overwrite=overwrite)
        model.rows = [row for row in model.rows if (row["region"], row["day"]) in kept]
        model.write(rows)
        model.check(cenote, java)


def test_the_sequence_field_decides_between_writers(cenote, java):
    cenote.create("t", "id INT, v STRING, at TIMESTAMP(6)", ["id"], options={"bucket": 1, "sequence.field": "at"})
    early, late = "1969-12-31T23:59:59.999999", "2026-01-01T00:00:00"
    ours = records("id v at", (1, "ours", late), (2, "ours", early), (3, "ours", late), (4, "ours", None))
    theirs = records("id v at", (1, "java", early), (2, "java", late), (3, "java", late), (4, "java", early))
    java.write("t", theirs)
    cenote.write("t", ours)
    expected = [ours[0], theirs[1], ours[2], theirs[3]]
    assert cenote.read("t") == java.read("t") == expected
    java.compact("t")
    assert cenote.read("t") == java.read("t") == expected


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "keys"])
def test_columns_resolve_by_field_id_after_java_alters_the_table(cenote, java, primary_key):
    cenote.create("t", "id INT, a INT, b STRING, r ROW<x INT, y INT>", primary_key)
    old = [{"id": 1, "a": 10, "b": "gone", "r": {"x": 1, "y": 2}}]
    cenote.write("t", old)
    java.alter("t", ("rename-column", "a", "c"), ("drop-column", "b"), ("rename-column", "r.x", "z"))
    java.alter("t", ("add-column", "a", "STRING"), ("add-column", "b", "INT"), ("set-type", "c", "BIGINT"))
    new = {"id": 2, "c": 2**40, "r": {"z": 3, "y": 4}, "a": "new", "b": 5}
    cenote.write("t", [new])
    for reader in (cenote, java):
        assert_same_rows(reader.read("t"), [{"id": 1, "c": 10, "r": {"z": 1, "y": 2}, "a": None, "b": None}, new])
        assert reader.read("t", snapshot=1) == old


def test_javas_tags_and_branches_of_our_table(cenote, java):
    first, on_main, on_branch = (records("id", number) for number in range(3))
    cenote.create("t", "id INT")
    cenote.write("t", first)
    java.tag("t", "one")
    java.branch("t", "side", tag="one")
    cenote.write("t", on_main)
    cenote.write("t", on_branch, "--branch", "side")
    for reader in (cenote, java):
        assert reader.read("t", tag="one") == first
        assert_same_rows(reader.read("t"), first + on_main)
        assert_same_rows(reader.read("t", branch="side"), first + on_branch)


def test_merged_manifests_are_read_by_every_peer(cenote, peer):
    cenote.create("t", "p INT, id INT", partition_by=["p"], options={"manifest.merge-min-count": 3})
    expected = {}
    for commit in range(12):
        expected[commit % 4] = records("p id", (commit % 4, commit))[0]
        cenote.write("t", [expected[commit % 4]], overwrite="dynamic")
    assert_same_rows(peer.read("t"), list(expected.values()))
    assert peer.read("t", equals={"p": 2}) == [expected[2]]


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "keys"])
def test_files_of_many_pages_and_row_groups(writer_and_reader, primary_key):
    writer, reader = writer_and_reader
    rows = [
        {"id": n, "few": f"kind {n % 7}", "many": f"{n * 2654435761:x}" if n % 5 else None, "list": [n] * (n % 3)}
        for n in range(30_000)
    ]
    options = {"target-file-size": "200kb", "file.block-size": "64kb", "parquet.page.size": 4096}
    writer.create("t", "id BIGINT, few STRING, many STRING, list ARRAY<INT>", primary_key, options=options)
    writer.write("t", rows)
    assert_same_rows(reader.read("t"), rows)
    wanted = rows[23_456]
    selector = (
        {"where": f"many = '{wanted['many']}'"} if reader.name == "cenote" else {"equals": {"many": wanted["many"]}}
    )
    assert reader.read("t", **selector) == [wanted]
