"""Row changes, reading them, and transactions on a branch."""

import threading
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy
import pyarrow
import pytest

import cenote
from support.rows import records

OAT, RYE = {"id": [4], "item": ["oat"]}, {"id": [5], "item": ["rye"]}


def items(table):
    return [row["item"] for row in table.scan()]


def test_delete_and_update(orders):
    assert orders.delete("id = 1", dry_run=True).outcome == "would commit"
    assert orders.update({"item": "it's"}, "id >= 2").rows == 2
    assert orders.delete("id = 3").rows == 1
    for no_condition in (None, ""):
        with pytest.raises(cenote.InvalidError):
            orders.delete(no_condition)
    assert items(orders) == ["tea", "it's"]


def test_update_takes_python_values(catalog):
    values = {
        "BOOLEAN": True,
        "BIGINT": numpy.int64(-(2**63)),
        "DOUBLE": float("-inf"),
        "FLOAT": 2.0**-20,
        "DECIMAL(20, 8)": Decimal("1E-8"),
        "STRING": "a\\', b = 'c",
        "BYTES": b"\0\xff",
        "DATE": date(1, 2, 3),
        "TIME(3)": time(1, 2, 3, 4000),
        "TIMESTAMP(6)": datetime(1969, 1, 2, 3, 4, 5, 6),
        "TIMESTAMP(6) WITH LOCAL TIME ZONE": datetime(2024, 1, 2, tzinfo=UTC),
    }
    table = catalog.create_table("t", "id INT, " + ", ".join(f"`{kind}` {kind}" for kind in values))
    table.write({"id": [1]}, fill_missing=True)
    table.update({**values, "id": None}, "TRUE")
    assert table.scan().to_pylist() == [{"id": None, **values}]


def test_changes_end_where_they_did_when_made(catalog, orders):
    changes, empty = orders.changes(after=1), catalog.create_table("t", "id INT")
    none = empty.changes()
    orders.delete("id = 1")
    empty.write({"id": [1]})
    assert changes.to_arrow().to_pylist() == records("rowkind id item", ("+I", 2, "fig"), ("+I", 3, "nut"))
    assert (none.to_pylist(), none.last_snapshot_id) == ([], None)
    assert orders.changes(changes.last_snapshot_id, columns=["rowkind", "id"]).to_pylist() == [
        {"rowkind": "-D", "id": 1}
    ]
    orders.create_tag("first", snapshot=1)
    orders.create_tag("second", snapshot=2)
    assert {row["id"] for row in orders.changes("first", "second")} == {2, 3}


def test_a_consumer_moves_only_when_acknowledged(orders):
    assert [len(orders.changes(consumer="job").to_pylist()) for _ in range(2)] == [4, 4]
    changes = orders.changes(consumer="job")
    orders.write(OAT)
    changes.acknowledge()
    assert [row["item"] for row in orders.changes(consumer="job")] == ["oat"]
    orders.changes(consumer="job").acknowledge()
    assert orders.changes(consumer="job").to_pylist() == []


def test_changes_that_were_rolled_back_cannot_be_acknowledged(orders):
    changes = orders.changes(consumer="job")
    orders.rollback(snapshot=1)
    for _ in range(2):
        with pytest.raises(cenote.ConflictError, match="rolled back"):
            changes.acknowledge()
        orders.write(OAT)
    assert [row["item"] for row in orders.changes(consumer="job")][-2:] == ["oat", "oat"]


@pytest.mark.parametrize("last", [2, 3])
def test_a_reader_that_a_rollback_overtakes_stops(orders, last):
    orders.write(OAT)
    batches = pyarrow.RecordBatchReader.from_stream(orders.changes(after=1, to=last))
    batches.read_next_batch()
    orders.rollback(snapshot=1)
    orders.write(OAT)
    orders.write(OAT)
    with pytest.raises(Exception, match="snapshot 2 has been rolled back"):
        batches.read_all()


def test_follow_waits_for_commits(orders):
    orders = orders.with_options({"continuous.discovery-interval": "20 ms"})
    batches = orders.follow(after=2, consumer="job")
    writer = threading.Timer(0.05, orders.write, [OAT])
    writer.start()
    assert next(batches)["item"].to_pylist() == ["oat"]
    writer.join()
    assert orders.list_consumers()[0]["next_snapshot_id"] == 3
    orders.write(RYE)
    assert next(batches)["item"].to_pylist() == ["rye"]
    assert [batch["item"].to_pylist() for batch in orders.follow(to=4, consumer="job")] == [["rye"]]


def test_a_transaction_is_one_commit_beside_those_of_others(orders):
    with orders.branch_transaction() as staged:
        staged.write(OAT)
        staged.update({"item": "egg"}, "id = 4")
        orders.write(RYE)
        assert (items(staged)[3:], items(orders)[3:]) == (["egg"], ["rye"])
    assert (items(orders)[3:], staged.published.snapshot_id) == (["egg", "rye"], 4)
    assert (orders.list_branches(), orders.list_tags()) == ([], [])


def test_a_transaction_that_fails_its_check_or_is_discarded_leaves_nothing(orders):
    def check_fails():
        with orders.branch_transaction() as staged:
            staged.write(OAT)
            raise AssertionError("bad rows")

    with pytest.raises(AssertionError, match="bad rows"):
        check_fails()
    with orders.branch_transaction() as staged:
        staged.write(OAT)
        staged.discard()
    assert (staged.published, orders.snapshot_id, orders.list_branches()) == (None, 2, [])


def test_a_transaction_in_conflict_keeps_its_branch(catalog):
    table = catalog.create_table("t", "id BIGINT, item STRING")
    table.write(OAT)

    def both_overwrite():
        with table.branch_transaction("audit") as staged:
            staged.overwrite(RYE)
            table.overwrite({"id": [6], "item": ["egg"]})

    with pytest.raises(cenote.ConflictError, match="the branch audit is kept"):
        both_overwrite()
    assert (items(table), items(table.branch("audit"))) == (["egg"], ["rye"])
