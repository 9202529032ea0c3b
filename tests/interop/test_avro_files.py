"""Avro files and manifests against fastavro, in both directions."""

import datetime
import decimal

import fastavro
import pytest


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": value} for key, value in fields.items()]}


def write_avro(path, schema, records, **options):
    with path.open("wb") as file:
        fastavro.writer(file, schema, records, **options)
    return path


def read_avro(path):
    with path.open("rb") as file:
        return list(fastavro.reader(file))


MOMENT = datetime.datetime(1969, 12, 31, 23, 59, 59, 999000, datetime.UTC)
# The Avro type, a value, and how Cenote prints it.
COLUMNS = {
    "flag": ("boolean", True, True),
    "big": ("long", -(2**63), -(2**63)),
    "real": ("float", 0.5, 0.5),
    "text": (["string", "null"], "é", "é"),
    "nothing": ("null", None, None),
    "colour": ({"type": "enum", "name": "Colour", "namespace": "x", "symbols": ["RED", "BLUE"]}, "BLUE", "BLUE"),
    "again": ({"type": "array", "items": "x.Colour"}, ["RED"], ["RED"]),
    "pair": ({"type": "fixed", "name": "Pair", "size": 2}, b"\x00\xff", "00ff"),
    "money": (
        {"type": "fixed", "name": "Money", "size": 17, "logicalType": "decimal", "precision": 20, "scale": 2},
        decimal.Decimal("-1.28"),
        "-1.28",
    ),
    "day": ({"type": "int", "logicalType": "date"}, MOMENT.date(), "1969-12-31"),
    "clock": ({"type": "long", "logicalType": "time-micros"}, datetime.time(1, 2, 3, 4), "01:02:03.000004"),
    "instant": ({"type": "long", "logicalType": "timestamp-millis"}, MOMENT, "1969-12-31T23:59:59.999Z"),
    "local": ({"type": "long", "logicalType": "local-timestamp-micros"}, -1, "1969-12-31T23:59:59.999999"),
    "either": (["null", "int", "string"], "s", {"member0": None, "member1": "s"}),
    "nested": ({"type": "map", "values": ["null", record("Inner", x="int")]}, *[{"a": {"x": 1}, "b": None}] * 2),
}


@pytest.mark.parametrize("codec", ["null", "deflate"])
def test_every_avro_type_is_read(cenote, tmp_path, codec):
    schema = record("Row", **{name: column[0] for name, column in COLUMNS.items()})
    row = {name: column[1] for name, column in COLUMNS.items()}
    path = write_avro(tmp_path / "all.avro", schema, [row], codec=codec)
    assert cenote.rows("cat", path) == [{name: column[2] for name, column in COLUMNS.items()}]


def test_many_blocks_and_a_long_header_keep_their_order(cenote, tmp_path):
    values = [f"{number:040}" for number in range(40_000)]
    path = write_avro(tmp_path / "long.avro", "string", values, sync_interval=999, metadata={"note": "x" * 100_000})
    assert [row["value"] for row in cenote.rows("cat", path)] == values


def test_fastavro_reads_data_files_and_manifests(cenote):
    options = {"file.format": "avro", "file.compression": "deflate", "manifest.compression": "deflate"}
    schema = "k TINYINT, d DECIMAL(30, 2), m MAP<INT, STRING>, r ROW<a ARRAY<DATE>>"
    cenote.create("t", schema, primary_key=["k"], options=options)
    rows = [{"k": -1, "d": "-1.28", "m": [[1, None]], "r": {"a": ["1970-01-02"]}}]
    cenote.write("t", rows)
    assert cenote.read("t") == rows

    table = cenote.table_path("t")
    (data_file,) = table.glob("bucket-0/*.avro")
    values = {"k": -1, "d": decimal.Decimal("-1.28"), "m": [{"key": 1, "value": None}]}
    system = {"_KEY_k": -1, "_SEQUENCE_NUMBER": 0, "_VALUE_KIND": 0}
    assert read_avro(data_file) == [system | values | {"r": {"a": [datetime.date(1970, 1, 2)]}}]

    (listed,) = (row for path in table.glob("manifest/manifest-list-*") for row in read_avro(path))
    manifest = table / "manifest" / listed["_FILE_NAME"]
    (entry,) = read_avro(manifest)
    (index,) = read_avro(next(table.glob("manifest/index-manifest-*")))
    assert listed["_FILE_SIZE"] == manifest.stat().st_size
    assert (entry["_FILE"]["_FILE_NAME"], entry["_FILE"]["_FILE_SIZE"]) == (data_file.name, data_file.stat().st_size)
    assert (index["_INDEX_TYPE"], index["_ROW_COUNT"]) == ("HASH", 1)
    assert cenote.rows("cat", manifest)[0]["_FILE"]["_MIN_KEY"] == entry["_FILE"]["_MIN_KEY"].hex()
