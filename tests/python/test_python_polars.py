"""The lazy source of Polars, held against Polars on the same rows in memory."""

import functools
import operator
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars
import pytest
from polars import col
from polars.testing import assert_frame_equal

import cenote
from support.layout import data_files

VALUES = {
    "i": ("INT", [-(2**31), -1, 0, 1, 7]),
    "odd `name": ("BIGINT", [2**53, 2**53 + 1, -5]),
    "f": ("DOUBLE", [float("nan"), float("inf"), -float("inf"), -0.0, 0.0, 0.1, -2.5]),
    "g": ("FLOAT", [0.5, float("nan"), -0.0, 16777216.0]),
    "m": ("DECIMAL(9, 2)", [Decimal("1.50"), Decimal("-0.01"), Decimal("7.00")]),
    "s": ("STRING", ["", "a", "a%", "a_b", "ab", "a\\", "it's", "é", "😀", "\uffff", "n\0l", "7"]),
    "y": ("BYTES", [b"", b"\x7f", b"\x80"]),
    "b": ("BOOLEAN", [True, False]),
    "d": ("DATE", [date(1, 1, 1), date(1969, 12, 31), date(2024, 2, 29)]),
    "t": ("TIMESTAMP(3)", [datetime(1969, 12, 31, 23, 59, 59, 999000), datetime(2024, 2, 29)]),
    "z": ("TIMESTAMP(6) WITH LOCAL TIME ZONE", [datetime(2024, 2, 29, hour, 0, 0, 1, UTC) for hour in (0, 1)]),
}
OTHER_OPERANDS = {
    "i": [0.5, 2**40],
    "odd `name": [float(2**53)],
    "f": [1, 0],
    "g": [0.1, 16777217],
    "m": [7, 1.5, Decimal("1.505")],
    "t": [date(2024, 2, 29), datetime(2024, 2, 29, 0, 0, 0, 1)],
    "z": [datetime(2024, 2, 29, 1, 0, 0, 1, ZoneInfo("Europe/Oslo"))],
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def conditions_on(name):
    values = VALUES[name][1]
    yield from (col(name).is_null(), col(name).is_not_null(), col(name).is_in(values[:2]))
    yield from (col(name).is_in([values[0], None], nulls_equal=equal) for equal in (True, False))
    for value in map(polars.lit, [*values, *OTHER_OPERANDS.get(name, [])]):
        yield from (compare(col(name), value) for compare in COMPARISONS)
        yield from (value < col(name), col(name).eq_missing(value))
        yield from (col(name).is_between(value, polars.lit(values[-1]), closed) for closed in ("both", "none"))
    if name == "s":
        yield from (col(name).str.starts_with(value) for value in values)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    draw = random.Random(1)
    schema = ", ".join(f"`{name.replace('`', '``')}` {kind}" for name, (kind, _) in VALUES.items())
    table = cenote.create(tmp_path_factory.mktemp("polars") / "t", f"row INT, {schema}")
    columns = {name: draw.choices([*values, None], k=200) for name, (_, values) in VALUES.items()}
    table.write({"row": range(200), **columns})
    return table


def test_filters_keep_the_rows_that_polars_keeps(table):
    lazy, memory = table.scan().to_polars_lazy(), table.scan().to_polars().lazy()

    def outcome(frame, condition):
        try:
            return frame.filter(condition).select("row").collect()["row"].to_list()
        except polars.exceptions.PolarsError:
            return None

    leaves = [test for name in VALUES for test in conditions_on(name) if outcome(memory, test) is not None]
    leaves += [col("b"), col("i") + 1 > 0, col("i") < col("odd `name")]
    draw = random.Random(2)

    def tree(depth):
        if depth == 0:
            return draw.choice(leaves)
        joined = draw.choice([operator.and_, operator.or_])(tree(depth - 1), tree(draw.randrange(depth)))
        return ~joined if draw.random() < 0.4 else joined

    assert len(leaves) > 500
    many = functools.reduce(operator.or_, (col("row") == number for number in range(0, 600, 2)))
    for condition in [*leaves, *(~leaf for leaf in leaves), *(tree(3) for _ in range(150)), many]:
        assert outcome(lazy, condition) == outcome(memory, condition), condition


@pytest.mark.parametrize(
    "selection", [{}, {"limit": 50}, {"where": "i = 0 OR i = 1", "columns": ["i", "row"]}], ids=str
)
def test_limits_and_filters_apply_in_their_order(table, selection):
    scan = table.scan(**selection, batch_rows=16)
    for query in (
        lambda frame: frame.head(20).filter(col("i") > 0),
        lambda frame: frame.filter(col("i") > 0).head(20),
        lambda frame: frame.filter(col("i") > 0).select("row"),
        lambda frame: frame.select("row", "i").head(60),
        lambda frame: frame.select(polars.len()),
        lambda frame: frame.join(frame, on="row").sort("row"),
    ):
        assert_frame_equal(query(scan.to_polars_lazy()).collect(), query(scan.to_polars().lazy()).collect())


def test_a_filter_spares_the_files_that_cannot_match(catalog, command):
    table = catalog.create_table("t", "n INT, s STRING, d DATE, at TIMESTAMP(6), f DOUBLE")
    table.write([{"n": 2, "s": "b", "d": date(2002, 1, 1), "at": datetime(2002, 1, 1), "f": 2.0}])
    data_files(command.table_path("t"))[0].unlink()
    table.write([{"n": 1, "s": "a", "d": date(2001, 1, 1), "at": datetime(2001, 1, 1), "f": 1.0}])
    lazy = table.scan().to_polars_lazy()
    for condition in (
        col("n") == 1,
        col("n").is_in([1, 5]),
        col("n").is_between(0, 1),
        col("f") == 1.0,
        col("s").str.starts_with("a"),
        (col("d") < date(2002, 1, 1)) | col("s").is_null(),
        ~(col("at") > datetime(2001, 6, 1)) & (col("s").str.len_bytes() == 1),
    ):
        assert lazy.filter(condition).collect()["n"].to_list() == [1]
    with pytest.raises(Exception, match=r"\.parquet"):
        lazy.collect()


def test_the_scan_is_asked_for_only_the_columns_and_rows_needed(table, monkeypatch):
    lazy, asked, original = table.scan().to_polars_lazy(), [], cenote.Scan._open
    monkeypatch.setattr(
        cenote.Scan, "_open", lambda scan, **changes: asked.append(changes) or original(scan, **changes)
    )
    assert lazy.select("row").head(3).collect()["row"].to_list() == [0, 1, 2]
    assert asked == [{"columns": ["row"], "limit": 3}]
