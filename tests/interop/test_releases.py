"""Tables that the oldest and the newest release of Java Paimon write, read by that release and by Cenote."""

import pytest

from support.layout import file_names
from support.rows import assert_same_rows, records
from support.samples import EVERY_TYPE, sample_table


@pytest.fixture(params=["java-oldest", "java"])
def release(peers, request):
    return peers[request.param]


def assert_read_alike(cenote, release, table="t", **selectors):
    __tracebackhide__ = True
    rows = cenote.read(table, **selectors)
    assert rows
    assert_same_rows(rows, release.read(table, **selectors))
    assert cenote.count(table, *(f"--{key}={value}" for key, value in selectors.items())) == len(rows)


def writable_samples(release, file_format):
    # Java reads Avro's maps back in the order of their hashes.
    samples = EVERY_TYPE | {kind: list(map(sorted, values)) for kind, values in EVERY_TYPE.items() if "MAP" in kind}
    lacking = ["(9)"] if file_format == "avro" else []
    if release.name == "java-oldest":
        lacking += {"avro": ["(6)", "ZONE", "MAP<INT"], "parquet": ["<"], "orc": []}[file_format]
        # It has its own calendar for ORC timestamps before 1583: see the next test.
        samples["TIMESTAMP(3)"] = [value for value in samples["TIMESTAMP(3)"] if value > "1583"]
    return {kind: values for kind, values in samples.items() if not any(part in kind for part in lacking)}


@pytest.mark.parametrize("file_format", ["orc", "parquet", "avro"])
def test_every_type(cenote, release, file_format):
    schema, rows = sample_table(writable_samples(release, file_format))
    release.create("t", schema, options={"file.format": file_format})
    release.write("t", rows)
    # ORC alters some values. The oldest release cannot read all of its own Parquet.
    assert_same_rows(cenote.read("t"), release.read("t") if file_format == "orc" else rows)


def test_orc_manifests(cenote, peers):
    oldest = peers["java-oldest"]
    oldest.create("t", "p INT, id INT, v STRING", ["p", "id"], ["p"], {"manifest.format": "orc"})
    oldest.write("t", records("p id v", (1, 1, "old"), (2, 2, "kept")))
    oldest.write("t", records("p id v", (1, 1, "new")))
    assert {path.read_bytes()[:3] for path in cenote.folder.glob("**/manifest/manifest-*")} == {b"ORC"}
    assert_same_rows(cenote.read("t"), records("p id v", (1, 1, "new"), (2, 2, "kept")))


def test_julian_timestamps_of_the_oldest_release_read_as_in_the_newest(cenote, peers, java):
    peers["java-oldest"].create("t", "t TIMESTAMP(3)")
    peers["java-oldest"].write("t", records("t", "1000-01-01T00:00:00"))
    assert_read_alike(cenote, java)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"changelog-producer": "input", "sequence.field": "n"},
        {"changelog-producer": "full-compaction"},
        {"merge-engine": "partial-update"},
        {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum", "fields.v.aggregate-function": "max"},
    ],
    ids=lambda options: ",".join(options.values()),
)
def test_a_history_of_upserts(cenote, release, options):
    release.create("t", "p DATE, id INT, n BIGINT, v DOUBLE", ["p", "id"], ["p"], {"bucket": 2, **options})
    for turn in range(7):
        values = [
            (f"2024-01-0{i % 2 + 1}", i, turn * 5 % 7, i / 4 if (i + turn) % 3 else None) for i in range(turn, 12)
        ]
        kinds = ["-D" if (row[1] + turn) % 5 == 0 and "merge-engine" not in options else "+I" for row in values]
        release.write("t", records("p id n v", *values), kinds)
    assert_read_alike(cenote, release)
    assert_read_alike(cenote, release, snapshot=1)


def test_schema_changes(cenote, release):
    release.create("t", "id INT, a INT, b STRING, c FLOAT", ["id"], options={"bucket": 1})
    release.write("t", records("id a b c", (1, 2, "x", 0.1), (2, None, "y", None)))
    release.alter("t", ("set-type", "a", "BIGINT"), ("set-type", "c", "DOUBLE"), ("rename-column", "b", "d"))
    release.alter("t", ("add-column", "b", "TIME(0)"))
    release.write("t", records("id a d c b", (2, 2**40, "z", 0.1, "01:02:03")))
    assert_read_alike(cenote, release)


@pytest.mark.parametrize("key", [[], ["id"]])
@pytest.mark.parametrize("codec", ["lz4", "zlib"])
def test_cenote_adds_parquet_files_to_an_orc_table(cenote, java, release, key, codec):
    options = {"file.format": "orc", "file.compression": codec} | ({"bucket": 1} if key else {})
    release.create("t", "id INT, v STRING", key, options=options)
    release.write("t", records("id v", (1, "a"), (2, "b")))
    cenote.write("t", records("id v", (2, "c"), (3, "d")))
    extensions = {name.rpartition(".")[2] for name in file_names(cenote.table_path("t")) if "/data-" in name}
    assert extensions == {"orc", "parquet"}
    expected = records("id v", (1, "a"), (2, "c"), (3, "d"), *([] if key else [(2, "b")]))
    assert_same_rows(cenote.read("t"), expected)
    assert_same_rows(java.read("t"), expected)
    cenote("compact", "t", "--full")
    assert cenote.read("t$files", ["file_format"]) == [{"file_format": "parquet"}]
    assert_same_rows(java.read("t"), expected)


def test_tags_external_paths_thin_files_and_mixed_formats(cenote, java, tmp_path):
    outside = tmp_path / "outside"
    options = {
        "bucket": 1,
        "data-file.thin-mode": True,
        "data-file.external-paths": outside.as_uri(),
        "data-file.external-paths.strategy": "round-robin",
        "file-index.bloom-filter.columns": "v",
    }
    java.create("t", "id INT, v STRING", ["id"], options=options)
    for number, file_format in enumerate(["orc", "avro", "parquet"]):
        java.write("t", records("id v", (0, file_format), (number + 1, "x")), options={"file.format": file_format})
        java.tag("t", file_format)
    assert {path.suffix for path in outside.rglob("data-*")} == {".orc", ".avro", ".parquet", ".index"}
    assert_read_alike(cenote, java)
    assert_read_alike(cenote, java, tag="avro")
    done = cenote("read", "t", "--tag", "orc", "--where", "v = 'orc'", "--format", "jsonl")
    assert (done.rows, done.stderr) == (records("id v", (0, "orc")), "")


SYSTEM_TABLES = "snapshots schemas options files manifests partitions buckets tags branches consumers audit_log ro"
# JSON text differs in layout, and a path in its scheme.
UNLIKE = {"fields", "options", "file_path"}


def test_system_tables_have_javas_columns_and_rows(cenote, java):
    java.create(
        "t", "p DATE, id INT, v DECIMAL(5, 2), d DATE, t TIMESTAMP(3), f DOUBLE", ["p", "id"], ["p"], {"bucket": 1}
    )
    java.write("t", records("p id v", ("2024-05-01", 1, "1.50"), ("2024-05-02", 2, None)))
    java.write("t", records("p id d t f", ("2024-05-02", 4, "2024-01-02", "2024-01-02T03:04:00", 1e7)))
    java.compact("t")
    java.tag("t", "first")
    java.branch("t", "fork", "first")
    java.write("t", records("p id v", ("2024-05-01", 1, "2.50"), ("2024-05-01", 3, "0.00")))
    for name in SYSTEM_TABLES.split():
        columns = [column.split("`")[1] for column in java.schema(f"t${name}")["columns"]]
        assert cenote("read", f"t${name}").stdout.partition("\n")[0] == ",".join(columns), name
        alike = [column for column in columns if column not in UNLIKE]
        assert_same_rows(cenote.read(f"t${name}", alike), java.read(f"t${name}", alike))
