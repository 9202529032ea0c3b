"""Kinds of fault that lake table libraries have shipped in statistics and pruning."""

import decimal

import pyarrow.parquet
import pytest

from support.decimal_parquet import PHYSICAL_TYPES, decimal_file
from support.layout import data_files
from support.rows import assert_same_rows, records

NAN_FILTERS = {
    "x = 5.0": [5.0],
    "x < 2": [1.0],
    "x > 4": [5.0, "NaN", "NaN"],
    "x > 100": ["NaN", "NaN"],
    "x <> 5.0": ["NaN", 1.0, "NaN", 3.0],
    "NOT x <= 5.0": ["NaN", "NaN"],
}


def write_nans(writer, options):
    writer.create("t", "x DOUBLE", options=options)
    writer.write("t", records("x", "NaN", 5.0))
    writer.write("t", records("x", 1.0, "NaN", 3.0))


@pytest.mark.parametrize("options", [{}, {"metadata.stats-mode": "none"}], ids=["statistics", "no statistics"])
def test_nan_is_above_every_number(cenote, options):
    write_nans(cenote, options)
    for where, values in NAN_FILTERS.items():
        assert_same_rows(cenote.read("t", where=where), records("x", *values))


def test_nan_is_found_though_another_writer_left_it_out_of_the_bounds(cenote, peer):
    write_nans(peer, {})
    for where, values in NAN_FILTERS.items():
        assert_same_rows(cenote.read("t", where=where), records("x", *values))


def test_negative_zero_is_below_zero(cenote):
    cenote.create("t", "x DOUBLE")
    for value in (-0.0, 0.0):
        cenote.write("t", records("x", value))
    assert_same_rows(cenote.read("t", where="x < 0.0"), records("x", -0.0))
    assert_same_rows(cenote.read("t", where="x = 0.0"), records("x", 0.0))


LONG_STRINGS = records("s", "a" * 16 + "z", "é" * 20, "\U0010ffff" * 20)


def write_long_strings(writer):
    writer.create("t", "s STRING")
    for row in LONG_STRINGS:
        writer.write("t", [row])


@pytest.mark.parametrize("writer", ["cenote", "java"])
def test_shortened_string_bounds_are_not_taken_as_exact(cenote, java, writer):
    write_long_strings(cenote if writer == "cenote" else java)
    for row in LONG_STRINGS:
        assert cenote.read("t", where=f"s = '{row['s']}'") == [row]
    assert_same_rows(cenote.read("t", where=f"s > '{'a' * 16}'"), LONG_STRINGS)
    assert cenote.read("t", where=f"s = '{'a' * 16}'") == []
    assert cenote.count("t", "--where", f"s <> '{'a' * 16}'") == 3


def test_java_prunes_safely_by_our_shortened_bounds(cenote, java):
    write_long_strings(cenote)
    assert java.lookup("t", LONG_STRINGS) == [[row] for row in LONG_STRINGS]


@pytest.mark.parametrize("writer", ["cenote", "java"])
@pytest.mark.parametrize(
    "options",
    [
        {"fields.a.stats-mode": "none"},
        {"fields.a.stats-mode": "none", "metadata.stats-dense-store": "false"},
        {"metadata.stats-mode": "none"},
        {"metadata.stats-mode": "counts"},
    ],
    ids=lambda options: ",".join(f"{key}={value}" for key, value in options.items()),
)
def test_missing_statistics_keep_the_file(cenote, java, writer, options):
    row = {"a": 1, "r": {"x": 2}, "b": 3}
    source = cenote if writer == "cenote" else java
    source.create("t", "a INT, r ROW<x INT>, b INT", options=options)
    source.write("t", [row])
    for where in ("a = 1", "a IS NOT NULL", "r IS NOT NULL", "b = 3"):
        assert cenote.read("t", where=where) == [row], where
    for where in ("a = 3", "a IS NULL", "b = 1"):
        assert cenote.read("t", where=where) == [], where
    assert java.lookup("t", [{"a": 1}, {"b": 3}]) == [[row], [row]]


@pytest.mark.parametrize("physical", PHYSICAL_TYPES)
def test_decimals_are_pruned_by_the_physical_type_of_the_file(cenote, physical):
    values = ["-1.50", "0.00", "2.25"]
    cenote.create("t", "d DECIMAL(9,2) NOT NULL")
    cenote.write("t", records("d", *values))
    # The same values in another physical type take the file's place, at the size that the manifest records.
    [path] = data_files(cenote.table_path("t"))
    path.write_bytes(decimal_file("d", [-150, 0, 225], physical, path.stat().st_size))
    file = pyarrow.parquet.ParquetFile(path)
    assert file.schema.column(0).physical_type == physical
    assert file.read()["d"].to_pylist() == list(map(decimal.Decimal, values))

    assert cenote.read("t", where="d = -1.50") == records("d", "-1.50")
    assert cenote.read("t", where="d < 0") == records("d", "-1.50")
    assert cenote.read("t", where="d > 0") == records("d", "2.25")
    assert cenote.read("t", where="d < 99999999999") == records("d", *values)
