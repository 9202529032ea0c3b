"""Every change of a column's type: whether it is allowed, and what old rows then read as, held against Java."""

import itertools

import pytest

from support.peers import PeerError
from support.rows import assert_same_rows, records

TIMES = ["1960-02-03T04:05:06.789123", "1969-12-31T23:59:59.5", "1970-01-01T00:00:00", "2024-02-29T12:00:00.01"]
VALUES = {
    "BOOLEAN": [True, False],
    "TINYINT": [-128, 0, 127],
    "SMALLINT": [-32768, 383],
    "INT": [-(2**31), 16777217, 2**31 - 1],
    "BIGINT": [-5, 2**32 + 1, 1700000000],
    "FLOAT": [0.1, -2.5, 1e10, 1.5e-7, -0.0],
    "DOUBLE": [0.125, -2.5, 1e300, 3e9, 99999.995, 1.0005e-3],
    "DECIMAL(7, 2)": ["-0.05", "12.50", "99999.99"],
    "DECIMAL(38, 10)": ["-0.0050000000", "1234567890123456789012345678.1234567891", "99999.9950000000"],
    "DATE": ["1960-02-03", "2024-02-29"],
    "TIME(0)": ["00:00:00", "23:59:59"],
    "TIME(3)": ["01:02:03", "01:02:03.04"],
    "TIMESTAMP(0)": ["1969-12-31T23:59:59", "2024-02-29T12:00:00"],
    "TIMESTAMP(2)": ["1969-12-31T23:59:59.5", "2024-02-29T12:00:00.01"],
    "TIMESTAMP(6)": TIMES,
    "TIMESTAMP(9)": [*TIMES, "2001-01-01T00:00:00.123456789"],
    "TIMESTAMP(4) WITH LOCAL TIME ZONE": ["1960-02-03T04:05:06.7891Z", "2024-02-29T12:00:00Z"],
    "CHAR(3)": ["é水🙂", "a"],
    "VARCHAR(2)": ["é水", ""],
    "STRING": ["a longer é水🙂 text"],
    "BINARY(3)": ["616263"],
    "VARBINARY(2)": ["61", "c3a9"],
    "BYTES": ["", "61ff62e282", "f09f99eda080"],
    "ARRAY<DOUBLE>": [[], [1.0, None, 1e7]],
    "MAP<STRING, DATE>": [{"a": "2024-01-02"}, {"b": None}],
    "ROW<a INT, b ARRAY<STRING>>": [{"a": None, "b": ["x", "y"]}],
    "MULTISET<STRING>": [{"a": 2}],
}
SCALARS = [kind for kind in VALUES if "<" not in kind]
TEXTS = {
    "BOOLEAN": ["T", "yes", "0", "No", "2", " true"],
    "TINYINT": ["-128", "+127", "1.9", "128", "", "-", "1e2"],
    "BIGINT": ["-9223372036854775808", "9223372036854775808", ".5", "007", " 1"],
    "FLOAT": [" 0.1 ", "1e50", "-1e-50", "2f", "NaN", "-Infinity", "inf", "1.", ".5", "+1"],
    "DOUBLE": ["1e400", "4.9e-324", "1d", "1e", "."],
    "DECIMAL(5, 2)": ["1.005", "-1.005", "999.995", "1e2", "12345e-4", "0e99", "1e-99", ".005", "1 ", "0.0049"],
    "DECIMAL(38, 38)": ["0." + "9" * 38 + "4", "0." + "9" * 39],
    "DATE": ["2024-2-9", "2024-02", "2024-02-29 10:00:00", "19000", "-3", "2023-02-29", "2024-01-01T00:00:00"],
    "TIME(3)": ["1:2", "01:02:03.4565", "3600000", "10:00:00+01:30", "noon"],
    "TIMESTAMP(3)": ["2024-02-09", "2024-2-9 1:2:3.45678", "2023-02-31T10:00", "1500", "2024-02-09 10:00", "24-1-1"],
    "TIMESTAMP(0)": ["1700000000", "1960-01-01 00:00:00.9", "2024-01-01 24:00:00", "2024-01-01T00:00:00Z"],
    "TIMESTAMP(6) WITH LOCAL TIME ZONE": ["2024-02-09 10:00:00.1234567", "1500"],
}


def is_allowed(cenote, table, column, kind):
    done = cenote("alter", table, "set-type", column, kind, status=None)
    assert done.status == 0 or "cannot be changed to" in done.stderr, done.stderr
    return done.status == 0


def java_allows(java, table, column, kind):
    try:
        java.alter(table, ("set-type", column, kind))
    except PeerError as error:
        if "cannot be converted" not in str(error):
            raise
        return False
    return True


@pytest.mark.parametrize("source", VALUES)
def test_old_rows_read_as_in_java_after_any_change(cenote, java, source):
    # Java lets these through, and then fails to read them.
    broken = source in SCALARS[1:9] and source not in ("INT", "BIGINT")
    targets = {f"c{i}": kind for i, kind in enumerate(SCALARS) if kind != source}
    for table in ("ours", "theirs"):
        cenote.create(table, ", ".join(f"{name} {source}" for name in targets))
    is_text = "CHAR" in source or source == "STRING"
    parsed = {name for name, kind in targets.items() if is_text and SCALARS.index(kind) < SCALARS.index("CHAR(3)")}
    cenote.write("ours", [{c: None if c in parsed else value for c in targets} for value in [*VALUES[source], None]])
    for name, kind in targets.items():
        expected = java_allows(java, "theirs", name, kind) and not (broken and "TIMESTAMP" in kind)
        assert is_allowed(cenote, "ours", name, kind) == expected, kind
    assert_same_rows(cenote.read("ours"), java.read("ours"))


def test_implicit_changes_are_javas(cenote, java):
    kinds = ["SMALLINT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(7, 2)", "DATE", "TIMESTAMP(6)", "CHAR(3)", "STRING"]
    pairs = {f"c{i}": pair for i, pair in enumerate(itertools.permutations(kinds, 2))}
    for table in ("ours", "theirs"):
        schema = ", ".join(f"{name} {source}" for name, (source, _) in pairs.items())
        cenote.create(table, schema, options={"disable-explicit-type-casting": "true"})
    for name, (source, target) in pairs.items():
        assert is_allowed(cenote, "ours", name, target) == java_allows(java, "theirs", name, target), (source, target)


@pytest.mark.parametrize("kind", TEXTS)
def test_text_is_parsed_or_refused_as_in_java(cenote, java, kind):
    cenote.create("t", "id INT, v STRING", partition_by=["id"])
    cenote.write("t", records("id v", *enumerate(TEXTS[kind])))
    cenote("alter", "t", "set-type", "v", kind)
    for number, text in enumerate(TEXTS[kind]):
        done = cenote("read", "t", "--where", f"id = {number}", "--format", "jsonl", status=None)
        try:
            expected = java.read("t", equals={"id": number})
        except PeerError:
            assert (done.status, f"'{text}' was written as STRING" in done.stderr) == (1, True), text
        else:
            assert_same_rows(done.rows, expected)


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_nested_fields_are_added_dropped_renamed_and_changed(cenote, java, file_format):
    inner = "ROW<a INT, b STRING, c DOUBLE>"
    java.create("t", f"r {inner}, l ARRAY<{inner}>, m MAP<INT, {inner}>", options={"file.format": file_format})
    value = {"a": 300, "b": "x", "c": 2.5}
    java.write("t", [{"r": value, "l": [value, None], "m": [[1, value], [2, None]]}, {}])
    for path in ("r", "l.element", "m.value"):
        java.alter("t", ("drop-column", f"{path}.b"), ("add-column", f"{path}.b", "INT"))
        java.alter("t", ("set-type", f"{path}.a", "TINYINT"), ("set-type", f"{path}.c", "STRING"))
        java.alter("t", ("rename-column", f"{path}.c", "d"))
    rows = cenote.read("t")
    assert rows[0]["r"] == {"a": 44, "d": "2.5", "b": None}
    assert_same_rows(rows, java.read("t"))


def test_defaults_are_javas(cenote, java):
    defaults = {
        "BOOLEAN": "yes",
        "DECIMAL(4, 1)": "1.25",
        "CHAR(3)": "a",
        "TIMESTAMP(3)": "2024-1-2 3:4:5",
        "ARRAY<INT>": "[1, null, 3]",
        "ARRAY<ARRAY<STRING>>": "ARRAY([a, b], [])",
        "MAP<STRING, INT>": "{a -> 1}",
        "MAP<INT, DATE>": "map(1, 2024-01-02)",
        "ROW<a INT, b STRING>": "{7, x y}",
    }
    cenote.create("t", ", ".join(f"c{i} {kind}" for i, kind in enumerate(defaults)))
    for i, text in enumerate(defaults.values()):
        cenote("alter", "t", "set-default", f"c{i}", text)
    java.write("t", [{}])
    cenote.write("t", [{"c0": None}], "--fill-missing")
    theirs, ours = cenote.read("t")
    assert ours == theirs
    assert None not in ours.values()
    assert "is not a value of INT" in cenote("alter", "t", "set-default", "c4", "[x]", status=1).stderr
