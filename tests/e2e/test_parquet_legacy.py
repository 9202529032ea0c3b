"""Parquet as older or faulty writers lay it out: legacy forms, statistics that must not be believed, and bad values."""

import struct

import pytest

from support import parquet_by_hand as by_hand
from support.parquet_by_hand import (
    BYTE_ARRAY,
    DOUBLE,
    FIXED,
    INT32,
    INT64,
    INT96,
    LIST,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    Chunk,
    group,
    ints,
    leaf,
    page,
    parquet_file,
    strings,
)

NAN = float("nan")


@pytest.fixture
def values(cenote, tmp_path):
    """The values of column `c` in a file, or the message with which it is refused."""

    def read(data, where=None, refused=False):
        path = tmp_path / "by_hand.parquet"
        path.write_bytes(data)
        if refused:
            message = cenote("cat", path, status=1).stderr
            assert "by_hand.parquet" in message
            return message
        return [row["c"] for row in cenote.rows("cat", path, *(["--where", where] if where else []))]

    return read


def one_column(column, count, stored, statistics=None, **file_arguments):
    return parquet_file([column], count, [Chunk([page(count, stored)], statistics)], **file_arguments)


def doubles(*numbers):
    return struct.pack(f"<{len(numbers)}d", *numbers)


X = leaf("x", INT32)
LISTS = {
    "repeated scalar": (leaf("element", INT32, REPEATED), False),
    "group named array": (group("array", REPEATED, X), True),
    "group named after the list": (group("c_tuple", REPEATED, X), True),
    "wrapper with other names": (group("bag", REPEATED, X), False),
}


@pytest.mark.parametrize("form", LISTS)
def test_legacy_lists(values, form):
    repeated, is_struct = LISTS[form]
    chunk = Chunk([page(5, ints(1, 2, 3), [0, 1, 0, 0, 0], [2, 2, 0, 1, 2])])
    one, two, three = ({"x": n} if is_struct else n for n in (1, 2, 3))
    data = parquet_file([group("c", OPTIONAL, repeated, converted=LIST)], 4, [chunk])
    assert values(data) == [[one, two], None, [], [three]]


def test_a_repeated_group_of_several_fields_is_the_element(values):
    column = group("c", REQUIRED, group("pair", REPEATED, X, leaf("y", INT32)), converted=LIST)
    chunks = [Chunk([page(2, stored, [0, 1], [1, 1])]) for stored in (ints(1, 2), ints(3, 4))]
    assert values(parquet_file([column], 1, chunks)) == [[{"x": 1, "y": 3}, {"x": 2, "y": 4}]]


@pytest.mark.parametrize("annotation", [by_hand.MAP, by_hand.MAP_KEY_VALUE])
def test_legacy_maps(values, annotation):
    entries = group("map", REPEATED, leaf("k", INT32), leaf("v", INT32, OPTIONAL))
    chunks = [Chunk([page(3, ints(1, 2), [0, 1, 0], [1, 1, 0])]), Chunk([page(3, ints(7), [0, 1, 0], [2, 1, 0])])]
    data = parquet_file([group("c", REQUIRED, entries, converted=annotation)], 2, chunks)
    assert values(data) == [[[1, 7], [2, None]], []]


def test_a_row_may_span_pages(values):
    pages = [page(2, ints(1, 2), [0, 1], [1, 1]), page(1, ints(3), [1], [1]), page(2, ints(4, 5), [1, 0], [1, 1])]
    data = parquet_file([leaf("c", INT32, REPEATED), X], 2, [Chunk(pages), Chunk([page(2, ints(0, 1))])])
    assert values(data) == [[1, 2, 3, 4], [5]]
    assert values(data, "x = 0") == [[1, 2, 3, 4]]
    assert values(data, "x = 1") == [[5]]


def test_bit_packed_levels_start_at_the_highest_bit(values):
    levels = bytes([0b10_00_01_10, 0b10_000000])
    chunk = Chunk([page(5, levels + ints(1, 2, 3), level_encoding=by_hand.BIT_PACKED)])
    data = parquet_file([group("c", OPTIONAL, leaf("x", INT32, OPTIONAL))], 5, [chunk])
    assert values(data) == [{"x": 1}, None, {"x": None}, {"x": 2}, {"x": 3}]


def test_int96_before_1970_in_both_spellings(values):
    """Known fault 16. Java stores a negative time of day, and other writers the day before."""
    stored = struct.pack("<qiqi", -1, 2440588, 86400 * 10**9 - 1, 2440587)
    data = one_column(leaf("c", INT96), 2, stored, {5: stored[:12], 6: bytes(12)})
    assert values(data) == ["1969-12-31T23:59:59.999999999"] * 2
    assert len(values(data, "c < '1970-01-01 00:00:00'")) == 2


def signed_bytes(size):
    return lambda number: number.to_bytes(size or (number.bit_length() + 8) // 8, "big", signed=True)


DECIMALS = {
    "int32": (INT32, ints),
    "int64": (INT64, struct.Struct("<q").pack),
    "fixed": (FIXED, signed_bytes(4)),
    "varying": (BYTE_ARRAY, signed_bytes(None)),
}


@pytest.mark.parametrize("legacy_statistics", [False, True])
@pytest.mark.parametrize("form", DECIMALS)
def test_decimal_pruning_follows_the_physical_type(values, form, legacy_statistics):
    """Known fault 18."""
    physical, encode = DECIMALS[form]
    low, zero, high = (encode(number) for number in (-150, 0, 225))
    statistics = {5: high, 6: low}
    if legacy_statistics:
        statistics = {1: high, 2: low} if physical in (INT32, INT64) else {1: zero, 2: zero}
    column = leaf("c", physical, converted=by_hand.DECIMAL, length=4, precision=9, scale=2)
    data = one_column(column, 3, strings(low, zero, high) if physical == BYTE_ARRAY else low + zero + high, statistics)
    assert values(data, "c = -1.50") == ["-1.50"]
    assert values(data, "c < 0") == ["-1.50"]
    assert values(data, "c < 99999999999") == ["-1.50", "0.00", "2.25"]


TEXT = leaf("c", BYTE_ARRAY, converted=by_hand.UTF8)
UNSIGNED = leaf("c", INT32, converted=by_hand.UINT_32)
WIDE_DECIMAL = leaf("c", BYTE_ARRAY, converted=by_hand.DECIMAL, precision=9, scale=0)
E_ACUTE = "é".encode()
MISLEADING = {
    "strings ordered as signed bytes": (
        one_column(TEXT, 3, strings(b"a", b"z", E_ACUTE), {1: b"z", 2: b"a"}),
        "c = 'é'",
        ["é"],
    ),
    "no column order": (
        one_column(TEXT, 2, strings(b"a", E_ACUTE), {5: b"a", 6: b"a"}, column_orders=False),
        "c = 'é'",
        ["é"],
    ),
    "shortened strings": (one_column(TEXT, 1, strings(b"abcz"), {5: b"abd", 6: b"abc"}), "c > 'abc'", ["abcz"]),
    "unsigned ordered as signed": (
        one_column(UNSIGNED, 2, ints(1, -1), {1: ints(1), 2: ints(1)}),
        "c > 5",
        [2**32 - 1],
    ),
    "unsigned above the sign bit": (
        one_column(UNSIGNED, 2, ints(1, -1), {5: ints(-1), 6: ints(1)}),
        "c > 5",
        [2**32 - 1],
    ),
    "NaN as a bound": (
        one_column(leaf("c", DOUBLE), 3, doubles(1, NAN, 3), {5: doubles(NAN), 6: doubles(3)}),
        "c < 2",
        [1],
    ),
    "NaN left out": (
        one_column(leaf("c", DOUBLE), 2, doubles(1, NAN), {5: doubles(1), 6: doubles(1)}),
        "c > 4",
        ["NaN"],
    ),
    "bounds the wrong way round": (
        one_column(leaf("c", INT32), 2, ints(1, 9), {5: ints(1), 6: ints(9)}),
        "c = 9",
        [9],
    ),
    "bounds of the wrong size": (one_column(leaf("c", INT32), 1, ints(300), {5: b"\1", 6: b"\1"}), "c = 300", [300]),
    "shortened decimals": (
        one_column(WIDE_DECIMAL, 1, strings(b"\1\0"), {5: b"\2", 6: b"\1", 7: False, 8: False}),
        "c = 256",
        ["256"],
    ),
    "decimals from early Arrow": (
        one_column(WIDE_DECIMAL, 1, strings(b"\7"), {5: b"\2", 6: b"\1"}, created_by=b"parquet-cpp version 1.5.1"),
        "c = 7",
        ["7"],
    ),
    "a page flagged as null for want of bounds": (
        parquet_file(
            [leaf("c", INT32, OPTIONAL)],
            1,
            [Chunk([page(1, ints(4), None, [1])], column_index={1: [True], 2: [b""], 3: [b""], 4: 0, 5: [-1]})],
        ),
        "c = 4",
        [4],
    ),
}


@pytest.mark.parametrize("case", MISLEADING)
def test_misleading_statistics_lose_no_rows(values, case):
    data, where, expected = MISLEADING[case]
    assert values(data, where) == expected


def test_what_statistics_rule_out_is_not_decoded(values):
    short = page(2, b"")
    index = {1: [False, False], 2: [ints(1), ints(3)], 3: [ints(2), ints(4)], 4: 1, 5: [0, 0]}
    by_page = parquet_file([leaf("c", INT32)], 4, [Chunk([short, page(2, ints(3, 4))], column_index=index)])
    by_group = parquet_file([leaf("c", INT32)], 2, [Chunk([short], {5: ints(2), 6: ints(1)})])
    assert values(by_page, "c > 2") == [3, 4]
    assert values(by_group, "c > 2") == []
    for data in (by_page, by_group):
        assert "fewer values" in values(data, refused=True)


def nested(depth):
    return group("c", OPTIONAL, nested(depth - 1)) if depth else X


REFUSED = {
    "UTF-8": one_column(TEXT, 2, strings(b"fine", b"\xff")),
    "not valid UTF-8": one_column(TEXT, 2, strings(E_ACUTE[:1], E_ACUTE[1:])),
    "INT96": one_column(leaf("c", INT96), 1, struct.pack("<qi", 0, 5373484)),
    "-128 to 127": one_column(leaf("c", INT32, converted=by_hand.INT_8), 1, ints(128)),
    "DECIMAL(40, 0)": one_column(leaf("c", BYTE_ARRAY, converted=by_hand.DECIMAL, precision=40), 1, strings(b"\1")),
    "LZO": parquet_file([X], 1, [Chunk([page(1, ints(1))], overrides={4: 3})]),
    "1 values for 2 rows": parquet_file([X], 2, [Chunk([page(1, ints(1))])]),
    "starts inside a row": parquet_file([leaf("c", INT32, REPEATED)], 1, [Chunk([page(1, ints(1), [1], [1])])]),
    "contradict": parquet_file([leaf("c", INT32, REPEATED)], 1, [Chunk([page(2, ints(1), [0, 1], [0, 1])])]),
    "nest more than": one_column(nested(200), 1, b""),
    "encrypted": b"PARE" + bytes(20) + b"PARE",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_by_name(cenote, tmp_path, cause):
    path = tmp_path / "refused.parquet"
    path.write_bytes(REFUSED[cause])
    message = cenote("cat", path, status=1).stderr
    assert cause in message
    assert path.name in message
