"""What `write` takes, and what it refuses."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pyarrow.dataset
import pytest

import cenote
from support.arrow_rows import from_arrow
from support.layout import data_files
from support.rows import assert_same_rows, records
from support.samples import EVERY_TYPE, sample_table

ROWS = records("id name", (1, "a"), (2, None), (3, "longer than twelve bytes"))
ARROW = pyarrow.Table.from_pylist(ROWS)


def with_names_as(kind):
    return ARROW.set_column(1, "name", ARROW["name"].cast(kind))


FORMS = {
    "table": lambda: ARROW,
    "batch": lambda: ARROW.to_batches()[0],
    "reader": lambda: ARROW.to_reader(max_chunksize=1),
    "dataset": lambda: pyarrow.dataset.dataset(ARROW),
    "large": lambda: with_names_as(pyarrow.large_string()),
    "view": lambda: with_names_as(pyarrow.string_view()),
    "dictionary": lambda: with_names_as(pyarrow.dictionary(pyarrow.int8(), pyarrow.string())),
    "slice": lambda: pyarrow.concat_tables([ARROW] * 7).combine_chunks().slice(9, 3),
    "reordered": lambda: ARROW.select(["name", "id"]),
    "parts": lambda: (part for part in (ARROW.slice(0, 1), polars.from_arrow(ARROW.slice(1)))),
    "pandas": lambda: pandas.DataFrame(ROWS),
    "pandas index without a name": lambda: pandas.DataFrame(ROWS, index=[7, 3, 9]),
    "pandas named index": lambda: pandas.DataFrame(ROWS).set_index("id"),
    "pandas category": lambda: pandas.DataFrame(ROWS).astype({"name": "category", "id": "uint8"}),
    "pandas whole floats": lambda: pandas.DataFrame(ROWS).astype({"id": "float64"}),
    "polars": lambda: polars.DataFrame(ROWS),
    "polars slice": lambda: polars.DataFrame(ROWS * 3).slice(3, 3),
    "polars category": lambda: polars.DataFrame(ROWS).cast({"name": polars.Categorical}),
    "polars lazy": lambda: polars.LazyFrame(ROWS),
    "duckdb": lambda: duckdb.from_arrow(ARROW),
    "rows": lambda: ROWS,
    "columns": lambda: {"id": numpy.arange(1, 4), "name": ARROW["name"].to_pylist()},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_rows(catalog, tmp_path, form):
    table = catalog.create_table("t", "id INT, name STRING")
    assert table.write(FORMS[form]()).rows == 3
    assert table.scan().to_pylist() == ROWS
    cenote.write(tmp_path / "made", FORMS[form](), create=True)
    assert cenote.open(tmp_path / "made").scan().to_pylist() == ROWS


@pytest.mark.parametrize("library", ["arrow", "pandas", "scan"])
def test_every_type_survives_a_round_trip(catalog, command, library):
    schema, rows = sample_table(EVERY_TYPE)
    command.create("source", schema)
    command.write("source", rows)
    scan = catalog.table("source").scan()
    assert_same_rows(from_arrow(scan.to_arrow()), from_arrow(pyarrow.table(scan)))
    frames = {"arrow": scan.to_arrow, "pandas": lambda: scan.to_pandas(arrow_dtypes=True), "scan": lambda: scan}
    catalog.create_table("copy", schema).write(frames[library]())
    assert_same_rows(command.read("copy"), rows)


def test_nanosecond_and_zoned_times_keep_their_instant(catalog):
    table = catalog.create_table("t", "plain TIMESTAMP(3), zoned TIMESTAMP(6) WITH LOCAL TIME ZONE")
    noon = pandas.Series([pandas.Timestamp("2024-07-01 12:00:00.123")], dtype="datetime64[ns]")
    table.write(pandas.DataFrame({"plain": noon, "zoned": noon.dt.tz_localize("Europe/Oslo")}))
    local, instant = datetime(2024, 7, 1, 12, 0, 0, 123000), datetime(2024, 7, 1, 10, 0, 0, 123000, UTC)
    assert table.scan().to_pylist() == [{"plain": local, "zoned": instant}]


def test_plain_values_of_nested_and_exact_types(catalog):
    table = catalog.create_table("t", "m MAP<STRING, INT>, r ROW<a INT, b ARRAY<DATE>>, d DECIMAL(30, 2)")
    rest = {"r": {"a": 1, "b": [date(2024, 2, 29), None]}, "d": Decimal("-" + "9" * 28 + ".01")}
    table.write([{"m": {"x": 1, "y": None}, **rest}])
    assert table.scan().to_pylist() == [{"m": [("x", 1), ("y", None)], **rest}]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("INT", pyarrow.array([1, 2**31])),
        ("INT", pyarrow.array([1.0, 1.5])),
        ("BIGINT", pyarrow.array([2**63], pyarrow.uint64())),
        ("DOUBLE", pyarrow.array([2**53 + 1])),
        ("DECIMAL(5, 1)", pyarrow.array([Decimal("1.25")])),
        ("TIMESTAMP(6)", pyarrow.array([1000, 1001], pyarrow.timestamp("ns"))),
        ("VARCHAR(2)", pyarrow.array(["abc"])),
        ("INT NOT NULL", pyarrow.array([1, None])),
        ("INT", [1, "two"]),
        ("INT", [2**70]),
        ("DATE", [date(2020, 1, 1), datetime(2020, 1, 1, 5)]),
        ("ARRAY<DATE>", [[date(2020, 1, 1)], [datetime(2020, 1, 1, 5)]]),
        ("TIMESTAMP(6)", [datetime(2020, 1, 1), pandas.Timestamp(1)]),
        ("TIME", [time(1, tzinfo=UTC)]),
        ("BIGINT", pandas.Series(pandas.period_range("2020", periods=1, freq="M"))),
        ("MAP<STRING, INT>", [{"a": 1.5}]),
        ("MAP<STRING, INT>", [{None: 1}]),
        ("ARRAY<INT>", [[1], 2]),
    ],
)
def test_a_loss_is_an_error_that_names_the_column(catalog, kind, values):
    table = catalog.create_table("t", f"amount {kind}")
    with pytest.raises(cenote.InvalidError, match="amount"):
        table.write({"amount": values})
    assert table.snapshot_id is None


@pytest.mark.parametrize(
    "frame",
    [
        dict,
        lambda columns: pandas.DataFrame(columns, dtype=object),
        lambda columns: polars.DataFrame(
            [polars.Series(name, values, polars.Object) for name, values in columns.items()]
        ),
    ],
    ids=["dict", "pandas", "polars"],
)
def test_python_objects_arrive_exactly(catalog, command, frame):
    schema = "m MAP<STRING, INT>, deep ARRAY<ROW<m MAP<INT, STRING>>>, at TIMESTAMP(9), n DECIMAL(38, 0)"
    columns = {
        "m": [{"x": 1}, {"y": 2}, {}, None],
        "deep": [[{"m": {1: "a"}}, None], [{"m": [(2, None)]}], [], None],
        "at": [pandas.Timestamp(1), datetime(1970, 1, 2), date(1970, 1, 3), None],
        "n": [10**30, -1, 0, None],
    }
    catalog.create_table("t", schema).write(frame(columns))
    expected = records(
        "m deep at n",
        ({"x": 1}, [{"m": [[1, "a"]]}, None], "1970-01-01T00:00:00.000000001", "1" + "0" * 30),
        ({"y": 2}, [{"m": [[2, None]]}], "1970-01-02T00:00:00", "-1"),
        ({}, [], "1970-01-03T00:00:00", "0"),
        (None, None, None, None),
    )
    assert command.read("t") == expected


def test_missing_and_extra_columns_need_their_keyword(catalog):
    table = catalog.create_table("t", "id INT, name STRING")
    with pytest.raises(cenote.InvalidError, match=r"'name'; fill_missing=True"):
        table.write({"id": [1]})
    with pytest.raises(cenote.InvalidError, match=r"'age'; ignore_extra=True"):
        table.write({"id": [1], "age": [2]}, fill_missing=True)
    table.write({"id": [1], "age": [2]}, fill_missing=True, ignore_extra=True)
    assert table.scan().to_pylist() == [{"id": 1, "name": None}]


def test_a_source_that_fails_leaves_nothing(catalog, command):
    def batches():
        yield ARROW.to_batches()[0]
        raise RuntimeError("the source broke")

    table = catalog.create_table("t", "id INT, name STRING")
    with pytest.raises(RuntimeError, match="the source broke"):
        table.write(batches())
    with pytest.raises(cenote.Error, match="the source broke"):
        table.write(pyarrow.RecordBatchReader.from_batches(ARROW.schema, batches()))
    assert (table.snapshot_id, data_files(command.table_path("t"))) == (None, [])


def test_a_failed_write_creates_no_table(tmp_path):
    with pytest.raises(cenote.InvalidError, match="id"):
        cenote.write(tmp_path / "t", {"id": [1, None]}, create=True, primary_key=["id"])
    with pytest.raises(cenote.NotFoundError):
        cenote.open(tmp_path / "t")


@pytest.mark.parametrize("data", [None, 3, b"bytes", [1, 2], object()], ids=lambda data: type(data).__name__)
def test_what_is_not_rows_is_a_type_error(orders, data):
    with pytest.raises(TypeError):
        orders.overwrite(data)
    assert orders.snapshot_id == 2


def test_files_are_read_as_the_tables_types(catalog, tmp_path):
    (tmp_path / "a.csv").write_text("zip,n\n007,1\n")
    (tmp_path / "b.jsonl").write_text('{"zip": "010", "n": 2}\n')
    table = catalog.create_table("t", "zip STRING, n TINYINT")
    assert table.write([tmp_path / "a.csv", str(tmp_path / "b.jsonl")]).snapshot_id == 1
    assert table.scan().to_file(tmp_path / "out.parquet") == 2
    assert cenote.read_file(tmp_path / "out.parquet").to_pylist() == records("zip n", ("007", 1), ("010", 2))


def test_each_mode_replaces_what_it_says(catalog):
    table = catalog.create_table("t", "day DATE, n INT", partition_by=["day"])
    first, second = date(2024, 1, 1), date(2024, 1, 2)

    def numbers():
        return sorted(row["n"] for row in table.scan())

    table.write({"day": [first, second, None], "n": [1, 2, 3]})
    table.write({"day": [first], "n": [4]}, "overwrite_dynamic")
    assert numbers() == [2, 3, 4]
    table.overwrite({"day": [second], "n": [5]}, partition={"day": second})
    table.overwrite([], partition={"day": None})
    assert numbers() == [4, 5]
    with pytest.raises(cenote.InvalidError, match="names no column"):
        table.overwrite([], partition={})
    with pytest.raises(cenote.InvalidError, match="primary key"):
        table.upsert({"day": [first], "n": [9]})
    table.write({"day": [first], "n": [6]}, mode="overwrite")
    assert numbers() == [6]


def test_the_guards_of_a_commit(orders):
    row = {"id": [4], "item": ["oat"]}
    assert orders.write(row, dry_run=True).outcome == "would commit"
    for stale in (0, 1):
        with pytest.raises(cenote.ConflictError):
            orders.write(row, if_snapshot=stale)
    with pytest.raises(TypeError, match="dryrun"):
        orders.write(row, dryrun=True)
    outcomes = [orders.write(row, commit_user="job", commit_id=1).outcome for _ in range(2)]
    assert (outcomes, orders.snapshot_id) == (["committed", "already committed"], 3)


def test_row_kinds(orders):
    orders.write({"id": [1, 9], "item": [None, "new"], "op": ["-D", "+I"]}, row_kind_column="op")
    assert [row["id"] for row in orders.scan()] == [2, 3, 9]


def test_prepared_writers_make_one_commit_or_none(catalog, command):
    table = catalog.create_table("t", "id INT")

    def prepared(number):
        with table.writer() as writer:
            writer.write({"id": [number]})
            return writer.prepare()

    kept, dropped = [prepared(1), prepared(2)], prepared(3)
    with pytest.raises(cenote.CorruptError):
        table.commit([kept[0][:-1]])
    assert table.commit(kept).snapshot_id == 1
    table.abort([dropped])
    assert_same_rows(table.scan().to_pylist(), records("id", 1, 2))
    assert len(data_files(command.table_path("t"))) == 2


def test_a_stream_that_is_replayed_writes_each_row_once(catalog):
    table = catalog.create_table("t", "id INT")
    assert table.last_commit_id("job") is None
    for last in (1, 3):
        with table.stream_writer("job") as writer:
            for number in range(last + 1):
                writer.write({"id": [number]})
                writer.checkpoint(number)
            writer.write({"id": [-1]})
    assert (table.last_commit_id("job"), table.scan().to_pylist()) == (3, records("id", 0, 1, 2, 3))
