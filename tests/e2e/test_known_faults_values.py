"""Kinds of fault that lake table libraries have shipped in partition names and value encodings."""

import pytest

from support.layout import file_names, partition_folders
from support.rows import assert_same_rows, records
from support.store_checks import check_special_partition_values


def test_special_null_and_blank_partition_values(cenote):
    check_special_partition_values(cenote, lambda table: file_names(cenote.table_path(table)))


@pytest.mark.parametrize(
    ("column", "legacy", "folders"),
    [
        ("d DATE", "true", {"1970-01-11": "d=10"}),
        ("d DATE", "false", {"1970-01-11": "d=1970-01-11"}),
        (
            "t TIMESTAMP(3)",
            "true",
            {"2026-03-04T05:06:07.089": "t=2026-03-04T05%3A06%3A07.089", "2026-03-04T05:06:00": "t=2026-03-04T05%3A06"},
        ),
    ],
)
def test_date_and_timestamp_directories_have_javas_spelling(cenote, column, legacy, folders):
    name = column.split()[0]
    rows = records(f"id {name}", *enumerate(folders))
    cenote.create("t", f"id INT, {column}", partition_by=[name], options={"partition.legacy-name": legacy})
    cenote.write("t", rows)
    assert partition_folders(file_names(cenote.table_path("t"))) == set(folders.values())
    assert_same_rows(cenote.read("t"), rows)


def around_the_epoch(precision):
    """In ascending order. The middle one is one tick before the epoch."""
    return ["1960-02-03T04:05:06.789", "1969-12-31T23:59:59." + "9" * precision, "1970-01-01T00:00:00"]


@pytest.mark.parametrize("precision", [3, 6, 9])
def test_timestamps_before_1970_as_values_keys_and_literals(cenote, java, precision):
    rows = [{"k": moment, "v": moment} for moment in around_the_epoch(precision)]
    cenote.create("t", f"k TIMESTAMP({precision}), v TIMESTAMP({precision})", ["k"], options={"bucket": 1})
    cenote.write("t", rows[::-1])
    cenote.write("t", rows[1:2])
    assert cenote.read("t") == rows
    assert java.read("t") == rows
    assert java.lookup("t", rows) == [[row] for row in rows]
    for position, row in enumerate(rows):
        for column in row:
            assert cenote.read("t", where=f"{column} = '{row[column]}'") == [row]
            assert cenote.read("t", where=f"{column} < '{row[column]}'") == rows[:position]


@pytest.mark.parametrize("precision", [3, 6, 9])
def test_timestamps_before_1970_convert_to_their_own_day(cenote, java, precision):
    cenote.create("t", f"t TIMESTAMP({precision})")
    cenote.write("t", records("t", *around_the_epoch(precision)))
    java.alter("t", ("set-type", "t", "DATE"))
    assert cenote.read("t") == records("t", "1960-02-03", "1969-12-31", "1970-01-01")


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("DECIMAL(18, 2)", ["-9999999999999999.99", "-0.01", "9999999999999999.99"]),
        ("DECIMAL(19, 2)", ["-99999999999999999.99", "-1.28", "-0.01", "99999999999999999.99"]),
        ("TIMESTAMP(3)", around_the_epoch(3)),
        ("TIMESTAMP(6)", around_the_epoch(6)),
    ],
)
def test_keys_and_statistics_have_javas_bytes(cenote, java, kind, values):
    def bounds(writer):
        options = {"bucket": 1, "write-only": "true"}
        writer.create(writer.name, f"k {kind}, v {kind}, absent {kind}", ["k"], options=options)
        for value in values:
            writer.write(writer.name, [{"k": value, "v": value, "absent": None}])
        parts = ("min_key", "max_key", "key_stats", "value_stats")
        files = [{part: file[part] for part in parts} for file in java.files(writer.name)]
        return sorted(files, key=lambda file: file["min_key"])

    ours = bounds(cenote)
    assert len(ours) == len(values)
    assert ours == bounds(java)
