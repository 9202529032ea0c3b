"""Writes seeds for the fuzz targets into FOLDER/TARGET, with Cenote's own writers and the tools of the other tests.

The cases in tests/fuzz/cases are seeds too.
"""

import datetime
import decimal
import io
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

import cenote
from support.command import Cenote
from support.peers import Driver, Peer
from support.rows import json_lines

# As in fuzz_scalars.
SCALARS = (
    "i INT, s STRING, l BIGINT, b BOOLEAN, t TINYINT, f FLOAT, d DOUBLE, m DECIMAL(9, 2), w DECIMAL(38, 10), y BYTES, "
    "day DATE, clock TIME(3), ms TIMESTAMP(3), ns TIMESTAMP(9), z TIMESTAMP(6) WITH LOCAL TIME ZONE"
)
SMALL = "i INT, s STRING, l BIGINT"
ROWS = 40
PLAIN = {"manifest.compression": "null", "file.compression": "none"}
TABLES = {
    "append": {"options": {"file.format": "avro", "file-index.bitmap.columns": "i"}},
    "vectors": {"options": {"deletion-vectors.enabled": "true"}},
    "wide-vectors": {"options": {"deletion-vectors.enabled": "true", "deletion-vectors.bitmap64": "true"}},
    "dynamic": {"primary_key": ["i"]},
    "partitioned": {"primary_key": ["i", "s"], "partition_by": ["s"], "options": {"bucket": "1"}},
    "sums": {
        "primary_key": ["i"],
        "options": {"bucket": "1", "merge-engine": "aggregation", "fields.l.aggregate-function": "sum"},
    },
}


def scalar_rows():
    def row(n):
        time = f"2024-01-{1 + n % 9:02}T00:00:{n:02}"
        numbers = {"i": n, "l": n % 7, "t": n, "f": n / 2, "d": n / 2, "m": f"{n}.25", "w": f"{n}.5000000000"}
        times = {"day": time[:10], "clock": time[11:], "ms": time, "ns": time, "z": time + "Z"}
        return {"s": f"word {n % 5}" if n % 6 else None, "b": n % 2 == 0, "y": "00ff", **numbers, **times}

    return [row(n) for n in range(ROWS)]


def column_pairs():
    """Tables of two columns, since damage to a small file more often lands where it matters."""
    numbers = [None if n % 9 == 4 else n // 3 * (1000 if n % 31 == 0 else 1) for n in range(120)]

    def column(make, kind=None):
        return pa.array([None if n is None else make(n) for n in numbers], kind)

    others = {
        "bool": column(lambda n: n % 2 == 0),
        "short": column(lambda n: n % 100, pa.int16()),
        "double": column(float),
        "decimal": column(lambda n: decimal.Decimal(n) / 4, pa.decimal128(20, 2)),
        "string": column(lambda n: f"wörd {n % 11}"),
        "time": column(lambda n: datetime.datetime(1969, 12, 31) + datetime.timedelta(hours=n, milliseconds=n)),
        "list": column(lambda n: [[n, None], []][: n % 3]),
        "map": column(lambda n: [("k", n)], pa.map_(pa.string(), pa.int32())),
        "struct": column(lambda n: {"a": n, "b": [b"x"]}),
    }
    return {name: pa.table({"n": column(int), "v": values}) for name, values in others.items()}


def written(write, table, **options):
    sink = io.BytesIO()
    write(table, sink, **options)
    return sink.getvalue()


def data_files(command):
    encodings = {"bool": "RLE", "double": "BYTE_STREAM_SPLIT", "string": "DELTA_BYTE_ARRAY"}
    codecs = ("snappy", "zstd", "lz4")
    for number, (name, table) in enumerate(column_pairs().items()):
        common = {"store_schema": False, "compression": "none", "write_batch_size": 40, "data_page_size": 1}
        plain = {"n": "DELTA_BINARY_PACKED", **({"v": encodings[name]} if name in encodings else {})}
        variants = {
            "indexed": {"write_page_index": True, "use_deprecated_int96_timestamps": True},
            "version-2": {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": plain},
            "compressed": {"compression": codecs[number % 3], "row_group_size": 70},
        }
        for variant, options in variants.items():
            yield "parquet", f"{name}-{variant}", written(pyarrow.parquet.write_table, table, **common | options)
        variants = {
            "indexed": {"row_index_stride": 50, "dictionary_key_size_threshold": 1},
            "version-1": {"file_version": "0.11"},
            "compressed": {"compression": codecs[number % 3]},
        }
        for variant, options in variants.items():
            yield "orc", f"{name}-{variant}", written(pyarrow.orc.write_table, table, **options)
        pyarrow.parquet.write_table(table, command.folder / "rows.parquet")
        for kind in ("parquet", "avro"):
            options = [f"--set={key}={value}" for key, value in (PLAIN | {"file.format": kind}).items()]
            command("write", f"{name}_{kind}", "rows.parquet", "--create", *options)
            (path,) = command.table_path(f"{name}_{kind}").rglob(f"*.{kind}")
            yield kind, name, path.read_bytes()
    command.create("scalars", SCALARS)
    command.write("scalars", scalar_rows())
    for kind in ("csv", "jsonl"):
        command("read", "scalars", "--limit", "4", "--output", f"rows.{kind}")
    command("read", "scalars", "--columns", "i,b,t,f,m,w,y,day,clock,ms,z", "--limit", "4", "--output", "rows.avro")
    yield "avro", "scalars", (command.folder / "rows.avro").read_bytes()
    for choice in (b"\x00", b"\x01", b"\x07"):
        yield "csv", choice.hex(), choice + (command.folder / "rows.csv").read_bytes()
        yield "json", choice.hex(), choice + (command.folder / "rows.jsonl").read_bytes()


def file_indexes(command):
    """Java writes the kinds that Cenote only reads."""
    driver = Driver("java")
    try:
        for kind, writer in (("bloom-filter", command), ("bitmap", command), ("bsi", None), ("range-bitmap", None)):
            writer = writer or Peer(driver, command.warehouse)
            for column in ("i", "l") if kind == "bsi" else ("i", "s", "d"):
                table = f"{kind.replace('-', '_')}_{column}"
                options = {f"file-index.{kind}.columns": column, "file-index.in-manifest-threshold": "1b"}
                if kind == "bloom-filter":
                    options[f"file-index.{kind}.{column}.items"] = "40"
                writer.create(table, SCALARS, options=options)
                writer.write(table, scalar_rows())
                (path,) = command.table_path(table).rglob("*.index")
                yield "file-index", table, path.read_bytes()
    finally:
        driver.close()


def tables(command):
    rows = [{"i": n, "s": f"word {n // 39}", "l": n} for n in range(ROWS)]
    (command.folder / "rows.jsonl").write_text(json_lines(rows))
    for name, definition in TABLES.items():
        table = name.replace("-", "_")
        command.create(table, SMALL, **definition | {"options": PLAIN | definition.get("options", {})})
        command.write(table, rows)
        command("delete", table, "--where", "i = 5 OR i > 20 AND i < 36")
        root = command.table_path(table)
        files = {str(path.relative_to(root)): path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}
        archive = b"".join(b"\n==> %s\n%s" % (path.encode(), content) for path, content in files.items())
        for choice in range(8):
            yield "table", f"{name}-{choice}", bytes([choice]) + archive
        yield "schema", name, files["schema/schema-0"]
        yield "snapshot", name, files["snapshot/snapshot-2"]
        for number, (path, content) in enumerate(files.items()):
            if path.startswith("manifest/"):
                kind = 2 if "index-" in path else 1 if "-list-" in path else 0
                yield "manifest", f"{name}-{kind}-{number}", bytes([kind]) + content
            elif path.startswith("index/") and "vectors" in name:
                yield "vector", name, content[5:-4]
        handle = cenote.open(root)
        yield "message", f"{name}-split", handle.scan().splits()[0].data
        with handle.writer() as writer:
            writer.write(rows)
            yield "message", name, writer.prepare()


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        for make in (tables, data_files, file_indexes):
            for target, name, content in make(Cenote(Path(scratch))):
                (folder / target).mkdir(parents=True, exist_ok=True)
                (folder / target / name).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
