"""The ORC reader, held against files that pyarrow writes."""

import random

import numpy
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet
import pytest

ROWS = 12_000


def sample_rows(count):
    """The integers take every kind of run: repeats, steps, direct, and patched by a few outliers."""
    generator = numpy.random.default_rng(7)
    serial = numpy.arange(count)

    def column(values, kind=None):
        return pa.array(values, kind, mask=generator.random(count) < 0.1)

    small = generator.integers(0, 50, count)
    words = [f"wörd {n}" for n in small]
    pairs = pa.StructArray.from_arrays([column(small), column(words)], ["a", "b"], mask=pa.array(serial % 7 == 0))
    offsets = pa.array(numpy.minimum(numpy.arange(count + 1) // 2 * 2, count), pa.int32())
    return pa.table(
        {
            "id": serial,
            "repeats": serial // 5,
            "falling": -numpy.cumsum(small),
            "wide": column(generator.integers(-(2**63), 2**63 - 1, count) >> (serial // 200 % 64)),
            "outliers": numpy.where(serial % 97 == 0, 2**40, small - 25),
            "tiny": column(small, pa.int8()),
            "short": column(small * -600, pa.int16()),
            "flag": column(small % 3 == 0),
            "single": column(generator.random(count, numpy.float32)),
            "real": column(generator.normal(size=count)),
            "price": column(small * 10**15 - 1).cast(pa.decimal128(38, 4)),
            "day": column((small * 1000 - 20000).astype("int32"), pa.date32()),
            "time": column(generator.integers(10**9, 4 * 10**18, count), pa.timestamp("ns")),
            "instant": column(small * 10**16 - 2 * 10**17, pa.timestamp("ns", "UTC")),
            "word": column(words),
            "text": column([f"{n:08} {'x' * (n % 90)}" for n in serial]),
            "bytes": column([bytes([n, 255]) * (n % 3) for n in small]),
            "list": pa.ListArray.from_arrays(offsets, pairs),
            "map": pa.MapArray.from_arrays(offsets, pa.array(serial), column(words)),
            "struct": pairs,
        }
    )


@pytest.fixture(scope="module")
def rows():
    return sample_rows(ROWS)


def write(rows, path, **options):
    defaults = {"stripe_size": 100_000, "row_index_stride": 1000, "dictionary_key_size_threshold": 0.5}
    pyarrow.orc.write_table(rows, path, **defaults | options)
    return path


def read(cenote, path, schema, *arguments):
    cenote("cat", path, "--output", "copy.parquet", *arguments)
    return pyarrow.parquet.read_table(cenote.folder / "copy.parquet").cast(schema)


@pytest.mark.parametrize("version", ["0.11", "0.12"])
@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_every_type_encoding_and_codec(cenote, tmp_path, rows, version, codec):
    path = write(rows, tmp_path / "rows.orc", file_version=version, compression=codec)
    assert pyarrow.orc.ORCFile(path).nstripes > 1
    assert read(cenote, path, rows.schema) == rows


@pytest.mark.parametrize("codec", ["uncompressed", "zstd"])
def test_every_column_seeks_to_the_groups_that_a_filter_leaves(cenote, tmp_path, rows, codec):
    path = write(rows, tmp_path / "rows.orc", compression=codec, stripe_size=1 << 26)
    filters = {
        "id IN (0, 999, 3000, 7001, 11999)": pc.field("id").isin([0, 999, 3000, 7001, 11999]),
        "repeats > 1500 AND word = 'wörd 7'": (pc.field("repeats") > 1500) & (pc.field("word") == "wörd 7"),
        "text >= '00011' OR id < 3": (pc.field("text") >= "00011") | (pc.field("id") < 3),
        "id < 0": pc.field("id") < 0,
    }
    for where, expression in filters.items():
        assert read(cenote, path, rows.schema, "--where", where) == rows.filter(expression), where


@pytest.mark.parametrize("stripe_size", [1000, 1 << 26], ids=["stripes", "groups"])
def test_what_statistics_exclude_is_not_decoded(cenote, tmp_path, stripe_size):
    table = pa.table({"id": range(5000), "text": [f"text {n:04}" for n in range(5000)]})
    path = write(table, tmp_path / "rows.orc", stripe_size=stripe_size)
    path.write_bytes(path.read_bytes().replace(b"text 2500", b"text \xff500"))
    assert "not valid UTF-8" in cenote("cat", path, status=1).stderr
    found = cenote.rows("cat", path, "--where", "text IN ('text 0001', 'text 4999')")
    assert [row["id"] for row in found] == [1, 4999]


@pytest.mark.parametrize("codec", ["uncompressed", "lz4"])
def test_a_damaged_file_is_read_or_refused_by_name(cenote, tmp_path, codec):
    path = write(sample_rows(60), tmp_path / "rows.orc", compression=codec, row_index_stride=16)
    content = path.read_bytes()
    generator = random.Random(codec)
    refused = 0
    for turn in range(150):
        damaged = bytearray(content)
        for _ in range(3):
            damaged[generator.randrange(len(content))] = generator.choice([0, 0x7F, 0xFF, generator.randrange(256)])
        path.write_bytes(damaged[: generator.randrange(3, len(content))] if turn % 25 == 0 else damaged)
        done = cenote("cat", path, *(["--where", "id > 40"] if turn % 2 else []), status=None)
        assert done.status in (0, 1), done.stderr
        assert done.status == 0 or turn % 2 or path.name in done.stderr, done.stderr
        refused += done.status
    assert refused > 25


def test_lists_and_strings_too_long_to_take_on_trust_are_read_in_pieces(cenote, tmp_path):
    numbers = numpy.arange(4_500_000, dtype="int32")
    lists = pa.ListArray.from_arrays([0, len(numbers)], pa.array(numbers, mask=numbers % 1001 == 0))
    long_rows = pa.table({"list": lists, "text": ["0123456789é" * 6_000_000]})
    path = write(long_rows, tmp_path / "long.orc", compression="zstd", dictionary_key_size_threshold=0)
    assert read(cenote, path, long_rows.schema) == long_rows
