"""The flags and guards of `write`."""

import resource
import shlex
import signal
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.orders import ORDERS_CSV, ORDERS_SCHEMA, ids, make_orders, tree
from support.rows import assert_same_rows, records
from support.terminal import PATIENCE_SECONDS, Terminal

HEADER = "id,region,total\n"


def test_create_prints_the_schema_and_one_row(cenote):
    result = cenote("write", "t", "-", "--create", input="id,name\n1,a\n2,b\n")
    assert "`id` BIGINT, `name` STRING" in result.stderr
    assert result.stdout == f"location,snapshot_id,rows,files\n{cenote.table_path('t')},1,2,1\n"
    assert cenote("write", "t", "-", "--create", input="name,id\n7,3\n").stderr == ""
    assert_same_rows(cenote.read("t"), records("id name", (1, "a"), (2, "b"), (3, "7")))


def test_files_of_any_format_apply_in_order_as_one_commit(cenote):
    (cenote.folder / "a.csv").write_text("id,v\n1,a\n2,a\n3,a\n")
    (cenote.folder / "b.jsonl").write_text('{"v": "b", "id": 2}\n{"id": 3, "v": "b"}\n')
    pq.write_table(pa.table({"id": pa.array([3], pa.int32()), "v": ["c"]}), cenote.folder / "c.parquet")
    (row,) = cenote.rows("write", "lake/t", "a.csv", "b.jsonl", "c.parquet", "--create", "--primary-key", "id")
    assert (row["location"], row["snapshot_id"]) == (str(cenote.folder / "lake/t"), 1)
    assert_same_rows(cenote.read("lake/t"), records("id v", (1, "a"), (2, "b"), (3, "c")))


@pytest.mark.parametrize("table", ["shop.t", "deep/er/t"])
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (f"good.csv bad.csv --schema '{ORDERS_SCHEMA}'", 1, "bad.csv"),
        (f"good.csv bad.csv --schema '{ORDERS_SCHEMA}' --partition-by region --primary-key id,region", 1, "bad.csv"),
        ("good.csv ragged.csv", 1, "ragged.csv"),
        ("good.csv absent.csv", 1, "absent.csv"),
        ("good.csv --primary-key total", 1, "total"),
        ("good.csv --primary-key absent", 1, "absent"),
        ("good.csv --partition-by region --overwrite", 2, "partitioned"),
        ("good.csv --partition-by region --overwrite --partition region=eu", 1, "region"),
        ("good.csv --if-snapshot 4", 3, "nothing was committed"),
        ("good.csv --branch b", 1, "does not exist"),
        ("good.csv --dry-run", 0, "would add 3 rows"),
    ],
)
def test_a_create_that_does_not_commit_leaves_nothing(cenote, table, arguments, status, message):
    (cenote.folder / "good.csv").write_text(ORDERS_CSV)
    (cenote.folder / "bad.csv").write_text(HEADER + "4,eu,1\nfive,eu,1\n")
    (cenote.folder / "ragged.csv").write_text(HEADER + "4,eu,1\n5,eu,1,extra\n")
    before = tree(cenote.folder)
    assert message in cenote("write", table, *shlex.split(arguments), "--create", status=status).stderr
    assert tree(cenote.folder) == before


def test_racing_creators_all_commit_and_a_failing_one_harms_none(cenote):
    (cenote.folder / "bad.csv").write_text("id\nx\n")
    for number in range(6):
        (cenote.folder / f"{number}.csv").write_text(f"id\n{number}\n")
    files = [[f"{number}.csv", *["bad.csv"] * (number % 2)] for number in range(6)]
    flags = ["--create", "--schema", "id BIGINT"]
    processes = [cenote.start("write", "d.t", *names, *flags, stdout=subprocess.DEVNULL) for names in files]
    assert [process.wait() for process in processes] == [0, 1] * 3
    assert ids(cenote, "d.t") == [0, 2, 4]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--primary-key", "region"], "its primary key is id"),
        (["--partition-by", "region"], "it has no partition key"),
        (["--set", "bucket=3"], "its option bucket is 2, not 3"),
        (["--set", "merge-engine=first-row"], "merge-engine is deduplicate"),
        (["--set", "sequence.field=total"], "does not have the option sequence.field"),
        (["--schema", "id BIGINT"], "3 columns, not 1"),
        (["--schema", ORDERS_SCHEMA.replace("BIGINT", "INT")], "column 1 is id BIGINT"),
    ],
)
def test_create_refuses_to_contradict_the_table(cenote, flags, message):
    agreeing = ["--primary-key", "id", "--set", "bucket=2"]
    table = make_orders(cenote, *agreeing)
    assert message in cenote("write", table, "orders.csv", "--create", *flags, status=1).stderr
    make_orders(cenote, *agreeing, "--set", "file.format=parquet")
    assert len(cenote.rows("log", table)) == 2


def test_missing_and_extra_columns_need_their_flags(cenote):
    table = make_orders(cenote)
    (cenote.folder / "odd.csv").write_text("id,total,note\n4,1,x\n")
    assert "odd.csv" in cenote("write", table, "odd.csv", status=1).stderr
    assert "note" in cenote("write", table, "odd.csv", "--fill-missing", status=1).stderr
    assert "region" in cenote("write", table, "odd.csv", "--ignore-extra", status=1).stderr
    cenote("write", table, "odd.csv", "--fill-missing", "--ignore-extra")
    assert cenote.read(table, where="id = 4") == records("id region total", (4, None, "1.00"))


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        ("--overwrite", 2, [1, 2, 3]),
        ("--overwrite=all", 0, [9]),
        ("--overwrite=dynamic", 0, [2, 9]),
        ("--overwrite --partition region=eu", 0, [2, 9]),
        ("--overwrite --partition region=us", 1, [1, 2, 3]),
        ("--overwrite --partition id=9", 1, [1, 2, 3]),
        ("--partition region=eu", 0, [1, 2, 3, 9]),
        ("--partition region=us", 1, [1, 2, 3]),
    ],
)
def test_overwrite_of_a_partitioned_table(cenote, flags, status, expected):
    table = make_orders(cenote, "--partition-by", "region")
    cenote("write", table, "-", *flags.split(), input=HEADER + "9,eu,1\n", status=status)
    assert ids(cenote, table) == expected


def test_the_null_partition_has_a_name(cenote):
    table = make_orders(cenote, "--partition-by", "total")
    cenote("write", table, "-", "--overwrite", "--partition", "total=__DEFAULT_PARTITION__", input=HEADER + "9,eu,\n")
    assert ids(cenote, table) == [1, 2, 9]


def test_overwrite_and_its_dry_run(cenote):
    table = make_orders(cenote)
    before = tree(cenote.warehouse)
    result = cenote("write", table, "-", "--overwrite", "--dry-run", "--format", "jsonl", input=HEADER + "9,eu,1\n")
    assert "would add 1 rows, and remove 3 rows in 1 files" in result.stderr
    assert result.rows[0]["snapshot_id"] is None
    assert tree(cenote.warehouse) == before
    cenote("write", table, "--overwrite", "-", input=HEADER + "9,eu,1\n")
    assert ids(cenote, table) == [9]


def test_a_rerun_with_the_same_commit_id_changes_nothing(cenote):
    table = make_orders(cenote, "--commit-user", "nightly", "--commit-id", "0")
    before = tree(cenote.warehouse)
    result = cenote("write", table, "orders.csv", "--commit-user", "nightly", "--commit-id", "0", "--format", "jsonl")
    assert "Already committed" in result.stderr
    assert result.rows[0]["snapshot_id"] == 1
    assert tree(cenote.warehouse) == before
    make_orders(cenote, "--commit-user", "nightly", "--commit-id", "1")
    assert cenote.count(table) == 6


def test_if_snapshot(cenote):
    table = make_orders(cenote, "--if-snapshot", "0")
    before = tree(cenote.warehouse)
    for stale in ("0", "2"):
        assert cenote("write", table, "orders.csv", "--if-snapshot", stale, status=3).stdout == ""
    assert tree(cenote.warehouse) == before
    assert cenote.rows("write", table, "orders.csv", "--if-snapshot", "1")[0]["snapshot_id"] == 2


def test_row_kinds_are_not_stored_as_a_column(cenote):
    rows = "op,id\n+I,1\n+I,2\n-D,1\n"
    cenote("write", "t", "-", "--create", "--primary-key", "id", "--row-kind-column", "op", input=rows)
    assert cenote.read("t") == [{"id": 2}]


def test_text_flags_reach_the_reader(cenote):
    text = "Report\nzip;day;price;town\n501;01/02/2024;1,5;Orléans\n7;02/02/2024;-;-\n".encode("latin-1")
    flags = "--input-format csv --skip-lines 1 --delimiter ; --encoding latin-1 --date-format %d/%m/%Y --decimal ,"
    cenote("write", "t", "-", "--create", *flags.split(), "--null", "-", "--types", "zip STRING", input=text)
    expected = records("zip day price town", ("501", "2024-02-01", 1.5, "Orléans"), ("7", "2024-02-02", None, None))
    assert cenote.read("t") == expected


def test_set_holds_for_one_write(cenote):
    table = make_orders(cenote)
    cenote("write", table, "orders.csv", "--set", "data-file.prefix=extra-")
    assert len(list(cenote.table_path(table).glob("bucket-0/extra-*"))) == 1
    assert cenote.read(f"{table}$options") == []


def test_a_commit_that_cannot_be_reported_still_succeeds(cenote):
    table = make_orders(cenote)
    assert "snapshot 2 is committed" in cenote("write", table, "orders.csv", "--output", "orders.csv/x.csv").stderr


def test_a_full_disk_leaves_nothing(cenote):
    (cenote.folder / "big.csv").write_text("id\n" + "".join(f"{number**3 % 1000003}\n" for number in range(20000)))
    process = cenote.start(
        *("write", "t", "big.csv", "--create"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        stderr=subprocess.PIPE,
    )
    assert b"too large" in process.communicate()[1]
    assert process.returncode == 1
    assert not cenote.warehouse.exists()


def feed_until(process, done):
    """Keeps a load busy on standard input."""
    process.stdin.write(b"id\n")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not done():
        assert time.monotonic() < deadline
        process.stdin.write(b"1234567\n" * 50000)
        process.stdin.flush()
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_cleanly(cenote, number):
    arguments = ("write", "t", "-", "--create", "--schema", "id INT", "--set", "target-file-size=1b")
    with cenote.start(*arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        feed_until(process, lambda: any(cenote.warehouse.rglob("*.parquet")))
        process.send_signal(number)
        assert process.wait(PATIENCE_SECONDS) == 128 + number
        assert process.stderr.read().endswith(b"cenote: interrupted\n")
    assert not cenote.warehouse.exists()


def test_long_work_shows_progress_on_a_terminal_and_erases_it(cenote):
    cenote.create("t", "id INT")
    with Terminal(cenote, "write", "t", "-", stdin=subprocess.PIPE) as terminal:
        feed_until(terminal.process, lambda: terminal.poll(0) and " rows " in terminal.screen)
        terminal.process.stdin.close()
        assert terminal.finish() == 0
    assert terminal.screen.rpartition("\r\x1b[K")[2].split()[:2] == ["location", "snapshot_id"]
