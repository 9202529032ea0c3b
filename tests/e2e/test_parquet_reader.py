"""Files that pyarrow, Polars and DuckDB write, in every encoding, codec, page version and nesting, read by `cat`."""

import datetime
import decimal
import functools
import random

import duckdb
import numpy
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

ROWS = 3000
SMALL_PAGES = {"data_page_size": 700, "write_batch_size": 97, "row_group_size": 1300}
RANDOM = random.Random(2)


def maybe(make):
    return None if RANDOM.random() < 0.15 else make()


def some(make):
    return [maybe(make) for _ in range(RANDOM.randrange(4))]


def integer(bits):
    return RANDOM.getrandbits(bits) - 2 ** (bits - 1) >> RANDOM.choice([0, 0, bits // 2, bits - 2])


def text():
    return "".join(RANDOM.choices("aab é字😀", k=RANDOM.choice([0, 1, 3, 10, 30, 90])))


def unscaled(digits, scale):
    return decimal.Decimal(f"{RANDOM.randrange(1 - 10**digits, 10**digits)}e-{scale}")


POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
COLUMNS = {
    "flag": (pa.bool_(), lambda: RANDOM.random() < 0.3),
    "i8": (pa.int8(), lambda: integer(8)),
    "i16": (pa.int16(), lambda: integer(16)),
    "i32": (pa.int32(), lambda: integer(32)),
    "i64": (pa.int64(), lambda: integer(64)),
    "f32": (pa.float32(), lambda: integer(16) / 8),
    "f64": (pa.float64(), RANDOM.random),
    "d9": (pa.decimal128(9, 2), lambda: unscaled(9, 2)),
    "d18": (pa.decimal128(18, 4), lambda: unscaled(18, 4)),
    "d38": (pa.decimal128(38, 10), lambda: unscaled(38, 10)),
    "day": (pa.date32(), lambda: integer(16)),
    "micros": (pa.timestamp("us"), lambda: integer(52)),
    "instant": (pa.timestamp("us", "UTC"), lambda: integer(52)),
    "kind": (pa.string(), lambda: RANDOM.choice(["", "red", "green", "a rather longer kind"])),
    "code": (pa.string(), lambda: f"{RANDOM.randrange(10**6):06}"),
    "note": (pa.string(), text),
    "blob": (pa.binary(), lambda: RANDOM.randbytes(RANDOM.randrange(20))),
    "numbers": (pa.list_(pa.int64()), lambda: some(lambda: integer(20))),
    "grid": (pa.list_(pa.list_(pa.bool_())), lambda: some(lambda: some(lambda: RANDOM.random() < 0.5))),
    "point": (POINT, lambda: {"x": maybe(lambda: integer(8)), "tags": maybe(lambda: some(text))}),
    "points": (pa.list_(POINT), lambda: some(lambda: {"x": integer(8), "tags": maybe(lambda: some(text))})),
    "lookup": (
        pa.map_(pa.string(), pa.list_(pa.int32())),
        lambda: list(zip("abc", some(lambda: [1, 2]), strict=False)),
    ),
}


@functools.cache
def sample():
    columns = {name: pa.array([maybe(make) for _ in range(ROWS)], kind) for name, (kind, make) in COLUMNS.items()}
    sparse = pa.array([n if n // 400 % 2 else None for n in range(ROWS)], pa.int32())
    table = pa.table(columns | {"sparse": sparse})
    return table.add_column(0, pa.field("id", pa.int64(), nullable=False), pa.array(range(ROWS)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input.parquet"


@pytest.fixture
def cat(cenote, path):
    """What Cenote reads from `path`, by way of a copy."""

    def read(*arguments):
        copy = path.with_name("copy.parquet")
        copy.unlink(missing_ok=True)
        cenote("cat", path, "--output", copy, *arguments)
        return pq.read_table(copy)

    return read


def assert_same(actual, expected):
    __tracebackhide__ = True
    assert actual.column_names == expected.column_names
    for name in expected.column_names:
        assert actual[name].equals(expected[name].cast(actual[name].type)), name


F = pc.field
FILTERS = {
    "id = 1777": F("id") == 1777,
    "id < 50 OR id >= 2900": (F("id") < 50) | (F("id") >= 2900),
    "sparse IS NULL": F("sparse").is_null(),
    "sparse > 1250 AND flag": (F("sparse") > 1250) & F("flag"),
    "kind = 'red' AND i8 > 0": (F("kind") == "red") & (F("i8") > 0),
    "code < '01' OR d38 > 9900000000000000000000000000": (F("code") < "01") | (F("d38") > decimal.Decimal(99 * 10**26)),
    "d9 < -9900000 AND numbers IS NOT NULL": (F("d9") < decimal.Decimal(-9900000)) & F("numbers").is_valid(),
}


def check_sample(cat, filters):
    __tracebackhide__ = True
    assert_same(cat(), sample())
    for where in filters:
        expected = sample().filter(FILTERS[where])
        assert 0 < len(expected) < ROWS
        assert_same(cat("--where", where), expected)


def leaves_by_type(path):
    pq.write_table(sample().slice(0, 1), path)
    return {column.path: column.physical_type for column in pq.ParquetFile(path).schema}


ENCODINGS = {
    "plain": {},
    "delta": {
        "BOOLEAN": "RLE",
        "INT32": "DELTA_BINARY_PACKED",
        "INT64": "DELTA_BINARY_PACKED",
        "BYTE_ARRAY": "DELTA_BYTE_ARRAY",
        "FIXED_LEN_BYTE_ARRAY": "DELTA_BYTE_ARRAY",
    },
    "split": dict.fromkeys(["INT32", "INT64", "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"], "BYTE_STREAM_SPLIT")
    | {"BYTE_ARRAY": "DELTA_LENGTH_BYTE_ARRAY"},
}


@pytest.mark.parametrize("index", [False, True], ids=["walked", "indexed"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("encoding", [*ENCODINGS, "dictionary", "dictionary that fills up"])
def test_pyarrow_encodings(cat, path, encoding, version, index):
    options = {"dictionary_pagesize_limit": 900} if encoding == "dictionary that fills up" else {}
    if encoding in ENCODINGS:
        chosen = {name: ENCODINGS[encoding].get(kind, "PLAIN") for name, kind in leaves_by_type(path).items()}
        options = {"use_dictionary": False, "column_encoding": chosen}
    pq.write_table(sample(), path, data_page_version=version, write_page_index=index, **SMALL_PAGES, **options)
    check_sample(cat, FILTERS)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_codecs(cat, path, codec, version):
    options = {"write_page_checksum": True, "store_decimal_as_integer": True}
    pq.write_table(sample(), path, compression=codec, data_page_version=version, **options)
    check_sample(cat, ["kind = 'red' AND i8 > 0"])


def test_polars_files(cat, path):
    polars.from_arrow(sample()).write_parquet(path, row_group_size=1300, data_page_size=700)
    check_sample(cat, FILTERS)


@pytest.mark.parametrize("version", ["V1", "V2"])
def test_duckdb_files(cat, path, version):
    with duckdb.connect() as connection:
        connection.register("rows", sample())
        connection.execute(f"COPY rows TO '{path}' (FORMAT parquet, PARQUET_VERSION {version}, ROW_GROUP_SIZE 2048)")
    check_sample(cat, FILTERS)


def test_pruning_changes_no_result(cat, path):
    results = []
    for has_statistics in (True, False):
        table = sample().sort_by("i32")
        pq.write_table(table, path, write_statistics=has_statistics, write_page_index=has_statistics, **SMALL_PAGES)
        filters = ["i32 = -1", "i32 > 0", "i32 <> 0", "i32 IS NULL", "i32 NOT IN (0, 1)", "i32 < -5 OR note > '字'"]
        results.append([cat("--where", where, "--columns", "points,id") for where in filters])
    for pruned, unpruned in zip(*results, strict=True):
        assert 0 < len(pruned) < ROWS
        assert pruned.column_names == ["points", "id"]
        assert pruned.equals(unpruned)


@pytest.mark.parametrize("dictionary", [False, True])
def test_types_that_paimon_lacks_widen_without_loss(cenote, path, dictionary):
    table = pa.table(
        {f"u{bits}": pa.array([2**bits - 1, 1], f"uint{bits}") for bits in (8, 16, 32, 64)}
        | {
            "half": pa.array(numpy.array([-65504, 2**-24], "float16")),
            "micros": pa.array([datetime.time(23, 59, 59, 999999), None], pa.time64("us")),
            "nanos": pa.array([1, None], pa.time64("ns")),
            "millis": pa.array([1, None], pa.time32("ms")),
            "moment": pa.array([-1, None], pa.timestamp("ns")),
            "fixed": pa.array([b"\0\1\xff", None], pa.binary(3)),
            "nothing": pa.nulls(2),
        }
    )
    pq.write_table(table, path, use_dictionary=dictionary)
    first, second = cenote.rows("cat", path)
    assert first == {
        "u8": 255,
        "u16": 65535,
        "u32": 2**32 - 1,
        "u64": str(2**64 - 1),
        "half": -65504,
        "micros": "23:59:59.999999",
        "nanos": "00:00:00.000000001",
        "millis": "00:00:00.001",
        "moment": "1969-12-31T23:59:59.999999999",
        "fixed": "0001ff",
        "nothing": None,
    }
    assert (numpy.float32(second["half"]), second["fixed"]) == (2**-24, None)
    for where in ("u8 > 200", "u16 > 40000", "u32 > 3000000000", f"u64 > {2**63}", "half < 0", "fixed = X'0001ff'"):
        assert cenote.rows("cat", path, "--where", where) == [first]


def test_int96(cat, path):
    table = pa.table({"t": pa.array([-1, None, 0, -(2**62), 2**63 - 1], pa.timestamp("ns"))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    assert_same(cat(), table)


@pytest.mark.parametrize("dictionary", [False, True])
def test_strings_must_be_utf8(cenote, path, dictionary):
    strings = pa.array([b"fine", b"\xc3("]).view(pa.string())
    pq.write_table(pa.table({"name": strings}), path, use_dictionary=dictionary)
    assert "column name: a string is not valid UTF-8" in cenote("cat", path, status=1).stderr


def test_a_checksum_catches_a_flipped_bit(cenote, path):
    table = pa.table({"id": [1, 2], "word": ["first", "second"]})
    pq.write_table(table, path, compression="none", write_page_checksum=True, write_statistics=False)
    path.write_bytes(path.read_bytes().replace(b"second", b"seconf"))
    message = cenote("cat", path, status=1).stderr
    assert all(part in message for part in (path.name, "column word", "checksum"))
    assert cenote.rows("cat", path, "--columns", "id") == [{"id": 1}, {"id": 2}]


def test_a_file_without_rows(cat, path):
    pq.write_table(sample().slice(0, 0), path)
    assert_same(cat(), sample().slice(0, 0))


def test_a_small_dictionary_page_may_stand_for_many_large_values(cat, path):
    words = pa.DictionaryArray.from_arrays([0, 1, None] * 40, ["x" * 2**20, "y"])
    lists = pa.ListArray.from_arrays(range(len(words) + 1), words)
    table = pa.table({"word": words, "words": lists})
    pq.write_table(table, path, store_schema=False, dictionary_pagesize_limit=2**22)
    assert_same(cat(), table)
    assert_same(cat("--where", "word <> 'y'"), table.take(list(range(0, len(words), 3))))
