"""Clean-up and verification of tables that other implementations write and read."""

import shutil

import pytest

from support.layout import file_names
from support.rows import assert_same_rows

EVERYTHING = ("--older-than", "0s", "--allow-recent")
COLUMNS = "id INT, p STRING, v INT"


def rows(*ids, v=0):
    return [{"id": id, "p": "a b" if id % 2 else "d", "v": v} for id in ids]


def shared_files(path):
    return [name for name in file_names(path) if not name.startswith(("snapshot/", "changelog/"))]


@pytest.mark.parametrize(
    "options",
    [
        {"bucket": 1, "changelog-producer": "input", "file-index.bloom-filter.columns": "v"}
        | {"file-index.in-manifest-threshold": "0 b"},
        {"deletion-vectors.enabled": True},
        {"deletion-vectors.enabled": True, "index-file-in-data-file-dir": True, "bucket": 2},
    ],
)
def test_we_expire_the_same_files_as_java(cenote, java, options):
    java.create("t", COLUMNS, primary_key=["id", "p"], partition_by=["p"], options=options)
    for round in range(4):
        java.write("t", rows(*range(round, 200 if round == 0 else round + 3), v=round))
        if round == 1:
            java.tag("t", "kept")
        if round == 2:
            java.compact("t")
    ours, theirs = cenote.table_path("t"), cenote.table_path("twin")
    shutil.copytree(ours, theirs)
    latest, tagged, before = java.read("t"), java.read("t", tag="kept"), shared_files(ours)
    assert cenote.rows("verify", "t", "--deep") == cenote.rows("vacuum", "t", *EVERYTHING) == []
    assert len(cenote.rows("expire", "t", "--keep", 1)) == java.expire("twin", keep=1)
    assert shared_files(ours) == shared_files(theirs) != before
    assert (java.read("t"), java.read("t", tag="kept")) == (latest, tagged)
    assert cenote.rows("verify", "twin", "--deep") == cenote.rows("vacuum", "twin", *EVERYTHING) == []


def test_a_peer_goes_on_with_a_table_that_we_cleaned(cenote, peer, pypaimon):
    pypaimon.create("t", COLUMNS, partition_by=["p"])
    peer.write("t", rows(1, 2))
    cenote.write("t", rows(3, 4), overwrite="all")
    peer.write("t", rows(5))
    cenote("expire", "t", "--keep", 1)
    cenote("vacuum", "t", *EVERYTHING)
    assert len(list(cenote.table_path("t").rglob("data-*"))) == 3
    peer.write("t", rows(6))
    assert [row for row in cenote.rows("verify", "t", "--deep") if row["result"] == "error"] == []
    assert_same_rows(peer.read("t"), rows(3, 4, 5, 6))


def test_external_files_expire(cenote, java, tmp_path):
    options = {"data-file.external-paths": f"file://{tmp_path}/far", "data-file.external-paths.strategy": "round-robin"}
    java.create("t", COLUMNS, options=options)
    java.write("t", rows(1))
    java.write("t", rows(2), overwrite="all")
    assert len(list(tmp_path.glob("far/**/data-*"))) == 2
    cenote("expire", "t", "--keep", 1)
    assert len(list(tmp_path.glob("far/**/data-*"))) == 1
    assert (cenote.rows("verify", "t", "--deep"), java.read("t")) == ([], rows(2))


@pytest.mark.parametrize("producer", ["none", "input"])
def test_java_and_we_share_long_lived_changelogs(cenote, java, producer):
    retention = {"snapshot.num-retained.min": 1, "snapshot.num-retained.max": 2, "changelog.num-retained.max": 5}
    java.create("t", COLUMNS, primary_key=["id"], options={"bucket": 1, "changelog-producer": producer} | retention)
    for round, writer in enumerate([java, java, java, cenote, cenote, java, cenote, cenote, java, java, cenote]):
        writer.write("t", rows(round))
        names = file_names(cenote.table_path("t"))
        kept = sorted(int(name.rpartition("-")[2]) for name in names if name.startswith(("snapshot/s", "changelog/c")))
        assert kept == list(range(max(kept[-1] - 4, 1), kept[-1] + 1))
    cenote("vacuum", "t", *EVERYTHING)
    assert cenote.rows("verify", "t", "--deep") == []
    assert_same_rows(java.read("t"), rows(*range(11)))


def test_java_and_we_expire_the_same_partitions(cenote, java):
    options = {
        "partition.expiration-time": "1 d",
        "partition.expiration-check-interval": "0 s",
        "partition.timestamp-formatter": "yyyyMMdd HH",
        "partition.timestamp-pattern": "$day $hour",
    }
    values = [(20200101, "05"), (20200101, "5"), (20200101, None), (29990101, "05"), (2020, "05"), (20201301, "05")]
    for writer in (java, cenote):
        java.create(writer.name, "id INT, day INT, hour STRING", partition_by=["day", "hour"], options=options)
        writer.write(writer.name, [{"id": id, "day": day, "hour": hour} for id, (day, hour) in enumerate(values)])
        assert sorted(row["id"] for row in java.read(writer.name)) == [1, 2, 3, 4, 5], writer.name


def test_java_compacts_a_file_that_we_restored_to_its_old_level(cenote, java):
    java.create("t", COLUMNS, primary_key=["id"], options={"bucket": 1})
    java.write("t", rows(1, 2))
    java.compact("t")
    cenote("restore", "t", "--snapshot", 1)
    java.compact("t")
    assert java.read("t") == rows(1, 2)


def test_no_public_table_seems_damaged(cenote, corpus):
    tables = [schemas.parent for schemas in corpus.glob("tables/*/schema")]
    assert tables
    for table in tables:
        assert all("not checked" in row["detail"] for row in cenote.rows("verify", table, "--deep")), table
