"""Tags, branches, going back, consumers and the log, through the command."""

import fcntl
import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.layout import data_files, file_names
from support.rows import records
from support.terminal import Terminal


def write_each(cenote, table, *values):
    for value in values:
        cenote.write(table, records("id", value))


def ids(cenote, table="t", **selectors):
    return sorted(row["id"] for row in cenote.read(table, **selectors))


def column(cenote, name, *command):
    return [row[name] for row in cenote.rows(*command)]


@pytest.fixture
def table(cenote):
    """The directory of `t`, which has the rows 1, 2 and 3, from one commit each."""
    cenote.create("t", "id INT")
    write_each(cenote, "t", 1, 2, 3)
    return cenote.table_path("t")


def test_tags(cenote, table):
    cenote("tag", "create", "t", "größe 1.0", "--snapshot", 1)
    cenote("tag", "create", "t", "latest", "--retain", "2d")
    assert "already exists" in cenote("tag", "create", "t", "latest", "--snapshot", 1, status=1).stderr
    cenote("tag", "create", "t", "latest", "--snapshot", 1, "--if-missing")
    assert "has 1 to 3" in cenote("tag", "create", "t", "x", "--snapshot", 9, status=1).stderr
    assert "soon" in cenote("tag", "create", "t", "x", "--retain", "soon", status=1).stderr
    listed = [(row["tag_name"], row["snapshot_id"], row["time_retained"]) for row in cenote.rows("tag", "list", "t")]
    assert listed == [("größe 1.0", 1, None), ("latest", 3, "PT48H")]
    assert ids(cenote, tag="größe 1.0") == [1]
    cenote("tag", "drop", "t", "latest", "--dry-run")
    cenote("tag", "drop", "t", "latest")
    cenote("tag", "drop", "t", "latest", status=1)
    cenote("tag", "drop", "t", "latest", "--if-exists")
    (table / "tag" / "tag-damaged").write_text("{")
    assert column(cenote, "tags", "log", "t") == ["größe 1.0", None, None]
    cenote("tag", "drop", "t", "damaged")
    assert column(cenote, "tag_name", "read", "t$tags") == ["größe 1.0"]


@pytest.mark.parametrize(
    "name", ["", " ", "main", "Main", "123", "..", "../up", "a/b", "a\\b", "a\nb", "a\udcff", "x" * 300]
)
def test_a_bad_name_changes_nothing(cenote, table, name):
    cenote("branch", "create", "t", "b")
    before = sorted(cenote.folder.rglob("*"))
    for command in ("tag create t", "branch create t", "branch create --empty t", "branch rename t b"):
        assert "name" in cenote(*command.split(), name, status=1).stderr
    for command in ("tag drop t", "branch drop --yes t", "branch fast-forward t", "consumer drop t"):
        cenote(*command.split(), name, status=1)
    assert sorted(cenote.folder.rglob("*")) == before


def test_a_branch_and_its_tag_come_and_go_together(cenote, table):
    before = file_names(table)
    cenote("branch", "create", "t", "b")
    write_each(cenote, "t$branch_b", 4)
    cenote("branch", "create", "t", "child", "--branch", "b")
    assert "already exists" in cenote("branch", "create", "t", "b", status=1).stderr
    assert "already exists" in cenote("branch", "rename", "t", "b", "child", status=1).stderr
    cenote("branch", "create", "t", "b", "--if-missing")
    assert "already exists" in cenote("branch", "rename", "t", "b", "child", "--dry-run", status=1).stderr
    assert "rename the branch b to c" in cenote("branch", "rename", "t", "b", "c", "--dry-run").stderr
    assert column(cenote, "branch_name", "branch", "list", "t") == ["b", "child"]
    cenote("branch", "rename", "t", "b", "c")
    assert column(cenote, "branch_name", "branch", "list", "t") == ["c", "child"]
    assert column(cenote, "tag_name", "tag", "list", "t$branch_c") == ["cenote-fork-c", "cenote-fork-child"]
    assert (ids(cenote), ids(cenote, branch="c")) == ([1, 2, 3], [1, 2, 3, 4])
    assert "--yes" in cenote("branch", "drop", "t", "c", status=2).stderr
    cenote("branch", "drop", "t", "c", "--dry-run")
    cenote("branch", "drop", "t", "c", "--yes")
    assert ids(cenote, branch="child") == [1, 2, 3, 4]
    cenote("branch", "drop", "t", "child", "--yes")
    cenote("branch", "drop", "t", "child", "--yes", "--if-exists")
    assert file_names(table) == before


def test_dropping_the_tag_of_a_fork_warns_and_loses_nothing(cenote, table):
    cenote("tag", "create", "t", "plain")
    cenote("branch", "create", "t", "b")
    assert cenote("tag", "drop", "t", "plain").stderr == ""
    assert "branch 'b' has the tag" in cenote("tag", "drop", "t", "cenote-fork-b").stderr
    assert ids(cenote, branch="b") == [1, 2, 3]


def test_a_branch_of_a_table_without_snapshots_starts_empty(cenote):
    cenote.create("t", "id INT")
    cenote("branch", "create", "t", "b")
    assert "no snapshot" in cenote("tag", "create", "t", "v", status=1).stderr
    write_each(cenote, "t$branch_b", 1)
    cenote("branch", "fast-forward", "t", "b")
    assert ids(cenote) == [1]


def test_a_branch_has_the_current_schema_unless_it_forks_at_an_older_tag(cenote, table):
    cenote("tag", "create", "t", "before")
    cenote("alter", "t", "add-column", "v INT")
    cenote("branch", "create", "t", "now")
    cenote("branch", "create", "t", "then", "--tag", "before")
    assert list(cenote.read("t", branch="then")[0]) == ["id"]
    cenote.write("t$branch_now", records("id v", (4, 4)))
    assert column(cenote, "method", "branch", "fast-forward", "t", "now") == ["append"]


def test_the_log_draws_forks(cenote, table):
    cenote("tag", "create", "t", "one", "--snapshot", 1)
    cenote("branch", "create", "t", "long", "--tag", "one")
    cenote("branch", "create", "t", "idle")
    cenote("branch", "create", "t", "short")
    cenote("branch", "create", "t", "unrelated", "--empty")
    write_each(cenote, "t$branch_long", *range(6))
    write_each(cenote, "t$branch_short", 4)
    write_each(cenote, "t$branch_unrelated", 4)
    assert column(cenote, "graph", "log", "t") == ["*--o--(4)--o long", "*", "* idle, --o short"]
    assert column(cenote, "tags", "log", "t") == ["one", None, "cenote-fork-idle, cenote-fork-short"]
    assert column(cenote, "graph", "log", "t$branch_short") == ["* main, idle", "*"]


def test_fast_forward_discards_commits_only_when_told_to(cenote, table):
    cenote("branch", "create", "t", "b")
    write_each(cenote, "t$branch_b", 4)
    write_each(cenote, "t", 8, 9)
    before = file_names(table)
    assert "--discard" in cenote("branch", "fast-forward", "t", "b", status=3).stderr
    assert column(cenote, "snapshot_id", "branch", "fast-forward", "t", "b", "--dry-run") == [4, 5]
    assert file_names(table) == before
    cenote("consumer", "set", "t", "billing", 6)
    done = cenote("branch", "fast-forward", "t", "b", "--discard", "--format", "jsonl")
    assert done.rows == [
        {"location": str(table), "snapshot_id": 4, "method": "replace", "copied_snapshots": 1, "discarded_snapshots": 2}
    ]
    assert "consumer 'billing'" in done.stderr
    assert column(cenote, "id", "changes", "t", "--consumer", "billing") == [4]
    assert ids(cenote) == [1, 2, 3, 4]


def test_the_target_of_a_fast_forward_is_the_branch_that_the_table_names(cenote, table):
    cenote("branch", "create", "t", "stage")
    cenote("branch", "create", "t$branch_stage", "work")
    write_each(cenote, "t$branch_work", 4)
    assert column(cenote, "method", "branch", "fast-forward", "t$branch_stage", "work") == ["append"]
    assert (ids(cenote), ids(cenote, branch="stage")) == ([1, 2, 3], [1, 2, 3, 4])


@pytest.mark.parametrize("main_commits", [0, 3])
def test_every_row_outlives_clean_up_after_the_branch_expired_its_fork_while_main_compacted(cenote, main_commits):
    cenote.create("t", "id INT", ["id"], options={"bucket": 1, "write-only": "true"})
    write_each(cenote, "t", 1, 2)
    cenote("branch", "create", "t", "b")
    cenote("compact", "t", "--full")
    write_each(cenote, "t", *range(90, 90 + main_commits))
    write_each(cenote, "t$branch_b", 3, 4, 5)
    cenote("expire", "t$branch_b", "--keep", 2)
    cenote("branch", "fast-forward", "t", "b", "--discard")
    assert column(cenote, "snapshot_id", "log", "t") == [4, 5]
    cenote("branch", "drop", "t", "b", "--yes")
    assert cenote.rows("tag", "list", "t") == []
    cenote("expire", "t", "--keep", 1)
    cenote("vacuum", "t", "--older-than", "0s", "--allow-recent")
    assert ids(cenote) == [1, 2, 3, 4, 5]
    cenote("verify", "t", "--deep")


def test_rollback(cenote, table):
    cenote("tag", "create", "t", "one", "--snapshot", 1)
    cenote("tag", "create", "t", "three")
    before = file_names(table)
    assert "2 snapshots and 1 tags" in cenote("rollback", "t", "--tag", "one", status=2).stderr
    assert column(cenote, "snapshot_id", "rollback", "t", "--tag", "one", "--dry-run") == [2, 3]
    cenote("rollback", "t", "--tag", "one", "--if-snapshot", 2, "--yes", status=3)
    cenote("rollback", "t", "--snapshot", 4, "--yes", status=1)
    cenote("rollback", "t", "--yes", status=2)
    assert file_names(table) == before
    cenote("rollback", "t", "--tag", "one", "--yes")
    assert column(cenote, "tag_name", "tag", "list", "t") == ["one"]
    assert len(data_files(table)) == 1
    write_each(cenote, "t", 5)
    assert ids(cenote, snapshot=2) == [1, 5]


def test_rollback_spares_a_branch_that_forked_later(cenote, table):
    cenote("branch", "create", "t", "b")
    cenote("rollback", "t", "--snapshot", 1, "--yes")
    assert (ids(cenote), ids(cenote, branch="b")) == ([1], [1, 2, 3])


def test_a_yes_does_not_cover_a_commit_that_came_after_the_question(cenote, table):
    with Terminal(cenote, "rollback", "t", "--snapshot", 1) as terminal:
        terminal.answer("Really", "")
        write_each(cenote, "t", 4)
        terminal.answer("Really", "y\n")
        assert terminal.finish() == 3
    assert ids(cenote) == [1, 2, 3, 4]


def test_restore_keeps_history_and_copies_no_data(cenote):
    cenote.create("t", "p INT, id INT, v STRING", ["p", "id"], ["p"])
    states = [
        records("p id v", (1, 1, "a")),
        records("p id v", (1, 1, "b"), (2, 2, "b")),
        records("p id v", (3, 3, "c")),
    ]
    cenote.write("t", states[0])
    cenote.write("t", states[1])
    cenote.write("t", states[2], overwrite="all")
    files = data_files(cenote.table_path("t"))
    cenote("restore", "t", "--snapshot", 1, "--dry-run")
    cenote("restore", "t", "--snapshot", 1, "--if-snapshot", 2, status=3)
    assert cenote.rows("tag", "list", "t") == []
    for target in (2, 1, 3, 2):
        cenote("restore", "t", "--snapshot", target)
        assert sorted(cenote.read("t"), key=str) == states[target - 1]
    for _ in range(2):
        assert column(
            cenote, "snapshot_id", "restore", "t", "--snapshot", 1, "--commit-user", "u", "--commit-id", 1
        ) == [8]
    assert column(cenote, "total_record_count", "log", "t") == [1, 3, 1, 3, 1, 1, 3, 1]
    assert data_files(cenote.table_path("t")) == files
    cenote.write("t", records("p id v", (1, 1, "new")))
    assert cenote.read("t") == records("p id v", (1, 1, "new"))
    assert cenote.read("t", snapshot=3) == states[2]


def test_a_fallback_branch_supplies_the_partitions_that_main_lacks(cenote):
    cenote.create("t", "p INT, id INT", partition_by=["p"])
    for name in ("stream", "other"):
        cenote("branch", "create", "t", name, "--empty")
    cenote("alter", "t$branch_stream", "set", "primary-key=p,id", "bucket=2")
    cenote("alter", "t$branch_other", "rename-column", "id", "key")
    cenote.write("t$branch_stream", records("p id", (1, 10), (2, 20), (2, 20), (2, 21)))
    cenote.write("t", records("p id", (1, 11)))
    assert "other columns" in cenote("alter", "t", "set", "scan.fallback-branch=other", status=1).stderr
    cenote("alter", "t", "set", "scan.fallback-branch=stream")
    assert (ids(cenote), ids(cenote, where="id = 10"), cenote.count("t")) == ([11, 20, 21], [], 3)
    assert len(ids(cenote, limit=2)) == 2
    assert "only one of" in cenote("read", "t", "--set", "scan.primary-branch=stream", status=1).stderr
    assert "unset that first" in cenote("branch", "drop", "t", "stream", "--yes", status=1).stderr
    assert "unset that first" in cenote("branch", "rename", "t", "stream", "x", status=1).stderr
    cenote("alter", "t", "unset", "scan.fallback-branch", "set", "scan.primary-branch=stream")
    assert ids(cenote) == [10, 20, 21]


def test_consumers(cenote, table):
    cenote("consumer", "set", "t", "b", 1)
    cenote("consumer", "set", "t", "a", 2)
    cenote("consumer", "set", "t", "b", 4)
    cenote("consumer", "set", "t", "b", "soon", status=2)
    cenote("consumer", "set", "t", "../b", 1, status=1)
    assert cenote.read("t$consumers") == records("consumer_id next_snapshot_id", ("a", 2), ("b", 4))
    cenote("consumer", "drop", "t", "a")
    cenote("consumer", "drop", "t", "a", "--if-exists")
    assert column(cenote, "consumer_id", "consumer", "list", "t") == ["b"]


@pytest.mark.parametrize(
    ("mode", "command"),
    [
        (fcntl.LOCK_EX, "write t in.csv"),
        (fcntl.LOCK_SH, "rollback t --snapshot 1 --yes"),
        (fcntl.LOCK_SH, "branch fast-forward t b"),
    ],
)
def test_commits_and_changes_of_history_wait_for_each_others_flock(cenote, table, mode, command):
    cenote("branch", "create", "t", "b")
    write_each(cenote, "t$branch_b", 4)
    (cenote.folder / "in.csv").write_text("id\n4\n")
    directory = os.open(table, os.O_RDONLY)
    fcntl.flock(directory, mode)
    with cenote.start(*command.split(), stdout=subprocess.DEVNULL) as waiting:
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                waiting.wait(0.3)
            assert ids(cenote) == [1, 2, 3]
        finally:
            os.close(directory)
    assert waiting.returncode == 0
    assert ids(cenote) != [1, 2, 3]


@pytest.mark.parametrize("change", ["rename", "redefine", "replace"])
def test_a_commit_that_waited_for_the_lock_sees_what_its_holder_did_to_the_schemas(cenote, change):
    cenote.create("t", "id INT")
    cenote("branch", "create", "t", "b")
    cenote("branch", "create", "t", "other")
    cenote("alter", "t$branch_other", "set", "primary-key=id")
    if change == "replace":
        write_each(cenote, "t$branch_b", 1)
        cenote("alter", "t$branch_b", "add-column", "v INT")
    table = cenote.table_path("t")
    branch, other = table / "branch" / "branch-b", table / "branch" / "branch-other"
    lists = set(table.glob("manifest/manifest-list-*"))
    (cenote.folder / "in.csv").write_text("id\n4\n")
    directory = os.open(table, os.O_RDONLY)
    fcntl.flock(directory, fcntl.LOCK_EX)
    with cenote.start("write", "t$branch_b", "in.csv", "--fill-missing") as waiting:
        try:
            while set(table.glob("manifest/manifest-list-*")) == lists and waiting.poll() is None:
                time.sleep(0.01)
            if change == "rename":
                branch.rename(branch.with_name("branch-c"))
            else:
                shutil.copy(other / "schema" / "schema-1", branch / "schema")
        finally:
            os.close(directory)
    assert waiting.returncode == 3
    assert len(list(table.rglob("snapshot-*"))) == (change == "replace")


def test_no_commit_sits_on_a_parent_that_a_replace_discarded(cenote, table):
    cenote("alter", "t", "set", "write-only=true")
    cenote("branch", "create", "t", "b")
    done = threading.Event()

    def write_until_done(first):
        for value in range(first, first + 10_000):
            if done.is_set():
                break
            write_each(cenote, "t", value)

    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write_until_done, first) for first in (10_000, 20_000, 30_000)]
        try:
            for last in range(4, 16):
                write_each(cenote, "t$branch_b", last)
                cenote("branch", "fast-forward", "t", "b", "--discard")
                rows = ids(cenote)
                assert [value for value in rows if value < 10_000] == list(range(1, last + 1))
        finally:
            done.set()
    for writer in writers:
        writer.result()
    log = cenote.rows("log", "t")
    assert [row["total_record_count"] for row in log] == [row["snapshot_id"] for row in log]
    assert len(ids(cenote)) == len(log)


def test_a_fork_tag_cannot_be_made_by_hand(cenote, table):
    assert "kept for branches" in cenote("tag", "create", "t", "cenote-fork-b", status=1).stderr
    assert cenote.rows("tag", "list", "t") == []


def fork_and_expire_past_main(cenote):
    cenote("branch", "create", "t", "b")
    write_each(cenote, "t$branch_b", 4, 5, 6)
    cenote("expire", "t", "--branch", "b", "--keep", 2)


def test_a_fast_forward_cut_short_never_looks_like_an_empty_table(cenote, table):
    fork_and_expire_past_main(cenote)
    (table / "snapshot" / "EARLIEST").write_text("5")
    for name in ("LATEST", "snapshot-1", "snapshot-2", "snapshot-3"):
        (table / "snapshot" / name).unlink()
    (cenote.folder / "in.csv").write_text("id\n99\n")
    assert "run it again" in cenote("read", "t", status=1).stderr
    assert "run it again" in cenote("write", "t", "in.csv", status=1).stderr
    cenote("branch", "fast-forward", "t", "b")
    assert ids(cenote) == [1, 2, 3, 4, 5, 6]


def test_a_fast_forward_strands_a_consumer_only_if_told_to(cenote, table):
    fork_and_expire_past_main(cenote)
    cenote("consumer", "set", "t", "behind", 2)
    before = file_names(table)
    assert "'behind' has yet to read" in cenote("branch", "fast-forward", "t", "b", status=3).stderr
    assert file_names(table) == before
    assert "'behind' has yet to read" in cenote("branch", "fast-forward", "t", "b", "--discard").stderr
    assert "have expired" in cenote("changes", "t", "--consumer", "behind", status=1).stderr


def test_a_replace_takes_a_consumer_back_past_commits_that_had_expired(cenote, table):
    cenote("branch", "create", "t", "b")
    write_each(cenote, "t$branch_b", 4, 5, 6)
    write_each(cenote, "t", 7, 8, 9)
    cenote("expire", "t", "--keep", 1)
    cenote("consumer", "set", "t", "billing", 7)
    cenote("branch", "fast-forward", "t", "b", "--discard")
    assert column(cenote, "id", "changes", "t", "--consumer", "billing") == [4, 5, 6]


def test_after_a_rollback_no_consumer_skips_a_commit(cenote, table):
    for name, position in {"behind": 1, "ahead": 4}.items():
        cenote("consumer", "set", "t", name, position)
    (table / "consumer" / "consumer-damaged").write_text("{}")
    assert "'ahead' has read commits that go" in cenote("rollback", "t", "--snapshot", 1, "--yes").stderr
    (table / "consumer" / "consumer-damaged").unlink()
    write_each(cenote, "t", 7, 8, 9)
    assert column(cenote, "id", "changes", "t", "--consumer", "ahead") == [7, 8, 9]
    assert column(cenote, "id", "changes", "t", "--consumer", "behind") == [1, 7, 8, 9]


def test_under_a_lock_a_schema_goes_with_only_a_warning(cenote, table):
    cenote("branch", "create", "t", "b")
    cenote("alter", "t", "add-column", "ours INT")
    assert "schema 1 of main" in cenote("branch", "fast-forward", "t", "b").stderr
    assert cenote.read("t", where="id = 1") == [{"id": 1}]


def test_a_name_that_is_too_long_for_its_fork_tag(cenote, table):
    cenote("branch", "create", "t", "a" * 188)
    refusal = cenote("branch", "create", "t", "b" * 189, status=1).stderr
    assert ("the branch name" in refusal, "188 bytes" in refusal) == (True, True)


def test_a_tag_is_never_left_under_the_schema_that_replaced_its_own(cenote, table):
    cenote("branch", "create", "t", "b")
    cenote("alter", "t", "add-column", "ours INT")
    cenote.write("t", records("id ours", (7, 7)))
    write_each(cenote, "t$branch_b", 4, 5, 6)
    cenote("alter", "t$branch_b", "add-column", "theirs STRING")
    cenote("expire", "t", "--branch", "b", "--keep", 1)
    for name in ("t", "t$branch_b"):
        cenote("tag", "create", name, "x")
    obstacle = table / "snapshot" / "snapshot-6"
    obstacle.mkdir()
    assert "stopped part way" in cenote("branch", "fast-forward", "t", "b", "--discard", status=4).stderr
    assert "x" not in column(cenote, "tag_name", "tag", "list", "t")
    obstacle.rmdir()
    cenote("branch", "fast-forward", "t", "b")
    assert ids(cenote, tag="x") == [1, 2, 3, 4, 5, 6]
