"""Every type, as a value and as a key, written by one implementation and read by another."""

import pytest

from support.layout import buckets_by_key
from support.rows import assert_same_rows, records
from support.samples import EVERY_TYPE, SCALARS, sample_table

TABLE_KINDS = {
    "append": {},
    "append in fixed buckets": {"options": {"bucket": 3, "bucket-key": "id"}},
    "keys in fixed buckets": {"primary_key": ["id"], "options": {"bucket": 3}},
    "keys in dynamic buckets": {"primary_key": ["id"], "options": {"dynamic-bucket.target-row-num": 4}},
}


def shared_types(writer, reader, table_kind):
    """Leaves out what a peer cannot exchange with Java either."""
    lacking = ()
    if {writer.name, reader.name} & {"pypaimon", "rust"}:
        lacking += ("MULTISET",)
    if reader.name == "pypaimon" and table_kind.startswith("keys"):
        lacking += ("TIMESTAMP(9)",)  # its merge drops nanoseconds
    return {kind: values for kind, values in EVERY_TYPE.items() if not kind.startswith(lacking)}


@pytest.mark.parametrize("table_kind", TABLE_KINDS)
def test_every_type_as_a_value(writer_and_reader, table_kind):
    writer, reader = writer_and_reader
    schema, rows = sample_table(shared_types(writer, reader, table_kind))
    writer.create("t", schema, **TABLE_KINDS[table_kind])
    writer.write("t", rows)
    assert_same_rows(reader.read("t"), rows)

    # A second commit gives each id the next row's values, so that every type also passes through a merge.
    moved = [row | {"id": row["id"] - 1} for row in rows[1:]]
    writer.write("t", moved)
    assert_same_rows(reader.read("t"), moved + (rows[-1:] if "primary_key" in TABLE_KINDS[table_kind] else rows))
    assert_same_rows(reader.read("t", snapshot=1), rows)
    columns = list(rows[0])[::-5]
    assert_same_rows(reader.read("t", columns, snapshot=1), [{name: row[name] for name in columns} for row in rows])


@pytest.mark.parametrize("compression", ["zstd", "snappy", "gzip", "lz4", "none"])
def test_every_compression(cenote, java, compression):
    schema, rows = sample_table(EVERY_TYPE)
    cenote.create("t", schema, options={"file.compression": compression})
    cenote.write("t", rows)
    java.write("t", rows)
    for reader in (cenote, java):
        assert_same_rows(reader.read("t"), rows * 2)


def test_java_sees_the_schema_that_it_would_have_made(cenote, java):
    schema, _ = sample_table(EVERY_TYPE)
    for writer in (cenote, java):
        writer.create(writer.name, f"{schema}, `a b` ARRAY<INT NOT NULL> NOT NULL, p STRING", ["id", "p"], ["p"])
    assert java.schema("cenote") == java.schema("java")


def test_java_finds_each_value_through_our_statistics(cenote, java):
    schema, rows = sample_table(SCALARS)
    cenote.create("t", schema)
    for start in range(0, len(rows), 3):
        cenote.write("t", rows[start : start + 3])
    cells = [(name, value) for row in rows[:-1] for name, value in row.items() if value is not None]
    cells += rows[-1].items()
    for (name, value), found in zip(cells, java.lookup("t", [dict([cell]) for cell in cells]), strict=True):
        assert_same_rows(found, [row for row in rows if row[name] == value])


def literal(kind, value):
    if "BINARY" in kind or kind == "BYTES":
        return f"X'{value}'"
    return f"'{value}'" if isinstance(value, str) and not kind.startswith("DECIMAL") else str(value)


@pytest.mark.parametrize("kind", SCALARS)
def test_every_type_as_a_key(cenote, java, kind):
    """A look-up reads only the bucket that the reader's own hash names, and prunes by the writer's key bounds."""
    rows = records("n k", *enumerate(SCALARS[kind]))
    for writer in (cenote, java):
        writer.create(writer.name, f"n INT, k {kind}", ["k"], options={"bucket": 7})
        writer.write(writer.name, rows)
    assert buckets_by_key(cenote.table_path("cenote"), ["n"]) == buckets_by_key(cenote.table_path("java"), ["n"])
    assert java.lookup("cenote", [{"k": row["k"]} for row in rows]) == [[row] for row in rows]
    for row in rows:
        assert cenote.read("java", where=f"k = {literal(kind, row['k'])}") == [row]


@pytest.mark.parametrize("kind", [kind for kind in EVERY_TYPE if kind in SCALARS])
def test_keys_of_every_type_sort_as_in_java(cenote, java, kind):
    """A merge of both writers' files gives one row a key only if both sorted them alike."""
    keys = EVERY_TYPE[kind]
    cenote.create("t", f"k {kind}, v STRING", ["k"], options={"bucket": 1, "write-only": "true"})
    java.write("t", [{"k": key, "v": "java"} for key in keys])
    cenote.write("t", [{"k": key, "v": "cenote"} for key in keys[:0:-1]])
    expected = [{"k": key, "v": "cenote" if position else "java"} for position, key in enumerate(keys)]
    for reader in (cenote, java):
        assert_same_rows(reader.read("t"), expected)


@pytest.mark.parametrize("buckets", [5, -1], ids=["fixed", "dynamic"])
def test_a_key_of_many_types_is_updated_in_place_by_either_side(writer_and_reader, buckets):
    first, second = writer_and_reader
    # PyPaimon hashes timestamps at microseconds, so nanosecond keys are left to the tests against Java.
    kinds = {kind: values for kind, values in SCALARS.items() if not kind.startswith("TIMESTAMP(9)")}
    schema, rows = sample_table({kind: (values * 4)[:8] for kind, values in kinds.items()})
    rows.pop()
    options = {"bucket": buckets, "dynamic-bucket.target-row-num": 2}
    first.create("t", schema, [name for name in rows[0] if name != "id"], options=options)
    first.write("t", rows)
    updated = [row | {"id": -row["id"]} for row in rows]
    second.write("t", updated[::-1])
    for reader in (first, second):
        assert_same_rows(reader.read("t"), updated)
