"""`cenote expire` and `cenote vacuum`, and the sequences in which clean-up elsewhere loses data."""

import os
import time
from datetime import UTC, datetime

import pytest

from support.layout import data_files, file_names, snapshot_ids

KEYED = {"primary_key": ["id"], "options": {"bucket": 1}}


def write(cenote, *ids, branch=None, **keywords):
    cenote.write("t", [{"id": id} for id in ids], *(["--branch", branch] if branch else []), **keywords)


def ids(cenote, **selectors):
    return sorted(row["id"] for row in cenote.read("t", **selectors))


def clean(cenote, branch="main"):
    cenote("expire", "t", "--keep", 1, "--branch", branch)
    cenote("vacuum", "t", "--older-than", "0s", "--allow-recent")
    assert cenote.rows("verify", "t", "--deep") == []


def compact_and_clean(cenote, branch="main"):
    cenote("compact", "t", "--full", "--branch", branch)
    clean(cenote, branch)


@pytest.fixture
def path(cenote):
    cenote.create("t", "id INT")
    return cenote.table_path("t")


@pytest.fixture
def forked(cenote):
    """A primary-key table of two files, with the branch b from the tag fork."""
    cenote.create("t", "id INT", primary_key=["id"], options={"bucket": 1, "changelog-producer": "input"})
    write(cenote, 1, 3)
    write(cenote, 2, 3)
    cenote("tag", "create", "t", "fork")
    cenote("branch", "create", "t", "b", "--tag", "fork")
    return cenote.table_path("t")


def test_keep_leaves_exactly_the_newest_and_a_dry_run_predicts_it(cenote, path):
    for id in range(1, 6):
        write(cenote, id, overwrite="all")
    before = file_names(path)
    dry = cenote("expire", "t", "--keep", 2, "--dry-run", "--format", "jsonl")
    assert file_names(path) == before
    real = cenote("expire", "t", "--keep", 2, "--format", "jsonl")
    assert real.rows == dry.rows == [{"kind": "snapshot", "name": str(id)} for id in (1, 2, 3)]
    counts = f"3 snapshots, {len(set(before) - set(file_names(path))) - 3} files"
    assert counts in real.stderr
    assert counts in dry.stderr
    assert snapshot_ids(file_names(path)) == [4, 5]
    assert len(data_files(path)) == 2
    assert (ids(cenote), ids(cenote, snapshot=4)) == ([5], [4])
    assert cenote.rows("vacuum", "t", "--older-than", "0", "--allow-recent") == []


def test_without_flags_the_table_options_choose(cenote, path):
    for id in range(3):
        write(cenote, id)
    assert cenote.rows("expire", "t") == cenote.rows("expire", "t", "--older-than", "1 hour") == []
    options = ["--set", "snapshot.num-retained.min=2", "--set", "snapshot.time-retained=0s"]
    assert cenote.rows("expire", "t", *options, "--only", "tags") == []
    assert cenote.rows("expire", "t", *options) == [{"kind": "snapshot", "name": "1"}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["expire", "--keep", "0"], "at least 1"),
        (["expire", "--older-than", "7"], "with a unit"),
        (["expire", "--older-than", "-1d"], "with a unit"),
        (["expire", "--older-than", "99999999999999999w"], "with a unit"),
        (["vacuum", "--older-than", "23h"], "--allow-recent"),
        (["vacuum", "--older-than", "0s"], "--allow-recent"),
    ],
)
def test_a_careless_age_or_count_is_bad_usage(cenote, path, arguments, cause):
    assert cause in cenote(arguments[0], "t", *arguments[1:], status=2).stderr


def test_vacuum_deletes_only_old_files_in_paimons_own_places(cenote, path, tmp_path):
    write(cenote, 1)
    orphans = ["bucket-0/data-x.parquet", "bucket-7/x", "index/index-x", "manifest/manifest-x", "snapshot/.x.tmp"]
    others = ["README", "bucket-0/x.managed.blob", "bucket-0/notes/x", "bucket-list/x", "notes/bucket-0/x", "tag/x"]
    outside = tmp_path / "outside" / "data-y.parquet"
    for file in [outside, *(path / name for name in orphans + others)]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("x")
    (path / "bucket-9").symlink_to(outside.parent)
    for file in [outside, *path.rglob("*")]:
        os.utime(file, (time.time() - 90000,) * 2)
    (path / "bucket-0/data-young.parquet").write_text("x")
    before = file_names(path)
    expected = [{"path": str(path / name), "size_bytes": 1} for name in orphans]
    assert cenote.rows("vacuum", "t", "--dry-run") == expected
    assert cenote.rows("vacuum", "t", "--older-than", "2d") == []
    assert cenote.rows("vacuum", "t") == expected
    assert set(before) - set(file_names(path)) == set(orphans)
    assert outside.exists()
    assert not (path / "bucket-7").exists()


def test_vacuum_deletes_files_that_manifests_name_but_nothing_reads(cenote, path):
    write(cenote, 1)
    write(cenote, 2, overwrite="all")
    (path / "snapshot/snapshot-1").unlink()
    clean(cenote)
    assert (len(data_files(path)), ids(cenote)) == (1, [2])


def test_vacuum_waits_while_the_latest_snapshot_is_lost(cenote, path):
    write(cenote, 1)
    write(cenote, 2)
    (path / "snapshot/snapshot-2").unlink()
    assert "LATEST names snapshot 2" in cenote("vacuum", "t", "--older-than", "0", "--allow-recent", status=1).stderr
    assert len(data_files(path)) == 2


def test_a_data_directory_of_its_own_is_cleaned_too(cenote):
    options = {"data-file.path-directory": "data", "snapshot.clean-empty-directories": "true"}
    cenote.create("t", "id INT, p STRING", partition_by=["p"], options=options)
    cenote.write("t", [{"id": 1, "p": "a/b"}])
    cenote.write("t", [{"id": 2, "p": "c"}], overwrite="all")
    (cenote.table_path("t") / "data/p=c/bucket-0/orphan").write_text("x")
    cenote("expire", "t", "--keep", 1)
    assert os.listdir(cenote.table_path("t") / "data") == ["p=c"]
    assert len(cenote.rows("vacuum", "t", "--older-than", "0", "--allow-recent")) == 1


def write_days(cenote, days, **options):
    options = {"partition.expiration-time": "7 d"} | {f"partition.{key}": value for key, value in options.items()}
    cenote.create("t", "id INT, day STRING", partition_by=["day"], options=options)
    cenote.write("t", [{"id": id, "day": day} for id, day in enumerate(days)])


def test_old_partitions_expire_in_order_up_to_the_limit(cenote):
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    write_days(cenote, ["2020-01-02", "2020-01-01", today, "soon", None], **{"expiration-max-num": 1})
    first = [{"kind": "partition", "name": "day=2020-01-01"}]
    assert cenote.rows("expire", "t", "--dry-run") == cenote.rows("expire", "t") == first
    assert ids(cenote) == [0, 2, 3, 4]
    assert "2 partitions never expire" in cenote("expire", "t", "--keep", 1).stderr
    assert (ids(cenote), len(data_files(cenote.table_path("t")))) == ([2, 3, 4], 3)


def test_a_commit_expires_partitions_once_in_each_interval(cenote):
    write_days(cenote, ["2020-01-01", "2999-01-01"], **{"expiration-check-interval": "100000 d"})
    cenote.write("t", [{"id": 2, "day": "2999-01-01"}])
    assert ids(cenote) == [0, 1, 2]
    cenote.write("t", [{"id": 3, "day": "2999-01-01"}], "--set", "partition.expiration-check-interval=1 ms")
    assert ids(cenote) == [1, 2, 3]


def test_by_update_time_values_do_not_matter(cenote):
    write_days(cenote, ["2020-01-01", None], **{"expiration-strategy": "update-time"})
    assert cenote.rows("expire", "t") == []
    assert len(cenote.rows("expire", "t", "--set", "partition.expiration-time=0 ms")) == 2
    assert ids(cenote) == []


def test_every_tag_and_branch_survives_clean_up(cenote, path):
    write(cenote, 1)
    cenote("tag", "create", "t", "first")
    cenote("branch", "create", "t", "b", "--tag", "first")
    write(cenote, 2, overwrite="all")
    clean(cenote)
    assert (ids(cenote), ids(cenote, tag="first"), ids(cenote, branch="b")) == ([2], [1], [1])
    cenote("tag", "drop", "t", "first")
    clean(cenote)
    assert ids(cenote, branch="b") == [1]
    write(cenote, 3, branch="b")
    cenote("tag", "create", "t", "own", "--branch", "b")
    write(cenote, 4, branch="b", overwrite="all")
    clean(cenote, "b")
    assert (ids(cenote), ids(cenote, branch="b", tag="own"), ids(cenote, branch="b")) == ([2], [1, 3], [4])
    cenote("branch", "drop", "t", "b", "--yes")
    assert len(data_files(path)) == 1


@pytest.mark.parametrize(("cleaned", "other"), [("main", "b"), ("b", "main")])
def test_one_side_drops_the_fork_tag_compacts_and_expires(cenote, forked, cleaned, other):
    cenote("tag", "drop", "t", "fork", "--branch", cleaned)
    compact_and_clean(cenote, cleaned)
    assert ids(cenote, branch=cleaned) == ids(cenote, branch=other) == [1, 2, 3]


@pytest.mark.parametrize("publish", ["fast-forward", "merge"])
@pytest.mark.parametrize("cleaned", ["main", "b"])
def test_one_side_compacts_and_expires_after_the_branch_is_published(cenote, forked, publish, cleaned):
    write(cenote, 2, 4, branch="b")
    cenote("branch", publish, "t", "b")
    compact_and_clean(cenote, cleaned)
    assert ids(cenote) == ids(cenote, branch="b") == [1, 2, 3, 4]


def test_the_fork_snapshots_changelog_stays_while_either_side_lists_it(cenote, forked):
    changes = cenote.rows("changes", "t", "--after", 1, "--to", 2)
    assert len(changes) == 2
    compact_and_clean(cenote)
    assert cenote.rows("changes", "t", "--after", 1, "--to", 2, "--branch", "b") == changes
    compact_and_clean(cenote, "b")
    assert list(forked.glob("bucket-0/changelog-*")) == []


def test_restored_files_outlive_their_tag(cenote, path):
    write(cenote, 1)
    cenote("tag", "create", "t", "good")
    write(cenote, 2, overwrite="all")
    cenote("restore", "t", "--tag", "good")
    cenote("tag", "drop", "t", "good")
    cenote("expire", "t", "--keep", 2)
    assert (ids(cenote), ids(cenote, snapshot=2)) == ([1], [2])
    clean(cenote)
    assert (ids(cenote), len(data_files(path))) == ([1], 1)


def test_a_file_that_only_changed_its_level_stays(cenote):
    cenote.create("t", "id INT", **KEYED)
    write(cenote, 1, 2)
    before = data_files(cenote.table_path("t"))
    compact_and_clean(cenote)
    assert snapshot_ids(file_names(cenote.table_path("t"))) == [2]
    assert (data_files(cenote.table_path("t")), ids(cenote)) == (before, [1, 2])


def test_a_restored_file_can_change_its_level_again(cenote):
    cenote.create("t", "id INT", **KEYED)
    write(cenote, 1, 2)
    cenote("compact", "t", "--full")
    cenote("restore", "t", "--snapshot", 1)
    compact_and_clean(cenote)
    assert ids(cenote) == [1, 2]


def test_old_indexes_and_deletion_vectors_go(cenote):
    cenote.create("t", "id INT", primary_key=["id"], options={"deletion-vectors.enabled": "true"})
    for id in range(4):
        write(cenote, *range(id * 100, id * 100 + 300))
    before = len(os.listdir(cenote.table_path("t") / "index"))
    cenote("expire", "t", "--keep", 1)
    assert 0 < len(os.listdir(cenote.table_path("t") / "index")) < before
    assert cenote.rows("vacuum", "t", "--older-than", "0", "--allow-recent") == []
    assert ids(cenote) == list(range(600))
