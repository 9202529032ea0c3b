"""Kinds of fault that lake table libraries have shipped in commits: empty input, and writers that race."""

import pytest

from support.layout import file_names, snapshot_ids
from support.rows import assert_same_rows, records
from support.store_checks import check_racing_commits

ROWS = records("id p", (1, "a"), (2, "a"), (3, "b"))


@pytest.fixture
def list_files(cenote):
    return lambda table: file_names(cenote.table_path(table))


@pytest.fixture(
    params=[{}, {"primary_key": ["p", "id"], "options": {"bucket": 2}}, {"primary_key": ["p", "id"]}],
    ids=["append", "fixed buckets", "dynamic buckets"],
)
def make_table(cenote, request):
    def make(partition_by):
        cenote.create("t", "id INT, p STRING", partition_by=partition_by, **request.param)
        cenote.write("t", ROWS)

    return make


def test_appending_no_rows_changes_nothing(cenote, make_table, list_files):
    make_table([])
    before = list_files("t")
    cenote.write("t", [])
    assert list_files("t") == before
    assert snapshot_ids(before) == [1]
    assert_same_rows(cenote.read("t"), ROWS)


def test_overwriting_with_no_rows_empties_the_table(cenote, make_table):
    make_table([])
    cenote.write("t", [], "--overwrite")
    assert cenote.read("t") == []
    assert_same_rows(cenote.read("t", snapshot=1), ROWS)


def test_a_dynamic_overwrite_with_no_rows_removes_none(cenote, make_table):
    make_table(["p"])
    cenote.write("t", [], overwrite="dynamic")
    assert_same_rows(cenote.read("t"), ROWS)


def test_overwriting_a_named_partition_with_no_rows_empties_only_that(cenote, make_table):
    make_table(["p"])
    cenote.write("t", [], overwrite={"p": "a"})
    assert cenote.read("t") == ROWS[2:]


def test_eight_writers_at_once_take_eight_snapshots(cenote, list_files):
    check_racing_commits(cenote, list_files)


@pytest.mark.parametrize(
    "definition",
    [{}, {"primary_key": ["writer", "n"], "options": {"bucket": 2, "write-only": "true"}}],
    ids=["append", "keys"],
)
def test_sixteen_processes_that_commit_ten_times_lose_and_repeat_nothing(cenote, list_files, definition):
    check_racing_commits(cenote, list_files, writers=16, commits=10, **definition)


@pytest.mark.parametrize("lost", [[2], [2, 3, 4]], ids=["one", "several"])
def test_a_hint_that_names_the_snapshot_before_a_gap_hides_nothing(cenote, make_table, list_files, lost):
    make_table([])
    later = records("id p", *((number, "c") for number in range(4, 9)))
    cenote("alter", "t", "set", "write-only=true")
    for row in later[:-1]:
        cenote.write("t", [row])
    folder = cenote.table_path("t") / "snapshot"
    for number in lost:
        (folder / f"snapshot-{number}").unlink()
    (folder / "LATEST").write_text("1")
    assert_same_rows(cenote.read("t"), ROWS + later[:-1])
    cenote("verify", "t", "--repair", status=1)
    assert (folder / "LATEST").read_text() == "5"
    (folder / "LATEST").write_text("1")
    cenote.write("t", later[-1:])
    assert snapshot_ids(list_files("t")) == [number for number in range(1, 7) if number not in lost]
    (folder / "LATEST").unlink()
    assert_same_rows(cenote.read("t"), ROWS + later)
