"""Every Paimon type with the values most likely to go wrong: extremes, zeros, and each side of a change in layout."""

from itertools import zip_longest

SCALARS = {
    "BOOLEAN": [False, True],
    "TINYINT": [-128, -1, 0, 127],
    "SMALLINT": [-32768, -1, 0, 32767],
    "INT": [-(2**31), -1, 0, 2**31 - 1],
    "BIGINT": [-(2**63), -1, 0, 2**53 + 1, 2**63 - 1],
    "FLOAT": [-3.4028235e38, -1.5, 0.0, 1e-45, 0.1, 16777216.0],
    "DOUBLE": [-1.7976931348623157e308, -1.5, 0.0, 5e-324, 0.1, 1e21],
    "DECIMAL(5, 2)": ["-999.99", "-0.01", "0.00", "999.99"],
    "DECIMAL(9, 0)": ["-999999999", "0", "999999999"],
    "DECIMAL(18, 2)": ["-9999999999999999.99", "-0.01", "0.00", "9999999999999999.99"],
    "DECIMAL(19, 2)": ["-99999999999999999.99", "-0.01", "0.00", "1.28", "99999999999999999.99"],
    "DECIMAL(38, 10)": ["-" + "9" * 28 + "." + "9" * 10, "-0.0000000001", "0.0000000000", "9" * 28 + "." + "9" * 10],
    "CHAR(3)": ["abc", "x y", "ééé"],
    "VARCHAR(10)": ["", "seven..", "eight...", "ten é 字 10"],
    "STRING": ["", "a", "seven..", "eight...", "nine.....", "sixteen.........", 'q"u,o\\t\ne', "é字😀" * 9],
    "BINARY(3)": ["000000", "7f8081", "ffffff"],
    "VARBINARY(10)": ["", "00", "7f", "80", "ff" * 7, "ff" * 8],
    "BYTES": ["", "00", "7f", "80", "00ff" * 20],
    "DATE": ["0001-01-01", "1582-10-10", "1969-12-31", "1970-01-01", "2024-02-29", "9999-12-31"],
    "TIME(0)": ["00:00:00", "05:06:07", "23:59:59"],
    "TIME(3)": ["00:00:00", "05:06:07.089", "23:59:59.999"],
    "TIMESTAMP(0)": ["1960-02-03T04:05:06", "1970-01-01T00:00:00", "9999-12-31T23:59:59"],
    "TIMESTAMP(3)": ["0001-01-01T00:00:00", "1969-12-31T23:59:59.999", "2026-03-04T05:06:00", "2026-03-04T05:06:07.08"],
    "TIMESTAMP(6)": ["1969-12-31T23:59:59.999999", "1970-01-01T00:00:00", "9999-12-31T23:59:59.999999"],
    "TIMESTAMP(9)": ["1960-02-03T04:05:06.789", "1969-12-31T23:59:59.999999999", "2026-03-04T05:06:07.000000001"],
    "TIMESTAMP(3) WITH LOCAL TIME ZONE": ["1969-12-31T23:59:59.999Z", "2026-03-04T05:06:07.089Z"],
    "TIMESTAMP(6) WITH LOCAL TIME ZONE": ["1969-12-31T23:59:59.999999Z", "2026-03-04T05:06:07.000089Z"],
    "TIMESTAMP(9) WITH LOCAL TIME ZONE": ["1969-12-31T23:59:59.999999999Z", "2026-03-04T05:06:07.000000089Z"],
}

SPECIAL_FLOATS = ["NaN", "Infinity", "-Infinity", -0.0]

NESTED = {
    "ARRAY<INT>": [[], [None], [1, None, -3]],
    "ARRAY<ARRAY<STRING>>": [[], [[]], [None, ["a", None], []]],
    "ARRAY<ROW<d DECIMAL(20, 2), t TIMESTAMP(6)>>": [[{"d": "-1.28", "t": "1969-12-31T23:59:59.5"}, None]],
    "MAP<STRING, INT>": [[], [["b", 1], ["a", None]]],
    "MAP<INT, ARRAY<DOUBLE>>": [[], [[2, [0.5, None]], [1, None], [3, []]]],
    "MULTISET<STRING>": [[], [["x", 2], ["y", 1]]],
    "ROW<a INT, b ROW<c STRING, d ARRAY<BOOLEAN>>>": [
        {"a": None, "b": None},
        {"a": 1, "b": {"c": None, "d": None}},
        {"a": 2, "b": {"c": "deep", "d": [True, None]}},
    ],
}

EVERY_TYPE = SCALARS | {kind: SCALARS[kind] + SPECIAL_FLOATS for kind in ("FLOAT", "DOUBLE")} | NESTED


def column_name(kind):
    """The name of a sample column, made from its type: `c_decimal_5_2`."""
    words = "".join(c if c.isalnum() else " " for c in kind.replace("WITH LOCAL TIME ZONE", "ltz")).lower().split()
    return "c_" + "_".join(words)


def sample_table(values_by_type):
    """The schema and rows of a table with an `id` and one column for each type. The last row is otherwise all null."""
    names = list(map(column_name, values_by_type))
    schema = ", ".join(["id INT", *(f"{name} {kind}" for name, kind in zip(names, values_by_type, strict=True))])
    values = zip_longest(*([*column, None] for column in values_by_type.values()))
    return schema, [{"id": number, **dict(zip(names, row, strict=True))} for number, row in enumerate(values)]
