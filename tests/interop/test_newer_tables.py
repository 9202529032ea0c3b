"""What recent releases of Java Paimon write and Cenote only reads."""

import random
import shutil

import pyarrow.parquet
import pytest

from support.rows import assert_same_rows, records

EVOLVING = {"row-tracking.enabled": True, "data-evolution.enabled": True}
DOCUMENTS = [
    {"a": 1, "b": "x", "c": {"d": [1, 2.5, None, {"e": True}]}, "é": -(2**40)},
    {"a": "not a number", "l": [1, "two", None, [3]], "b": "long " * 40, "n": 12.25},
    {"l": list(range(300)), "c": {}, "a": None},
    {f"key{i}": i * 1000 for i in range(300)},
    [1, 1e300, '"\n'],
    "text",
    False,
    None,
]
SHREDDING = """{"type": "ROW", "fields": [{"name": "v", "type": {"type": "ROW", "fields": [
    {"name": "a", "type": "INT"}, {"name": "b", "type": "STRING"}, {"name": "n", "type": "DECIMAL(6, 2)"},
    {"name": "l", "type": {"type": "ARRAY", "element": "BIGINT"}},
    {"name": "c", "type": {"type": "ROW", "fields": [{"name": "d", "type": "VARIANT"}]}}]}}]}"""


def assert_read_alike(cenote, java, expected=None):
    __tracebackhide__ = True
    rows = cenote.read("t")
    assert_same_rows(rows, java.read("t"))
    assert cenote.count("t") == len(rows) > 0
    assert expected is None or sorted(rows, key=lambda row: row["id"]) == expected


@pytest.mark.parametrize(
    "options",
    [{}, {"variant.shreddingSchema": SHREDDING}, {"variant.inferShreddingSchema": True}],
    ids=["plain", "shredded", "inferred"],
)
@pytest.mark.parametrize("key", [[], ["id"]])
def test_variants(cenote, java, options, key):
    java.create("t", "id INT, v VARIANT, r ROW<w VARIANT>", key, options=options | ({"bucket": 1} if key else {}))
    rows = [{"id": i, "v": value, "r": {"w": value} if i % 2 else None} for i, value in enumerate(DOCUMENTS)]
    java.write("t", rows[:3])
    java.write("t", rows if key else rows[3:])
    schemas = [str(pyarrow.parquet.ParquetFile(path).schema) for path in cenote.table_path("t").rglob("*.parquet")]
    assert any("typed_value" in schema for schema in schemas) == bool(options)
    assert_read_alike(cenote, java, rows)
    assert cenote("read", "t", "--columns", "v", "--where", "id = 5").stdout == 'v\n"""text"""\n'
    assert "VARIANT in column v" in cenote.write("t", [{"id": 1}], "--fill-missing", status=1).stderr


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_columns_of_a_row_come_from_the_newest_files(cenote, java, file_format):
    options = EVOLVING | {"file.format": file_format, "file-index.bitmap.columns": "a"}
    java.create("t", "id INT, a INT, b STRING", options=options)
    rows = [{"id": i, "a": i % 7, "b": f"b{i}"} for i in range(3000)]
    java.write("t", rows[:2500])
    java.write("t", rows[2500:])
    java.update_columns("t", 0, [{"a": 100 + i % 3} for i in range(2500)])
    java.alter("t", ("add-column", "c", "DOUBLE"), ("set-type", "a", "BIGINT"), ("rename-column", "b", "d"))
    java.alter("t", ("unset", "file-index.bitmap.columns"))
    java.update_columns("t", 0, [{"c": i / 2, "d": None if i % 2 else "new"} for i in range(2500)])
    rows = [
        {"id": i, "a": 100 + i % 3, "d": None if i % 2 else "new", "c": i / 2}
        if i < 2500
        else {"id": i, "a": i % 7, "d": f"b{i}", "c": None}
        for i in range(3000)
    ]
    assert_read_alike(cenote, java, rows)
    filters = {
        "a = 101": lambda row: row["a"] == 101,
        "a = 3": lambda row: row["a"] == 3,
        "a = 100 AND d = 'new' AND id > 2000": lambda row: row["a"] == 100 and row["d"] == "new" and row["id"] > 2000,
        "a = 102 OR d IS NULL": lambda row: row["a"] == 102 or row["d"] is None,
        "c IS NULL": lambda row: row["c"] is None,
    }
    for where, test in filters.items():
        assert cenote.read("t", ["c", "id"], where=where) == [{"c": r["c"], "id": r["id"]} for r in rows if test(r)]
    plan = {row["item"]: row["read"] for row in cenote.rows("explain", "t", "--where", "a = 3")}
    assert plan["files"] == 1
    assert "enabled=true" in cenote.write("t", rows[:1], status=1).stderr


def blob_rows(count):
    generator = random.Random(count)
    return [{"id": i, "b": generator.randbytes(i * 37 % 500).hex() if i % 5 else None} for i in range(count)]


@pytest.mark.parametrize("short_lists", [False, True])
def test_blobs_in_many_files_with_updates(cenote, java, short_lists):
    options = {"blob.target-file-size": "2kb", "data-evolution.write-cols-optimization.enabled": short_lists}
    java.create("t", "id INT, b BLOB", options=EVOLVING | options)
    rows = blob_rows(60)
    java.write("t", rows)
    assert len(list(cenote.table_path("t").rglob("*.blob"))) > 3
    assert_read_alike(cenote, java, rows)
    changed = {i: None if i == 7 else f"{i:04x}" for i in range(0, 60, 7)}
    java.update_columns("t", 0, [{"b": changed.get(i, "unchanged")} for i in range(60)])
    rows = [{"id": i, "b": changed.get(i, row["b"])} for i, row in enumerate(rows)]
    assert_read_alike(cenote, java, rows)
    assert cenote.read("t", where="b = X'000e' OR id = 59") == [rows[14], rows[59]]
    assert cenote.read("t", ["id"], where="b IS NULL") == [{"id": row["id"]} for row in rows if row["b"] is None]


def test_one_deletion_vector_covers_all_files_of_its_rows(cenote, java):
    options = {"blob.target-file-size": "1kb", "deletion-vectors.enabled": True}
    java.create("t", "id INT, b BLOB, v INT", options=EVOLVING | options)
    java.write("t", blob_rows(30))
    java.update_columns("t", 0, [{"v": -i} for i in range(30)])
    java.call("delete-positions", "t", positions=[0, 9, 10, 29])
    rows = [row | {"v": -row["id"]} for row in blob_rows(30) if row["id"] not in (0, 9, 10, 29)]
    assert_read_alike(cenote, java, rows)
    assert cenote.read("t", ["v"], where="v < -27") == [{"v": -28}]
    assert cenote.read("t$audit_log") == [{"rowkind": "+I"} | row for row in rows]


def test_a_damaged_blob_is_named_and_spares_other_rows(cenote, java):
    java.create("t", "id INT, b BLOB", options=EVOLVING)
    java.write("t", records("id b", (1, "aa" * 9), (2, "bb")))
    (path,) = cenote.table_path("t").rglob("*.blob")
    content = path.read_bytes()
    for at in range(len(content)):
        path.write_bytes(content[:at] + bytes([content[at] ^ 0x41]) + content[at + 1 :])
        assert path.name in cenote("read", "t", status=1).stderr
    path.write_bytes(content.replace(b"\xaa\xaa", b"\xaa\xab"))
    assert cenote.read("t", where="id = 2") == records("id b", (2, "bb"))


@pytest.mark.parametrize("key", [[], ["id"]])
def test_collections_of_blobs(cenote, java, key):
    options = {"bucket": 1} if key else EVOLVING
    java.create("t", "id INT, b BLOB, l ARRAY<BLOB>, m MAP<INT, BLOB>, s MAP<STRING, BLOB>", key, options=options)
    rows = records(
        "id b l m s",
        (1, "00ff", ["01", None, "", "0203"], [[-7, "aa"], [300, None]], {"é": "bb"}),
        (2, None, None, None, None),
        (3, "", [], [], {}),
    )
    java.write("t", rows)
    assert_read_alike(cenote, java, rows)


@pytest.mark.parametrize(
    "options", [{}, EVOLVING | {"vector.file.format": "parquet", "vector.target-file-size": "1kb"}]
)
def test_vectors(cenote, java, options):
    java.create("t", "id INT, e VECTOR<FLOAT, 3>", options=options)
    rows = [{"id": i, "e": [i, -0.5, i / 4] if i % 9 else None} for i in range(2500)]
    java.write("t", rows)
    assert bool(list(cenote.table_path("t").rglob("*.vector.*"))) == bool(options)
    assert_read_alike(cenote, java, rows)
    assert cenote.read("t", where="id IN (1, 2400)") == [rows[1], rows[2400]]


def test_an_update_of_part_of_a_column_is_refused(cenote, java):
    java.create("t", "id INT, r ROW<a INT, b INT>", options=EVOLVING | {"data-evolution.nested-field.enabled": True})
    java.write("t", records("id r", (1, {"a": 1, "b": 2})))
    assert_read_alike(cenote, java)
    java.call("update-columns", "t", columns=["r.a"], first_row_id=0, rows=[{"r": {"a": 5}}])
    assert "data-evolution.nested-field.enabled" in cenote("read", "t", status=1).stderr


@pytest.mark.parametrize(
    "options",
    [
        {"primary-key.nullable": True},
        {"sequence.snapshot-ordering": True, "write-only": True},
        {"pk-clustering-override": True, "clustering.columns": "v", "deletion-vectors.enabled": True},
    ],
    ids=lambda options: next(iter(options)),
)
def test_other_orders_of_keys(cenote, java, options):
    java.create("t", "a INT, b STRING, v INT", ["a", "b"], options={"bucket": 1, **options})
    blank = "primary-key.nullable" in options
    keys = [(a, b) for a in (None if blank else 5, -1, 0) for b in (None if blank else "z", "", "x")]
    for turn, chosen in enumerate([keys, keys[::2], keys[:2], keys[1::3]]):
        rows = records("a b v", *((*key, 100 * turn - i) for i, key in enumerate(chosen)))
        java.write(
            "t",
            rows,
            ["-D" if turn == 2 and i and "clustering.columns" not in options else "+I" for i in range(len(rows))],
        )
        assert_read_alike(cenote, java)
    everything = cenote.read("t")
    assert_same_rows(cenote.read("t", where="a = 0"), [row for row in everything if row["a"] == 0])
    assert_same_rows(cenote.read("t", where="a IS NULL"), [row for row in everything if row["a"] is None])
    assert next(iter(options)) in cenote.write("t", everything, status=1).stderr
    if "clustering.columns" in options:
        java.write("t", everything[:1], ["-D"])
        assert "pk-clustering-override" in cenote("read", "t", status=1).stderr


@pytest.mark.parametrize("option", ["scan.fallback-branch", "scan.primary-branch"])
def test_partitions_from_another_branch(cenote, java, option):
    java.create("t", "p INT, v STRING", partition_by=["p"])
    java.branch("t", "other")
    java.write("t$branch_other", records("p v", (2, "other"), (3, "other")))
    java.write("t", records("p v", (1, "main"), (2, "main")))
    java.write("t$branch_other", records("p v", (4, "other")))
    java.alter("t", ("set", option, "other"))
    second = "main" if option == "scan.fallback-branch" else "other"
    expected = records("p v", (1, "main"), (2, second), (3, "other"), (4, "other"))
    assert_same_rows(cenote.read("t"), expected)
    assert_same_rows(java.read("t"), expected)
    assert_same_rows(cenote.read("t", snapshot=1), java.read("t", snapshot=1))
    for value in ("main", "other"):
        assert_same_rows(cenote.read("t", where=f"v = '{value}'"), [row for row in expected if row["v"] == value])
    assert (cenote.count("t"), cenote.count("t", "--limit", 3), len(cenote.read("t", limit=3))) == (4, 3, 3)
    assert all(row["skipped"] >= 0 for row in cenote.rows("explain", "t"))
    shutil.rmtree(cenote.table_path("t") / "branch")
    assert_same_rows(cenote.read("t"), records("p v", (1, "main"), (2, "main")))
