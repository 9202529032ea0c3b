"""Scans, and the libraries that take them."""

import pickle
from datetime import UTC, datetime, timedelta

import duckdb
import polars
import pyarrow
import pytest

import cenote
from support.layout import data_files
from support.rows import records

FIRST = records("id item", (1, "tea"), (2, "jam"))
SECOND = records("id item", (1, "tea"), (2, "fig"), (3, "nut"))

CONSUMERS = {
    "values": lambda scan: scan.to_pylist(),
    "to_arrow": lambda scan: scan.to_arrow().to_pylist(),
    "to_batches": lambda scan: [row for batch in scan.to_batches() for row in batch.to_pylist()],
    "to_polars": lambda scan: scan.to_polars().to_dicts(),
    "to_polars_lazy": lambda scan: scan.to_polars_lazy().collect().to_dicts(),
    "to_pandas": lambda scan: scan.to_pandas().to_dict("records"),
    "pyarrow": lambda scan: pyarrow.table(scan).to_pylist(),
    "polars": lambda scan: polars.DataFrame(scan).to_dicts(),
    "duckdb": lambda scan: pyarrow.table(duckdb.sql("select * from scan")).to_pylist(),
    "pickle": lambda scan: pickle.loads(pickle.dumps(scan)).to_pylist(),
    "splits": lambda scan: [row for split in scan.splits() for row in scan.read_split(split)],
}


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_a_scan_gives_its_snapshot_every_time(orders, consumer):
    scan, nothing = orders.scan(batch_rows=2), orders.scan(where="id > 9")
    assert CONSUMERS[consumer](scan) == SECOND
    orders.overwrite({"id": [10], "item": ["x"]})
    assert CONSUMERS[consumer](scan) == SECOND
    assert CONSUMERS[consumer](nothing) == []


def test_an_empty_table_keeps_its_columns(catalog):
    scan = catalog.create_table("t", "id INT, name STRING").scan()
    assert scan.to_arrow().column_names == scan.to_polars().columns == list(scan.to_pandas()) == ["id", "name"]
    assert (scan.snapshot_id, scan.count()) == (None, 0)


def test_selection_and_time_travel(orders):
    assert orders.scan(["item"], "id >= 2", limit=1).to_pylist() == [{"item": "fig"}]
    assert orders.scan(limit=0).to_pylist() == []
    assert orders.scan(where="item <> 'tea'").count() == 2
    assert orders.scan(snapshot=1).to_pylist() == FIRST
    assert orders.scan(as_of=datetime.now(UTC) + timedelta(minutes=1)).to_pylist() == SECOND
    assert [row["snapshot_id"] for row in orders.system_table("snapshots").scan()] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"columns": ["price"]}, cenote.InvalidError, "price"),
        ({"where": "id >"}, cenote.InvalidError, "."),
        ({"where": "id = 1\0 OR id = 2"}, ValueError, "NUL"),
        ({"where": 5}, TypeError, "where"),
        ({"limit": -1}, ValueError, "limit"),
        ({"limit": 2**70}, ValueError, "limit"),
        ({"snapshot": 0}, cenote.InvalidError, "from 1"),
        ({"snapshot": 9}, cenote.NotFoundError, "9"),
        ({"tag": "none"}, cenote.NotFoundError, "none"),
    ],
)
def test_a_bad_selection_fails_at_once(orders, arguments, error, message):
    with pytest.raises(error, match=message):
        orders.scan(**arguments)


def test_a_scan_is_lazy_and_damage_is_an_error(orders, command):
    for path in data_files(command.table_path("shop.orders")):
        path.write_bytes(bytes(path.stat().st_size))
    scan = orders.scan()
    for consumer in ("values", "to_arrow", "to_polars", "to_pandas"):
        with pytest.raises(cenote.CorruptError, match=r"\.parquet"):
            CONSUMERS[consumer](scan)
    for consumer in ("pyarrow", "duckdb", "to_polars_lazy"):
        with pytest.raises(Exception, match=r"\.parquet"):
            CONSUMERS[consumer](scan)


def test_pyarrow_allocates_nothing_for_the_rows(catalog):
    table = catalog.create_table("t", "n BIGINT, s STRING")
    table.write({"n": range(100_000), "s": ["text"] * 100_000})
    before = pyarrow.total_allocated_bytes()
    rows, frame = table.scan().to_arrow(), table.scan().to_pandas(arrow_dtypes=True)
    assert pyarrow.total_allocated_bytes() - before < 10_000 < rows.nbytes
    assert len(frame) == 100_000


def test_pandas_keeps_integers_with_nulls_exact(catalog):
    table = catalog.create_table("t", "a STRING, n BIGINT, b INT")
    table.write({"a": ["x", "y"], "n": [2**53 + 1, None], "b": [1, 2]})
    frame = table.scan().to_pandas()
    assert (list(frame), str(frame["n"].dtype), frame["n"][0]) == (["a", "n", "b"], "Int64", 2**53 + 1)


def test_a_time_that_python_cannot_hold_is_refused(catalog):
    table = catalog.create_table("t", "at TIMESTAMP(9)")
    table.write({"at": pyarrow.array([1], pyarrow.timestamp("ns"))})
    with pytest.raises(cenote.InvalidError, match="nanoseconds"):
        table.scan().to_pylist()


def test_repr_and_the_notebook_view(orders):
    assert repr(orders) == "<cenote.Table shop.orders (`id` BIGINT NOT NULL, `item` STRING) primary key (id)>"
    assert repr(orders.scan(where="id > 1")) == "<cenote.Scan of shop.orders, snapshot=2, where='id > 1'>"
    orders.write({"id": range(30), "item": ["<b>"] * 30})
    page = orders._repr_html_()
    assert (page.count("<td>&lt;b&gt;</td>"), "<b>" in page) == (10, False)
    assert repr(orders.describe()).split("\n")[0].split() == ["section", "name", "value"]


@pytest.mark.parametrize("consumer", ["values", "splits"])
def test_splits_follow_a_fallback_branch(command, catalog, consumer):
    command.create("t", "p INT, v STRING", partition_by=["p"])
    command("branch", "create", "t", "other", "--empty")
    command.write("t$branch_other", records("p v", (1, "hidden"), (2, "other")))
    command.write("t", records("p v", (1, "main")))
    command("alter", "t", "set", "scan.fallback-branch=other")
    assert CONSUMERS[consumer](catalog.table("default.t").scan()) == records("p v", (1, "main"), (2, "other"))
