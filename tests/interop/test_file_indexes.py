"""File indexes of every kind and type: Java's skip files and rows for Cenote, and Cenote's are the ones Java makes."""

import pytest

from support.filters import literal
from support.layout import file_names
from support.rows import assert_same_rows, records
from support.samples import EVERY_TYPE, SCALARS, column_name, sample_table

EXCEPTIONS = {
    "bloom-filter": ("BOOLEAN", "DECIMAL"),
    "bitmap": ("DECIMAL", "BINARY", "BYTES"),
    "bsi": ("BOOLEAN", "BIGINT", "FLOAT", "DOUBLE", "(19", "(38", "CHAR", "STRING", "BINARY", "BYTES"),
    "range-bitmap": ("(19", "(38", "(9)", "BINARY", "BYTES"),
}
# Without statistics only an index can skip a file. Tiny blocks and chunks make many of them.
VARIANTS = {
    "bloom-filter": {"items": 50, "fpp": 0.0001},
    "bitmap:1": {"version": 1},
    "bitmap:2": {"index-block-size": "80b"},
    "bsi": {},
    "range-bitmap": {"chunk-size": "8b"},
}


def indexed_table(variant):
    kind = variant.partition(":")[0]
    values = {name: EVERY_TYPE[name] for name in SCALARS if not any(part in name for part in EXCEPTIONS[kind])}
    names = list(map(column_name, values))
    options = {f"file-index.{kind}.{name}.{key}": value for name in names for key, value in VARIANTS[variant].items()}
    options |= {f"file-index.{kind}.columns": ",".join(names), "metadata.stats-mode": "none", "file.format": "parquet"}
    return values, options, *sample_table(values)


@pytest.mark.parametrize("variant", VARIANTS)
def test_javas_indexes_keep_the_matching_rows_and_skip_files(cenote, java, variant):
    values, options, schema, rows = indexed_table(variant)
    java.create("t", schema, options=options)
    java.write("t", [row for row in rows if row["id"] != 1] + rows[2:4])
    for kind, samples in values.items():
        name = column_name(kind)
        tests = [f"= {literal(kind, value)}" for value in samples]
        if variant != "bloom-filter":
            tests = [f"IN ({', '.join(literal(kind, value) for value in samples[start::2])})" for start in (0, 1)]
            tests += ["IS NULL", *(f"{operator} {literal(kind, samples[1])}" for operator in ("<", ">=", "<>"))]
        for test in tests:
            arguments = ("read", "t", "--columns", "id", "--where", f"{name} {test}")
            done = cenote(*arguments)
            assert (done.stdout, done.stderr) == (cenote(*arguments, "--no-pruning").stdout, ""), (name, test)
    (path,) = cenote.table_path("t").rglob("*.parquet")
    path.unlink()
    for kind, samples in values.items():
        assert cenote.read("t", where=f"{column_name(kind)} = {literal(kind, samples[1])}") == [], kind


@pytest.mark.parametrize("variant", ["bloom-filter", "bitmap:1", "bitmap:2"])
def test_java_finds_every_value_through_our_indexes_and_skips_by_them(cenote, java, variant):
    values, options, schema, rows = indexed_table(variant)
    cenote.create("t", schema, options=options)
    written = [row for row in rows if row["id"] != 1] + rows[2:4]
    cenote.write("t", written)
    names = list(map(column_name, values))
    # Java's Parquet filters lose NaN and the sign of zero.
    keys = [{name: row[name]} for name in names for row in written if str(row[name]) not in ("NaN", "0.0", "-0.0")]
    for key, found in zip(keys, java.lookup("t", keys), strict=True):
        assert_same_rows(found, [row for row in written if key.items() <= row.items()])
    (path,) = cenote.table_path("t").rglob("*.parquet")
    path.unlink()
    absent = [{name: rows[1][name]} for name in names if "timestamp_9" not in name]  # Java has no faith in those
    assert java.lookup("t", absent) == [[]] * len(absent)


def test_our_bloom_filter_has_javas_bytes(cenote, java):
    for writer in (cenote, java):
        writer.create(writer.name, "v STRING", options={"file-index.bloom-filter.columns": "v"})
        writer.write(writer.name, records("v", None, *map(str, range(500))))
    ours, theirs = (next(cenote.table_path(name).rglob("*.index")).read_bytes() for name in ("cenote", "java"))
    assert ours == theirs


def test_a_small_index_is_in_the_manifest_and_prunes_the_plan(cenote, java):
    cenote.create("t", "v INT", options={"file-index.bitmap.columns": "v"})
    for values in ([1, 9], [2, 8]):
        cenote.write("t", records("v", *values))
    assert not any(name.endswith(".index") for name in file_names(cenote.table_path("t")))
    plan = {row["item"]: row["read"] for row in cenote.rows("explain", "t", "--where", "v = 8")}
    assert plan["files"] == 1
    assert cenote.read("t", where="v = 8") == java.read("t", equals={"v": 8}) == [{"v": 8}]


def test_index_files_come_and_go_with_their_data_files(cenote):
    def assert_paired(count):
        names = [name for name in file_names(cenote.table_path("t")) if name.startswith("bucket-0/")]
        assert (len(names), [f"{name}.index" for name in names[::2]]) == (2 * count, names[1::2])

    cenote.create("t", "id INT, v INT", ["id"], options={"bucket": 1, "file-index.bloom-filter.columns": "v"})
    cenote.write("t", records("id v", (1, 5)))
    cenote.write("t", records("id v", (1, 6)))
    cenote.write("t", records("id v", (1, 7)), "--if-snapshot", 1, status=3)
    assert_paired(2)
    cenote("compact", "t", "--full")
    cenote("expire", "t", "--keep", 1)
    assert_paired(1)
    assert cenote.read("t", where="v = 6") == records("id v", (1, 6))


def test_an_index_of_values_does_not_bring_back_an_old_version(cenote):
    cenote.create("t", "id INT, v INT", ["id"], options={"bucket": 1, "file-index.bitmap.columns": "v"})
    cenote.write("t", records("id v", (1, 5), (2, 5)))
    cenote.write("t", records("id v", (1, 6)))
    assert cenote.read("t", where="v = 5") == records("id v", (2, 5))


@pytest.mark.parametrize("kind", EXCEPTIONS)
def test_a_damaged_index_never_crashes_and_a_missing_one_is_not_needed(cenote, java, kind):
    options = {f"{kind}.columns": "v", f"{kind}.v.items": 9, "in-manifest-threshold": 1}
    options = {f"file-index.{key}": value for key, value in options.items()}
    java.create("t", "v INT", options=options)
    java.write("t", records("v", -3, None, 5, 5, 9))
    (path,) = cenote.table_path("t").rglob("*.index")
    content = path.read_bytes()
    for at in range(len(content)):
        path.write_bytes(content[:at] + bytes([content[at] ^ (0x80, 0x01, 0x7F)[at % 3]]) + content[at + 1 :])
        assert cenote.count("t", "--where", "v = 5") <= 2
    path.unlink()
    done = cenote("read", "t", "--count", "--where", "v = 5")
    assert (done.stdout, path.stem in done.stderr) == ("2\n", True)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("file-index.bitmap.columns=w", "'w', which is not a column"),
        ("file-index.bitmap.columns=d", "DECIMAL(5, 2) cannot have that index"),
        ("file-index.bloom-filter.v.fpp=1", "between 0 and 1"),
    ],
)
def test_bad_index_options_are_refused(cenote, option, message):
    arguments = ("--schema", "v INT, d DECIMAL(5, 2)", "--set", "file-index.bloom-filter.columns=v", "--set", option)
    assert message in cenote("create", "t", *arguments, status=1).stderr
