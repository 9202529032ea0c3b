"""Each limit of docs/guarantees.md refuses a small file that passes it, by name and within 1 GiB of memory.

Other tests have the rest: test_variant.c a VARIANT's depth, test_vector_limit.c the rows under a deletion vector, and
those of the servers a request's size.
"""

import gzip
import json
import resource
import struct
import subprocess

import pyarrow as pa
import pyarrow.parquet
import pytest

from support.parquet_by_hand import (
    BYTE_ARRAY,
    INT32,
    OPTIONAL,
    REPEATED,
    Chunk,
    group,
    ints,
    leaf,
    parquet_file,
    strings,
    thrift,
    varint,
)

MIB = 1 << 20
ZSTD = 6
ORC_LONG, ORC_STRING, ORC_LIST = 4, 7, 10


def refusal(cenote, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))

    process = cenote.start(
        "--threads", "2", *arguments, preexec_fn=cap, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    message = process.communicate()[1]
    assert process.returncode == 1, message
    return message


def zstd_run(mebibytes, byte=b"\0"):
    return pa.compress(byte * MIB, "zstd", asbytes=True) * mebibytes


def parquet_page(mebibytes):
    body = zstd_run(mebibytes)
    header = {1: 0, 2: mebibytes * MIB, 3: len(body), 5: {1: 1, 2: 0, 3: 3, 4: 3}}
    return parquet_file([leaf("v", BYTE_ARRAY)], 1, [Chunk([(1, thrift(header) + body)], overrides={4: ZSTD})])


def parquet_list(count):
    """One row, with a list of so many zeros from a dictionary."""
    levels = strings(b"\2\0" + varint(2 * (count - 1)) + b"\1", varint(2 * count) + b"\1")
    body = levels + b"\0" + varint(2 * count)
    dictionary = thrift({1: 2, 2: 4, 3: 4, 7: {1: 1, 2: 0}}) + ints(0)
    page = thrift({1: 0, 2: len(body), 3: len(body), 5: {1: count, 2: 8, 3: 3, 4: 3}}) + body
    return parquet_file([leaf("v", INT32, REPEATED)], 1, [Chunk([(0, dictionary), (count, page)])])


def parquet_nesting(depth):
    column = leaf("v", INT32)
    for _ in range(depth):
        column = group("g", OPTIONAL, column)
    return parquet_file([column], 0, [Chunk([])])


def orc_footer(mebibytes):
    frame = zstd_run(1)
    footer = ((2 * len(frame)).to_bytes(3, "little") + frame) * mebibytes
    postscript = b"\x08" + varint(len(footer)) + b"\x10\x05\x18" + varint(MIB) + varint(8000 << 3 | 2) + b"\x03ORC"
    return b"ORC" + footer + postscript + bytes([len(postscript)])


def orc_chunks(size):
    postscript = proto((1, 0), (2, 5), (3, size), (8000, b"ORC"))
    return b"ORC" + postscript + bytes([len(postscript)])


def proto(*fields):
    """Pairs of a field's number, and a number or bytes."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def orc_claim(kinds, length, dictionary_size=0):
    """One row, whose list or string claims a length. Its values are missing."""
    lengths = b"\xff" + varint(length)
    encodings = [
        proto((1, 0)),
        proto((1, dictionary_size > 0), (2, dictionary_size)),
        *[proto((1, 0))] * (len(kinds) - 1),
    ]
    stripe_footer = proto((1, proto((1, 2), (2, 1), (3, len(lengths)))), *((2, each) for each in encodings))
    stripe = proto((1, 3), (2, 0), (3, len(lengths)), (4, len(stripe_footer)), (5, 1))
    types = [proto((1, 12), (2, b"\1"), (3, b"v"))]
    types += [proto((1, kind), *[(2, bytes([n + 1]))] * (n < len(kinds))) for n, kind in enumerate(kinds, 1)]
    footer = proto((3, stripe), *((4, each) for each in types), (6, 1))
    postscript = proto((1, len(footer)), (2, 0), (8000, b"ORC"))
    return b"ORC" + lengths + stripe_footer + footer + postscript + bytes([len(postscript)])


def avro(kind, block=b""):
    def text(value):
        return varint(2 * len(value)) + value

    schema = '{"type": "record", "name": "r", "fields": [{"name": "v", "type": ' + kind + "}]}"
    entries = (b"avro.schema", schema.encode(), b"avro.codec", b"zstandard")
    return b"Obj\1\4" + b"".join(map(text, entries)) + b"\0" + b"s" * 16 + b"\2" + text(block) + b"s" * 16


def avro_header(mebibytes):
    return avro('"int"' + " " * (mebibytes * MIB), pa.compress(b"\2", "zstd", asbytes=True))


FILES = {
    "page.parquet": (lambda: parquet_page(1025), "past the limit of 1024 MiB"),
    "list.parquet": (lambda: parquet_list(2**31 - 1), "past the limit of 33554432 elements"),
    "deep.parquet": (lambda: parquet_nesting(5000), "nest more than 64 deep"),
    "footer.orc": (lambda: orc_footer(2000), "past the limit of 256 MiB"),
    "chunk.orc": (lambda: orc_chunks(8 * MIB + 1), "past the limit of 8 MiB"),
    "dictionary.orc": (lambda: orc_claim([ORC_STRING], 1, 2_000_000_000), "past the limit of 67108864"),
    "string.orc": (lambda: orc_claim([ORC_STRING], 2_000_000_000), "a stream ends"),
    "list.orc": (lambda: orc_claim([ORC_LIST, ORC_LONG], 2_000_000_000), "a stream ends"),
    "lists.orc": (lambda: orc_claim([ORC_LIST, ORC_LIST, ORC_STRING], 2_000_000_000), "a stream ends"),
    "header.avro": (lambda: avro_header(64), "past the limit of 64 MiB"),
    "block.avro": (lambda: avro('"bytes"', zstd_run(2000)), "more than 268435456 bytes"),
    "deep.avro": (lambda: avro('{"type": "array", "items": ' * 63 + '"int"' + "}" * 63), "past the limit of 64 levels"),
    "deeper.avro": (lambda: avro('{"type": "array", "items": ' * 500 + '"int"' + "}" * 500), "limit of 64 levels"),
    "header.csv.zst": (lambda: zstd_run(2000, b"x"), "no row ends in the first 8192 KiB"),
    "row.csv.zst": (lambda: pa.compress(b"v\n1\n", "zstd", asbytes=True) + zstd_run(2000, b"x"), "than 256 MiB"),
    "row.jsonl.gz": (lambda: gzip.compress(b'{"v": "') + gzip.compress(b"x" * MIB) * 2000, "longer than 256 MiB"),
    "wide.csv": (lambda: b"v," * 70_000 + b"v\n", "65536"),
    "wide.json": (lambda: json.dumps([{f"k{n}": 1 for n in range(70_000)}]).encode(), "65536 different keys"),
    "deep.json": (lambda: b'{"v": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested more than 256 deep"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(cenote, name):
    make, cause = FILES[name]
    (cenote.folder / name).write_bytes(make())
    message = refusal(cenote, "write", "t", name, "--create")
    assert name in message
    assert cause in message
    assert not cenote.warehouse.exists()


def test_the_same_files_are_read_within_the_limits(cenote):
    (cenote.folder / "page.parquet").write_bytes(parquet_page(2))
    assert cenote.rows("cat", "page.parquet") == [{"v": ""}]
    (cenote.folder / "list.parquet").write_bytes(parquet_list(1000))
    assert cenote.rows("cat", "list.parquet") == [{"v": [0] * 1000}]
    (cenote.folder / "header.avro").write_bytes(avro_header(3))
    assert cenote.rows("cat", "header.avro") == [{"v": 1}]


@pytest.mark.parametrize("file_format", ["parquet", "avro"])
@pytest.mark.parametrize(
    ("opening", "wrap", "count"),
    [
        ("ARRAY<", lambda value: [value], 62),
        ("ROW<f ", lambda value: {"f": value}, 62),
        ("MAP<STRING, ", lambda value: {"k": value}, 31),
    ],
    ids=["arrays", "rows", "maps"],
)
def test_the_deepest_type_is_read_back(cenote, file_format, opening, wrap, count):
    def columns(count):
        return f"v {opening * count}INT{'>' * count}"

    assert "deeper than 64 levels" in refusal(cenote, "create", "t", "--schema", columns(count + 1))
    value = 7
    for _ in range(count):
        value = wrap(value)
    cenote.create("t", columns(count), options={"file.format": file_format})
    cenote.write("t", [{"v": value}])
    assert cenote.read("t") == [{"v": value}]


def test_a_schema_that_avro_could_not_read_back_is_not_written(cenote):
    pyarrow.parquet.write_table(pa.table({"v": [{f"f{n}": 1 for n in range(22_000)}]}), cenote.folder / "v.parquet")
    assert "limit of 65536 types" in cenote("cat", "v.parquet", "--output", "v.avro", status=1).stderr
    assert not (cenote.folder / "v.avro").exists()


def test_a_parquet_footer_past_the_limit_is_not_read(cenote):
    with open(cenote.folder / "footer.parquet", "wb") as sparse:
        sparse.write(b"PAR1")
        sparse.seek(2000 * MIB + 4)
        sparse.write(struct.pack("<I", 2000 * MIB) + b"PAR1")
    assert "past the limit of 256 MiB" in refusal(cenote, "cat", "footer.parquet")


@pytest.mark.parametrize("name", ["schema/schema-0", "snapshot/snapshot-1"])
def test_a_metadata_file_past_the_limit_is_not_read(cenote, name):
    cenote("write", "t", "-", "--create", input="id\n1\n")
    with open(cenote.table_path("t") / name, "r+b") as sparse:
        sparse.truncate(2049 * MIB)
    message = refusal(cenote, "read", "t")
    assert name in message
    assert "past the limit of 2048 MiB" in message


def test_deep_types_and_filters_are_refused(cenote):
    assert "deeper than 64 levels" in refusal(
        cenote, "create", "t", "--schema", "v " + "ARRAY<" * 10_000 + "INT" + ">" * 10_000
    )
    cenote.create("t", "v INT")
    assert "deeper than 200 levels" in refusal(cenote, "read", "t", "--where", "(" * 50_000 + "v = 1" + ")" * 50_000)


def test_a_row_that_avro_could_not_read_back_is_not_written(cenote):
    cenote.create("t", "v STRING", options={"file.format": "avro"})
    rows = pa.table({"v": ["x" * (257 * MIB)]})
    pyarrow.parquet.write_table(rows, cenote.folder / "v.parquet", use_dictionary=False, write_statistics=False)
    assert "limit of 256 MiB" in cenote("write", "t", "v.parquet", status=1).stderr
    assert cenote.count("t") == 0


def test_a_row_that_parquet_could_not_read_back_is_not_written(cenote):
    cenote.create("t", "v ARRAY<TINYINT>")
    row = b'{"v": [0' + b",0" * 2**25 + b"]}"
    done = cenote("write", "t", "-", "--input-format", "jsonl", input=row, status=1)
    assert "limit of 33554432 elements" in done.stderr
    assert cenote.count("t") == 0
