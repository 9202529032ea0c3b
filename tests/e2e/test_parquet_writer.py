"""The Parquet files that Cenote writes, as pyarrow, DuckDB and Polars read them."""

import itertools
import math
import random
import struct
import zlib
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.command import flags
from support.parquet_structs import footer, struct_at

SMALL_PARTS = {"parquet.page.row.count.limit": 301, "parquet.block.row.count.limit": 1700}


def mixed_table(count):
    pick = random.Random(count)

    def column(kind, make):
        return pa.array([None if pick.random() < 0.1 or 300 <= i < 1000 else make(i) for i in range(count)], kind)

    def some(make):
        return [None if pick.random() < 0.2 else make() for _ in range(pick.randrange(4))]

    def decimal(digits):
        return Decimal(f"{pick.randrange(1 - 10**digits, 10**digits)}e-2")

    def small():
        return pick.randrange(-128, 128)

    pair = pa.struct([("x", pa.int16()), ("y", pa.list_(pa.string()))])
    return pa.table(
        {
            "id": pa.array(range(count), pa.int64()),
            "flag": column(pa.bool_(), lambda _: pick.random() < 0.5),
            "tiny": column(pa.int8(), lambda _: small()),
            "short": column(pa.int16(), lambda i: i * 3 - 30000),
            "wide": column(pa.int64(), lambda _: pick.getrandbits(64) - 2**63),
            "edges": column(pa.int32(), lambda i: pick.choice([-(2**31) + i, 2**31 - 1 - i])),
            "single": column(pa.float32(), lambda _: small() / 4),
            "real": column(pa.float64(), lambda _: pick.gauss(0, 1)),
            "d9": column(pa.decimal128(9, 2), lambda _: decimal(9)),
            "d18": column(pa.decimal128(18, 2), lambda _: decimal(2)),
            "d21": column(pa.decimal128(21, 2), lambda _: decimal(21)),
            "d38": column(pa.decimal128(38, 2), lambda _: decimal(38)),
            "day": column(pa.date32(), lambda i: i - 500),
            "moment": column(pa.timestamp("us"), lambda i: i * 1001 - 10**6),
            "word": column(pa.string(), lambda _: pick.choice(["", "\0", "a", "a\0", "é" * 4, "x" * 24, "x" * 25])),
            "drift": column(pa.string(), lambda i: "same" if i < 200 else f"{'long ' * (i % 20)}{i}"),
            "blob": column(pa.binary(), lambda _: pick.randbytes(pick.randrange(90))),
            "nothing": pa.nulls(count, pa.int32()),
            "lists": column(pa.list_(pa.list_(pa.int32())), lambda _: some(lambda: some(small))),
            "pairs": column(pa.list_(pair), lambda _: some(lambda: {"x": small(), "y": some(lambda: str(small()))})),
            "map": column(pa.map_(pa.string(), pa.int64()), lambda _: [(str(k), v) for k, v in enumerate(some(small))]),
        }
    )


@pytest.fixture(scope="module")
def mixed():
    return mixed_table(4000)


def convert(cenote, table, options=None, status=0):
    source, copy = cenote.folder / "in.parquet", cenote.folder / "out.parquet"
    pq.write_table(table, source)
    result = cenote("cat", source, "--output", copy, *flags("--set", options), status=status)
    return result.stderr if status else copy


def assert_holds(path, table):
    assert pq.read_table(path, page_checksum_verification=True).equals(table)
    assert polars.read_parquet(path).equals(polars.from_arrow(table))
    if pq.read_metadata(path).num_rows and footer(path.read_bytes())[4][0][1][0][3][4] == 5:
        return  # DuckDB does not read LZ4 in Hadoop's framing
    assert duckdb.read_parquet(str(path)).fetchall() == duckdb.from_arrow(table).fetchall()


@pytest.mark.parametrize("count", [0, 1, 10, 65, 20001])
def test_any_number_of_rows(cenote, count):
    table = mixed_table(count)
    assert_holds(convert(cenote, table), table)


@pytest.mark.parametrize(
    "options",
    [
        SMALL_PARTS,
        {"parquet.enable.dictionary": "false"},
        {"parquet.enable.delta": "false"},
        {"parquet.dictionary.page.size": "300", "parquet.page.size": "1 kb"},
        {"file.block-size": "200 kb", "file.compression.zstd-level": 5},
    ],
    ids=lambda options: next(iter(options)),
)
def test_layout_options(cenote, mixed, options):
    path = convert(cenote, mixed, options)
    assert_holds(path, mixed)
    metadata = pq.read_metadata(path)
    assert (metadata.num_row_groups > 1) == any("block" in key for key in options)
    used = {name for c in range(metadata.num_columns) for name in metadata.row_group(0).column(c).encodings}
    assert ("RLE_DICTIONARY" in used) == ("parquet.enable.dictionary" not in options)
    assert any(name.startswith("DELTA") for name in used) == ("parquet.enable.delta" not in options)


@pytest.mark.parametrize(
    ("name", "code"), {"none": 0, "snappy": 1, "gzip": 2, "brotli": 4, "lz4": 5, "ZSTD": 6, "lz4_raw": 7}.items()
)
def test_codecs(cenote, mixed, name, code):
    path = convert(cenote, mixed, {"file.compression": "gzip", "parquet.compression": name})
    assert footer(path.read_bytes())[4][0][1][0][3][4] == code
    assert_holds(path, mixed)


@pytest.mark.parametrize("option", [{"file.compression": "lzo"}, {"parquet.page.size": 0}])
def test_a_bad_option_is_named(cenote, mixed, option):
    assert next(iter(option)) in convert(cenote, mixed, option, status=1)


def bound(kind, data):
    if pa.types.is_floating(kind):
        return struct.unpack("<f" if len(data) == 4 else "<d", data)[0]
    if pa.types.is_decimal(kind):
        return Decimal(f"{int.from_bytes(data, 'big' if kind.precision > 18 else 'little', signed=True)}e-2")
    if pa.types.is_string(kind):
        return data.decode()
    return data if pa.types.is_binary(kind) else int.from_bytes(data, "little", signed=True)


def assert_summarises(column, null_count, low, high):
    assert null_count == column.null_count
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.int64() if column.type.bit_width == 64 else pa.int32())
    values = column.drop_null().to_pylist()
    if not values:
        assert not low
        assert not high
        return
    low, high = bound(column.type, low), bound(column.type, high)
    assert low <= min(values) <= max(values) <= high
    assert low == min(values) or len(low) <= 64 < len(min(values))
    assert high == max(values) or len(high) <= 64 < len(max(values))


def check_chunk(data, chunk, column):
    statistics = chunk[3][12]
    assert_summarises(column, statistics[3], statistics.get(6), statistics.get(5))
    index, index_end = struct_at(data, chunk[6])
    locations, locations_end = struct_at(data, chunk[4])
    assert (index_end, locations_end) == (chunk[6] + chunk[7], chunk[4] + chunk[5])
    starts = [location[3] for location in locations[1]] + [len(column)]
    for page, location in enumerate(locations[1]):
        header, body = struct_at(data, location[1])
        rows = column[starts[page] : starts[page + 1]]
        assert body + header[3] == location[1] + location[2]
        assert header[4] & 0xFFFFFFFF == zlib.crc32(data[body : body + header[3]])
        assert header[5][1] == len(rows) <= SMALL_PARTS["parquet.page.row.count.limit"]
        assert index[1][page] == (rows.null_count == len(rows))
        assert_summarises(rows, index[5][page], index[2][page], index[3][page])
    sides = [[bound(column.type, b) for b in itertools.compress(index[s], (not n for n in index[1]))] for s in (2, 3)]
    rising, falling = (all(side == sorted(side, reverse=r) for side in sides) for r in (False, True))
    assert index[4] == (1 if rising else 2 if falling else 0)


def test_statistics_page_indexes_and_checksums_describe_the_rows(cenote, mixed):
    flat = mixed.drop_columns(["lists", "pairs", "map"])
    data = convert(cenote, flat, SMALL_PARTS).read_bytes()
    metadata = footer(data)
    assert metadata[7] == [{1: {}}] * flat.num_columns
    assert [group[3] for group in metadata[4]] == [1700, 1700, 600]
    for number, group in enumerate(metadata[4]):
        for chunk, column in zip(group[1], flat.slice(number * 1700, 1700).columns, strict=True):
            check_chunk(data, chunk, column)


def test_nan_and_zero_cannot_mislead_a_reader(cenote):
    path = convert(cenote, pa.table({"with_nan": [1.0, math.nan, 3.0], "zeros": [0.0] * 3}))
    with_nan, zeros = footer(path.read_bytes())[4][0][1]
    assert with_nan[3][12] == {3: 0}
    assert 6 not in with_nan
    assert (zeros[3][12][6], zeros[3][12][5]) == (struct.pack("<d", -0.0), struct.pack("<d", 0.0))
    assert duckdb.read_parquet(str(path)).filter("with_nan > 4").count("*").fetchall() == [(1,)]


def test_nanoseconds_outside_a_table_are_int64(cenote):
    table = pa.table({"t": pa.array([-1, 1], pa.timestamp("ns")), "time": pa.array([1, 2], pa.time64("ns"))})
    path = convert(cenote, table)
    assert pq.read_table(path).equals(table)
    assert [(element[1], element.get(9)) for element in footer(path.read_bytes())[2][1:]] == [(2, None), (2, None)]


def test_a_table_file_has_paimons_names_ids_and_int96(cenote):
    table = pa.table(
        {
            "t": pa.array([-1, 1], pa.timestamp("ns")),
            "m": pa.array([[("a", [1])], None], pa.map_(pa.string(), pa.list_(pa.int32()))),
        }
    )
    pq.write_table(table, cenote.folder / "in.parquet")
    cenote("write", "t", "in.parquet", "--create")
    (path,) = cenote.table_path("t").glob("bucket-0/*.parquet")
    assert pq.read_table(path).equals(table)
    elements = footer(path.read_bytes())[2]
    assert elements[1][1] == 3
    assert [(element[4].decode(), element.get(9)) for element in elements] == [
        ("paimon_schema", None),
        ("t", 0),
        ("m", 1),
        ("key_value", None),
        ("key", 536870911 - 1024 - 1),
        ("value", 536870911 + 1024 + 1),
        ("list", None),
        ("element", 536870911 + 1024 + 2),
    ]
