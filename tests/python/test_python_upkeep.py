"""Compaction, expire, vacuum and verify."""

from datetime import timedelta

import pyarrow as pa
import pytest

import cenote
from support.layout import data_files


def test_expire(orders):
    orders.overwrite({"id": [4], "item": ["oat"]})
    assert orders.expire(older_than=timedelta(hours=1)).snapshots == 0
    assert orders.expire(keep=1, only="tags").snapshots == 0
    assert orders.expire(older_than=timedelta(0), keep=1, dry_run=True).snapshots == 2
    done = orders.expire(keep=2, only=["snapshots"])
    assert (done.snapshots, done.tags, done.removed) == (1, 0, [{"kind": "snapshot", "name": "1"}])
    assert [row["snapshot_id"] for row in orders.log()] == [2, 3]


@pytest.mark.parametrize("arguments", [{"keep": 0}, {"only": []}, {"only": "all"}, {"older_than": 5}], ids=str)
def test_an_unclear_expiry_is_refused(orders, arguments):
    with pytest.raises((cenote.InvalidError, TypeError)):
        orders.expire(**arguments)


def test_vacuum(orders):
    with orders.writer() as writer:
        writer.write({"id": [4], "item": ["oat"]})
        writer.prepare()
    assert orders.vacuum().files == 0
    with pytest.raises(cenote.InvalidError):
        orders.vacuum(older_than=timedelta(0))
    done = orders.vacuum(older_than=timedelta(0), allow_recent=True)
    assert (done.files, done.size_bytes, orders.scan().count()) == (1, done.removed[0]["size_bytes"], 3)


def test_verify(orders, command):
    sound = orders.verify(deep=True)
    assert (bool(sound), sound.snapshots, sound.rows, sound.findings) == (True, 2, 4, [])
    lost = data_files(command.table_path("shop.orders"))[0]
    lost.unlink()
    damaged = orders.verify()
    assert (bool(damaged), damaged.errors, lost.name in str(damaged.findings[0])) == (False, 1, True)


def test_compact_and_rescale(catalog):
    table = catalog.create_table(
        "t", "day INT, id INT", primary_key=["day", "id"], partition_by=["day"], options={"bucket": 1}
    )
    rows = {"day": [1, 2] * 20, "id": range(40)}
    table.write(rows)
    table.write(rows)
    assert (table.compact().outcome, table.compact(full=True, dry_run=True).removed_files) == ("nothing to commit", 4)
    assert table.compact(full=True, partition={"day": 2}).removed_files == 2
    with pytest.raises(cenote.InvalidError):
        table.rescale(2**32 + 2)
    assert (table.rescale(3).files, table.options["bucket"]) == (6, "3")
    table.write(rows)
    assert table.scan().count() == 40


@pytest.mark.parametrize("compacts", [False, True])
def test_a_prepared_write_moves_a_key_that_came_with_another_history(tmp_path, compacts):
    schema = pa.schema([pa.field("id", pa.int64(), nullable=False), ("part", pa.string())])
    options = {"bucket": "-1", "write-only": "true"}
    table = cenote.create(tmp_path / "t", schema, primary_key=["id"], partition_by=["part"], options=options)
    table.write(pa.table({"id": [1], "part": ["a"]}))
    table.write(pa.table({"id": [2], "part": ["a"]}))
    with table.writer() as writer:
        writer.write(pa.table({"id": [9], "part": ["new"]}))
        message = writer.prepare()
    table.rollback(1)
    table.write(pa.table({"id": [9], "part": ["old"]}))
    if compacts:
        table.compact(full=True)
    table.commit([message])
    assert table.scan().to_arrow().sort_by("id").to_pydict() == {"id": [1, 9], "part": ["a", "new"]}
