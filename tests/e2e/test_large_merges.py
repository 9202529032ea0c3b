"""Writes that outgrow their buffer and merges that span many batches, held against DuckDB's replay of the input."""

import random
import resource
import subprocess

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SCHEMA = "p INT, k BIGINT, s STRING, ts INT, v STRING, tags ARRAY<INT>"
COLUMNS = "p, k, s, ts, v, tags"
SMALL = {"write-buffer-size": "6 mb", "target-file-size": "600 kb"}


def changes(seed, commit, count, key_count):
    """Seeded rows with repeated keys, nulls and every row kind. `arrival` orders them across commits."""
    draw = lambda salt: f"hash(i, {seed}, {commit}, {salt})"  # noqa: E731
    return duckdb.sql(f"""
        select (key % 3)::int p, key::bigint // 4 - 1000 k, 'a-shared-prefix-' || key % 4 s,
               nullif({draw(1)} % 5, 0)::int ts, if({draw(2)} % 9 = 0, null, repeat('v', ({draw(3)} % 40)::int)) v,
               if({draw(4)} % 3 = 0, null, range(({draw(5)} % 3)::int)::int[]) tags,
               ['+I', '+I', '+U', '+U', '+I', '-U', '-D'][1 + ({draw(6)} % {5 if commit % 2 == 0 else 7})::int] kind,
               {commit} * 1000000 + i arrival
        from (select i, hash(i, {seed}, {commit}) % {key_count} as key from range({count}) t(i)) order by i
    """).to_arrow_table()


def assert_reads(cenote, expected, columns, where):
    """`expected` is an Arrow table of all the rows."""
    copy = cenote.folder / "read.parquet"
    cenote("read", "t", "--columns", columns.replace(" ", ""), "--where", where, "--output", copy)
    wanted = duckdb.from_arrow(expected).filter(where).project(columns).order("all").fetchall()
    assert wanted, "the filter should match something"
    assert duckdb.read_parquet(str(copy)).order("all").fetchall() == wanted
    assert cenote.count("t", "--where", where) == len(wanted)


@pytest.mark.parametrize(
    ("partition_by", "options", "order"),
    [
        ([], {"bucket": 1}, ""),
        (["p"], {"bucket": 3, **SMALL}, ""),
        (["p"], {"dynamic-bucket.target-row-num": 20000, **SMALL}, ""),
        ([], {"bucket": 2, "sequence.field": "ts", **SMALL}, "ts desc nulls last,"),
        ([], {"bucket": 1, "sequence.field": "ts", "sequence.field.sort-order": "descending"}, "ts nulls last,"),
        ([], {"bucket": 1, "ignore-delete": "true", "data-file.thin-mode": "true", **SMALL}, ""),
    ],
)
def test_upserts_equal_a_replay(cenote, partition_by, options, order):
    cenote.create("t", SCHEMA, ["s", "k", "p"], partition_by, {"write-only": "true", **options})
    seed = random.Random(str(options)).randrange(1000)
    commits = [changes(seed, commit, count, 150000) for commit, count in enumerate([160000, 50000, 300, 70000])]
    for rows in commits:
        pq.write_table(rows, cenote.folder / "in.parquet")
        cenote("write", "t", "in.parquet", "--row-kind-column", "kind", "--ignore-extra")

    replay = duckdb.from_arrow(pa.concat_tables(commits))
    if "ignore-delete" in options:
        replay = replay.filter("kind like '+%'")
    last = f"select * from r qualify row_number() over (partition by p, k, s order by {order} arrival desc) = 1"
    expected = replay.query("r", last).filter("kind like '+%'").to_arrow_table()
    assert_reads(cenote, expected, COLUMNS, "true")
    assert_reads(cenote, expected, "v, k", "ts = 2 and k between 100 and 9000")
    assert_reads(cenote, expected, "tags", "(k < 0 or v is null) and p <> 1")
    assert_reads(cenote, expected, COLUMNS, "k in (5, 77, 30000) and s = 'a-shared-prefix-1' and p in (0, 1, 2)")


def test_a_partitioned_append_keeps_files_open_across_flushes(cenote):
    cenote.create("t", SCHEMA, partition_by=["p"], options={"write-buffer-size": "1 mb"})
    rows = changes(1, 0, 200000, 150000)
    pq.write_table(rows, cenote.folder / "in.parquet")
    assert cenote.rows("write", "t", "in.parquet", "--ignore-extra")[0]["files"] == 3
    assert_reads(cenote, rows, COLUMNS, "true")


def test_files_roll_near_the_target_size(cenote):
    cenote.create("t", SCHEMA, options={"target-file-size": "100 kb"})
    pq.write_table(changes(2, 0, 200000, 150000), cenote.folder / "in.parquet")
    cenote("write", "t", "in.parquet", "--ignore-extra")
    sizes = sorted(row["file_size_in_bytes"] for row in cenote.read("t$files"))
    assert len(sizes) > 4
    assert sizes[1] > 50_000
    assert sizes[-1] < 150_000


def test_more_runs_and_partitions_than_descriptors(cenote):
    def run_with_few_descriptors(*arguments):
        limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))  # noqa: E731
        process = cenote.start(*arguments, stdout=subprocess.PIPE, preexec_fn=limit)
        output = process.communicate()[0]
        assert process.returncode == 0
        return output

    names = [f"{run}.csv" for run in range(300)]
    for run, name in enumerate(names):
        (cenote.folder / name).write_text(f"k,v\n0,{run}\n{run + 1},{run}\n999,{run}\n")
    cenote.create("t", "k INT, v INT", ["k"], options={"bucket": 1, "write-only": "true", "write-buffer-size": "1 b"})
    run_with_few_descriptors("write", "t", *names)
    assert run_with_few_descriptors("read", "t", "--where", "v = 299") == b"k,v\n0,299\n300,299\n999,299\n"

    cenote.create("wide", "k INT, v INT", partition_by=["k"], options={"write-buffer-size": "20 kb"})
    run_with_few_descriptors("write", "wide", *names)
    assert cenote.count("wide") == 900


def test_a_late_bad_row_leaves_no_file(cenote):
    cenote.create("t", "p INT, k INT, v TINYINT", ["p", "k"], ["p"], {"write-buffer-size": "100 kb"})
    before = sorted(cenote.table_path("t").rglob("*"))
    rows = duckdb.sql("select i % 5 p, i k, if(i = 99990, 300, 1) v from range(100000) t(i)").to_arrow_table()
    pq.write_table(rows, cenote.folder / "in.parquet")
    message = cenote("write", "t", "in.parquet", status=1).stderr
    assert all(part in message for part in ("in.parquet", "row 99991", "'v'", "300"))
    assert sorted(cenote.table_path("t").rglob("*")) == before
