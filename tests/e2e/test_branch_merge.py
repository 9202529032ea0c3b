"""`cenote branch merge`: a branch's net change becomes one commit of a target that has moved on."""

import subprocess

import pytest

from support.layout import file_names, snapshot_ids
from support.rows import assert_same_rows, records

KEYED = {"primary_key": ["id", "p"]}
VECTORS = {"deletion-vectors.enabled": "true"}
SUMS = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}
TABLES = {
    "append": {},
    "append with vectors": {"options": VECTORS},
    "fixed buckets": KEYED | {"options": {"bucket": 2, "changelog-producer": "lookup"}},
    "dynamic buckets": KEYED | {"options": {"dynamic-bucket.target-row-num": 2}},
    "across partitions": {"primary_key": ["id"]},
    "first-row": KEYED | {"options": {"merge-engine": "first-row"}},
    "aggregation with vectors": KEYED | {"options": SUMS | VECTORS},
}
BRANCH = "t$branch_b"


def rows_of(*ids, v=1):
    return records("id p v", *((i, "ab"[i % 2], v) for i in ids))


def fork(cenote, kind="append", **definition):
    cenote.create("t", "id INT, p STRING, v INT", partition_by=["p"], **(definition or TABLES[kind]))
    cenote.write("t", rows_of(*range(6)))
    cenote("branch", "create", "t", "b")


def merge(cenote, *arguments, status=0):
    return cenote("branch", "merge", "t", "b", *arguments, status=status).stderr


def assert_conflict(cenote, reason):
    before = file_names(cenote.table_path("t"))
    assert reason in merge(cenote, status=3)
    assert file_names(cenote.table_path("t")) == before


@pytest.mark.parametrize("kind", TABLES)
def test_the_net_change_merges_once_beside_the_targets_commits(cenote, java, kind):
    fork(cenote, kind)
    cenote.write(BRANCH, rows_of(10, 11, 12))
    cenote("delete", BRANCH, "--where", "id IN (0, 12)")
    cenote("update", BRANCH, "--assign", "v = 7", "--where", "id = 1")
    cenote("compact", BRANCH, "--full")
    cenote.write("t", rows_of(20, 21))
    cenote("delete", "t", "--where", "id = 5")
    cenote("compact", "t", "--full")
    before = file_names(cenote.table_path("t"))
    merge(cenote, "--dry-run")
    assert file_names(cenote.table_path("t")) == before
    merge(cenote)
    expected = rows_of(2, 3, 4, 10, 11, 20, 21) + rows_of(1, v=7)
    assert_same_rows(cenote.read("t"), expected)
    new = cenote.read("t$snapshots", where=f"snapshot_id > {snapshot_ids(before)[-1]} AND commit_kind <> 'COMPACT'")
    assert len(new) == 1
    assert "Nothing to commit" in merge(cenote)

    cenote.write("t", rows_of(22))
    cenote.write(BRANCH, rows_of(13))
    cenote("delete", BRANCH, "--where", "id = 10")
    for table in ("t", BRANCH):
        cenote("expire", table, "--keep", 1)
    merge(cenote)
    cenote("branch", "drop", "t", "b", "--yes")
    assert_same_rows(java.read("t"), [row for row in expected if row["id"] != 10] + rows_of(13, 22))
    cenote("verify", "t", "--deep")


@pytest.mark.parametrize(("options", "merged"), [({}, 5), (SUMS, 1 + 20 + 5), (SUMS | VECTORS, 1 + 20 + 5)])
def test_upserts_of_one_key_merge_as_later_writes(cenote, options, merged):
    fork(cenote, **KEYED, options=options)
    cenote.write(BRANCH, rows_of(1, v=5))
    cenote("compact", BRANCH, "--full")
    cenote.write("t", rows_of(1, v=20))
    merge(cenote)
    merge(cenote)
    assert cenote.read("t", where="id = 1") == rows_of(1, v=merged)


def test_a_key_that_moved_on_the_branch_moves_in_the_target(cenote):
    fork(cenote, "across partitions")
    cenote.write(BRANCH, records("id p v", (0, "b", 9), (1, "a", 9)))
    merge(cenote)
    assert_same_rows(cenote.read("t"), cenote.read(BRANCH))


@pytest.mark.parametrize("kind", ["append", "dynamic buckets", "first-row"])
def test_a_removal_that_overlaps_the_targets_changes_is_a_conflict(cenote, kind):
    fork(cenote, kind)
    cenote.write(BRANCH, rows_of(10))
    cenote("delete", BRANCH, "--where", "id < 2")
    cenote("update", "t", "--assign", "v = 2", "--where", "id = 1")
    assert_conflict(cenote, "removed or replaced rows")


def test_an_overwritten_partition_conflicts_with_rows_added_to_it(cenote):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10), overwrite={"p": "a"})
    cenote.write("t", rows_of(20))
    assert_conflict(cenote, "overwritten a partition")
    cenote("delete", "t", "--where", "id = 20")
    cenote.write("t", rows_of(21))
    merge(cenote)
    assert_same_rows(cenote.read("t"), rows_of(1, 3, 5, 10, 21))


def test_what_cannot_be_merged(cenote):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10))
    merge(cenote, "--if-snapshot", 5, status=3)
    assert "itself" in merge(cenote, "--branch", "b", status=1)
    assert "nope" in cenote("branch", "merge", "t", "nope", status=1).stderr
    cenote("alter", BRANCH, "add-column", "w INT")
    assert_conflict(cenote, "differ in their columns")
    cenote("alter", "t", "add-column", "w INT")
    merge(cenote)
    assert cenote.count("t") == 7


def test_the_base_follows_empty_branches_fast_forwards_and_rollbacks(cenote):
    cenote.create("t", "id INT, p STRING, v INT")
    cenote.write("t", rows_of(1))
    cenote("branch", "create", "t", "b", "--empty")
    cenote.write(BRANCH, rows_of(2))
    merge(cenote)
    cenote.write(BRANCH, rows_of(3))
    merge(cenote)
    cenote("rollback", "t", "--snapshot", 2, "--yes")
    cenote.write("t", rows_of(4))
    merge(cenote)
    assert_same_rows(cenote.read("t"), rows_of(1, 2, 3, 4))

    cenote("branch", "drop", "t", "b", "--yes")
    cenote("branch", "create", "t", "b")
    cenote.write(BRANCH, rows_of(5))
    cenote("branch", "fast-forward", "t", "b")
    cenote.write(BRANCH, rows_of(6))
    merge(cenote)
    assert_same_rows(cenote.read("t"), rows_of(1, 2, 3, 4, 5, 6))


@pytest.mark.parametrize("compacted", [False, True])
@pytest.mark.parametrize("expired", [["t"], [BRANCH], ["t", BRANCH]], ids=["target", "branch", "both"])
def test_a_fast_forward_that_has_expired_is_not_merged_again(cenote, expired, compacted):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10))
    cenote("branch", "fast-forward", "t", "b")
    cenote.write("t", rows_of(20))
    cenote.write(BRANCH, rows_of(12))
    if compacted:
        cenote("compact", "t", "--full")
    for table in expired:
        cenote("expire", table, "--keep", 1)
    assert_conflict(cenote, "fast-forward")


def test_the_expired_fast_forward_of_another_branch_stops_no_merge_and_goes_with_the_last_branch(cenote):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10))
    cenote("branch", "create", "t", "c")
    cenote.write("t$branch_c", rows_of(20))
    cenote("branch", "fast-forward", "t", "c")
    cenote("branch", "drop", "t", "c", "--yes")
    cenote("compact", "t", "--full")
    cenote("expire", "t", "--keep", 1)
    merge(cenote)
    assert_same_rows(cenote.read("t"), rows_of(*range(6), 10, 20))
    traces = cenote.table_path("t") / "forward"
    assert len(file_names(traces)) == 1
    cenote("branch", "drop", "t", "b", "--yes")
    assert not file_names(traces)
    cenote("drop", "t", "--yes")
    assert not cenote.table_path("t").exists()


@pytest.mark.parametrize("expired", [False, True])
def test_a_merge_that_came_by_a_fast_forward_is_not_repeated(cenote, expired):
    fork(cenote)
    cenote("branch", "create", "t", "stage")
    cenote.write(BRANCH, rows_of(10))
    merge(cenote, "--branch", "stage")
    cenote("branch", "fast-forward", "t", "stage")
    cenote.write("t", rows_of(20))
    cenote.write(BRANCH, rows_of(11))
    if expired:
        cenote("expire", "t", "--keep", 1)
        assert_conflict(cenote, "may have an earlier merge")
    else:
        merge(cenote)
        assert_same_rows(cenote.read("t"), rows_of(*range(6), 10, 11, 20))


def test_a_merge_goes_once_into_each_target(cenote):
    fork(cenote)
    cenote("branch", "create", "t", "before")
    cenote.write(BRANCH, rows_of(10))
    merge(cenote)
    cenote("branch", "create", "t", "after")
    for name in ("before", "after"):
        for number in (20, 21):
            cenote.write(f"t$branch_{name}", rows_of(number))
    cenote("expire", "t$branch_before", "--keep", 1)
    for name in ("before", "after"):
        merge(cenote, "--branch", name)
        assert_same_rows(cenote.read("t", branch=name), rows_of(*range(6), 10, 20, 21))
    cenote("branch", "create", "t$branch_after", "last")
    assert "may have an earlier merge" in merge(cenote, "--branch", "last", status=3)


def test_sums_that_cannot_be_replayed_say_what_to_do(cenote):
    fork(cenote, **KEYED, options=SUMS | {"bucket": 1})
    for table in (BRANCH, BRANCH, "t"):
        cenote.write(table, rows_of(0))
    cenote("expire", BRANCH, "--keep", 1)
    assert_conflict(cenote, "write its changes to the target again")


def test_a_merge_that_died_after_its_commit_is_not_repeated(cenote):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10))
    merge(cenote)
    tags = cenote.table_path("t") / "branch" / "branch-b" / "tag"
    confirmed, announced = tags / "tag-cenote-merged-2-2-main", tags / "tag-cenote-merging-2-2-77-main"
    confirmed.rename(announced)
    cenote.write("t", rows_of(20))
    assert "Nothing to commit" in merge(cenote)
    assert not announced.exists()
    cenote("expire", "t", "--keep", 1)
    assert "Nothing to commit" in merge(cenote)
    confirmed.rename(announced)
    assert_conflict(cenote, "cut short")


def test_racing_merges_and_writers_add_each_row_once(cenote):
    fork(cenote)
    cenote.write(BRANCH, rows_of(10, 11))
    merges = [cenote.start("branch", "merge", "t", "b", stdout=subprocess.DEVNULL) for _ in range(4)]
    for number in range(20, 24):
        cenote.write("t", rows_of(number))
    assert [process.wait() for process in merges] == [0] * 4
    assert_same_rows(cenote.read("t"), rows_of(*range(6), 10, 11, *range(20, 24)))
    assert len(cenote.rows("tag", "list", BRANCH)) == 2


@pytest.mark.parametrize("removal", ["overwrite", "delete"])
def test_a_row_that_came_back_with_a_lower_sequence_field_replaces_the_targets(cenote, removal):
    fork(cenote, primary_key=["id", "p"], options={"bucket": 1, "sequence.field": "v"})
    lowered = [*rows_of(0, v=0), *rows_of(1, 2, 3, 4, 5)]
    if removal == "delete":
        cenote("delete", BRANCH, "--where", "id = 0")
        cenote("compact", BRANCH, "--full")
        cenote.write(BRANCH, rows_of(0, v=0))
    else:
        (cenote.folder / "a.csv").write_text("id,p,v\n0,a,0\n2,a,1\n4,a,1\n")
        cenote("write", BRANCH, "a.csv", "--overwrite", "--partition", "p=a")
    assert_same_rows(cenote.read(BRANCH), lowered)
    merge(cenote)
    assert_same_rows(cenote.read("t"), lowered)
