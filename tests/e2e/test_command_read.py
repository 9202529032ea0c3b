"""read, cat, describe, log and explain, and where their rows go."""

import shutil
import subprocess
import unicodedata

import pyarrow.parquet as pq
import pytest

from support.orders import ORDERS_CSV, ids, make_orders
from support.rows import records
from support.terminal import Terminal


@pytest.fixture
def orders(cenote):
    return make_orders(cenote)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ORDERS_CSV),
        (["--columns", "total,id", "--where", "region = 'eu'"], "total,id\n10.50,1\n,3\n"),
        (["--limit", "1", "--format", "tsv"], "id\tregion\ttotal\n1\teu\t10.50\n"),
        (["--limit", "0"], "id,region,total\n"),
        (["--where", "id = 3", "--no-header", "--delimiter", ";", "--null", "NA"], "3;eu;NA\n"),
        (["--count"], "3\n"),
        (["--count", "--where", "total IS NULL", "--format", "jsonl"], "1\n"),
        (["--count", "--limit", "2"], "2\n"),
        (["--output", "-", "--branch", "main"], ORDERS_CSV),
    ],
)
def test_read_flags(cenote, orders, flags, expected):
    result = cenote("read", orders, *flags)
    assert (result.stdout, result.stderr) == (expected, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["shop.absent"], "table shop.absent does not exist"),
        (["./absent"], "absent does not exist"),
        (["shop.orders", "--columns", "totl"], "total"),
        (["shop.orders", "--where", "id >"], ""),
        (["shop.orders", "--snapshot", "5"], "5"),
        (["shop.orders", "--tag", "v1"], "v1"),
        (["shop.orders", "--as-of", "soon"], "soon"),
        (["shop.orders", "--branch", "b"], "branch b does not exist"),
        (["shop.orders", "--branch", "../x"], "could leave"),
        (["shop.orders$snapshot"], "$snapshots"),
        (["shop.orders$options", "--snapshot", "1"], "does not belong to a snapshot"),
    ],
)
def test_a_failed_read_prints_one_line_and_no_rows(cenote, orders, arguments, message):
    result = cenote("read", *arguments, status=1)
    assert result.stdout == ""
    assert result.stderr.startswith("cenote: ")
    assert result.stderr.count("\n") == 1
    assert message in result.stderr


def test_time_travel(cenote, orders):
    make_orders(cenote)
    path = cenote.table_path(orders)
    (path / "tag").mkdir()
    shutil.copy(path / "snapshot/snapshot-1", path / "tag/tag-first")
    first, _ = cenote.rows("log", orders)
    for flags in (["--snapshot", "1"], ["--tag", "first"], ["--as-of", first["commit_time"]]):
        assert cenote.count(orders, *flags) == 3
    assert cenote.count(orders, "--set", "scan.snapshot-id=1") == 3
    assert cenote.count(orders, "--as-of", "2200-01-01") == 6


def test_a_branch_is_named_by_flag_or_suffix(cenote, orders):
    path = cenote.table_path(orders)
    shutil.copytree(path / "schema", path / "branch/branch-b/schema")
    cenote("write", orders, "-", "--branch", "b", input="id,region,total\n8,eu,1\n")
    cenote("write", f"{orders}$branch_b", "-", "--create", input="id,region,total\n9,eu,1\n")
    assert ids(cenote, f"{path}$branch_b") == ids(cenote, orders, "--branch", "b") == [8, 9]
    assert cenote.count(f"{orders}$branch_b$snapshots") == len(cenote.rows("log", orders, "--branch", "b")) == 2
    assert ids(cenote, orders, "--set", "branch=b") == [8, 9]
    assert ids(cenote, orders) == [1, 2, 3]
    assert "--branch says c" in cenote("read", f"{orders}$branch_b", "--branch", "c", status=2).stderr


def test_a_directory_may_have_a_dollar_in_its_name(cenote, orders):
    shutil.copytree(cenote.table_path(orders), cenote.folder / "us$files")
    assert ids(cenote, "./us$files") == [1, 2, 3]


def test_output_takes_its_format_from_the_extension(cenote, orders):
    assert cenote("read", orders, "--output", "out.parquet").stdout == ""
    assert pq.read_table(cenote.folder / "out.parquet")["id"].to_pylist() == [1, 2, 3]
    cenote("read", orders, "--output", "out.txt", "--format", "csv")
    assert (cenote.folder / "out.txt").read_text() == ORDERS_CSV


def test_escape_formulas(cenote):
    cenote("write", "t", "-", "--create", input="id,cell\n1,=1+1\n")
    assert "'=1+1" in cenote("read", "t", "--escape-formulas").stdout


def test_a_closed_pipe_ends_quietly(cenote):
    cenote("write", "t", "-", "--create", input="id\n" + "1234567\n" * 300000)
    with cenote.start("read", "t", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"id\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("flags", [[], ["--count"]])
def test_output_that_cannot_be_written_is_a_failure(cenote, orders, flags):
    with open("/dev/full", "wb") as full:
        process = cenote.start("read", orders, *flags, stdout=full, stderr=subprocess.PIPE)
    assert b"No space" in process.communicate()[1]
    assert process.returncode == 1


def cells_wide(text):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in text)


def test_a_terminal_gets_an_aligned_table_that_fits(cenote):
    cenote("write", "t", "-", "--create", input=f"name,mark\n東京,m1\n{'long' * 50},m2\n")
    with Terminal(cenote, "read", "t", columns=40) as terminal:
        assert terminal.finish() == 0
    lines = terminal.screen.splitlines()
    assert max(map(cells_wide, lines)) <= 40
    starts = [cells_wide(line[: line.index(mark)]) for mark in ("mark", "m1", "m2") for line in lines if mark in line]
    assert starts == [starts[0]] * 3


def test_a_terminal_gets_no_parquet(cenote, orders):
    with Terminal(cenote, "read", orders, "--format", "parquet") as terminal:
        assert terminal.finish() == 2
    assert "--output" in terminal.screen


def test_cat_selects_and_converts(cenote):
    flags = ["--columns", "id", "--where", "region = 'eu'", "--limit", "1", "--set", "file.compression=snappy"]
    cenote("cat", "-", *flags, "--output", "out.parquet", input=ORDERS_CSV)
    written = pq.ParquetFile(cenote.folder / "out.parquet")
    assert written.read().to_pylist() == [{"id": 1}]
    assert written.metadata.row_group(0).column(0).compression == "SNAPPY"


def test_cat_joins_files_with_the_same_columns(cenote):
    for name, text in {"a": "id\n1\n2\n", "empty": "id\n", "b": "id\n3\n4\n", "other": "key\n5\n"}.items():
        (cenote.folder / f"{name}.csv").write_text(text)
    assert cenote("cat", "a.csv", "empty.csv", "b.csv").stdout == "id\n1\n2\n3\n4\n"
    assert cenote("cat", "a.csv", "b.csv", "--limit", "3").stdout == "id\n1\n2\n3\n"
    assert "a.csv: column key" in cenote("cat", "a.csv", "other.csv", "--output", "x.csv", status=1).stderr
    assert "absent.csv" in cenote("cat", "a.csv", "absent.csv", status=1).stderr
    assert not (cenote.folder / "x.csv").exists()


def test_cat_prints_a_manifest(cenote, orders):
    (manifest,) = cenote.read(f"{orders}$manifests")
    (entry,) = cenote.rows("cat", cenote.table_path(orders) / "manifest" / manifest["file_name"])
    assert entry["_FILE"]["_ROW_COUNT"] == 3


def test_describe(cenote):
    table = make_orders(cenote, "--primary-key", "id,region", "--partition-by", "region", "--set", "bucket=1")
    facts = {(row["section"], row["name"]): row["value"] for row in cenote.rows("describe", table)}
    size = sum(path.stat().st_size for path in cenote.table_path(table).rglob("*.parquet"))
    expected = {
        ("table", "primary key"): "id, region",
        ("table", "partitioned by"): "region",
        ("table", "snapshot id"): "1",
        ("column", "id"): "BIGINT NOT NULL",
        ("column", "total"): "DECIMAL(9, 2)",
        ("option", "bucket"): "1",
        ("size", "partitions"): "2",
        ("size", "bytes"): str(size),
        ("level", "0"): f"2 files, 3 records, {size} bytes",
    }
    assert {key: facts[key] for key in expected} == expected
    assert [row["name"] for row in cenote.rows("describe", f"{table}$options")] == ["key", "value"]


def test_log(cenote, orders):
    make_orders(cenote, "--overwrite", "--commit-user", "me", "--commit-id", "4")
    first, second = cenote.rows("log", orders)
    assert (first["snapshot_id"], first["commit_kind"], first["delta_record_count"]) == (1, "APPEND", 3)
    assert (second["commit_kind"], second["commit_user"], second["commit_identifier"]) == ("OVERWRITE", "me", 4)


def test_explain(cenote):
    table = make_orders(cenote, "--partition-by", "region")
    rows = cenote.rows("explain", table, "--where", "region = 'eu'")
    expected = records("item total read skipped", ("partitions", 2, 1, 1), ("files", 2, 1, 1), ("rows", 3, 2, 1))
    assert [row for row in rows if row["item"] in ("partitions", "files", "rows")] == expected
