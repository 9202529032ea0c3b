"""Partitions of every type and with odd values. A reader rebuilds a directory's name, so each must match Java's."""

import pytest

from support.layout import file_names, partition_folders
from support.rows import assert_same_rows, records
from support.samples import EVERY_TYPE, SCALARS

BINARY = [kind for kind in SCALARS if "BINARY" in kind or kind == "BYTES"]
PARTITION_VALUES = {kind: EVERY_TYPE[kind] for kind in SCALARS if kind not in BINARY}
# Java's spelling of a float changes form at 1e-3 and at 1e7.
PARTITION_VALUES |= {kind: [*EVERY_TYPE[kind], 0.001, 0.0001, 9999999.0, 1e7] for kind in ("FLOAT", "DOUBLE")}
ODD_STRINGS = [
    *("a/b", "x=y", "50%", "%2F", "09:30", "a b", " a ", "a+b", "é", "字", "😀", ".", "..", "null", "None"),
    *("\"#'*?\\{}[]^", "a\tb\nc\x7f", "<>|&;~`!$(),@", "", " ", None, "__DEFAULT_PARTITION__"),
]


def write_partitions(writer, table, kind, values, options=None):
    rows = records("id p", *enumerate(values))
    writer.create(table, f"id INT, p {kind}", partition_by=["p"], options=options)
    writer.write(table, rows)
    return rows


def folders(cenote, table):
    return partition_folders(file_names(cenote.table_path(table)))


@pytest.mark.parametrize("legacy", ["true", "false"])
@pytest.mark.parametrize("kind", PARTITION_VALUES)
def test_every_type_has_javas_directory_name(cenote, java, kind, legacy):
    for writer in (cenote, java):
        values = [*PARTITION_VALUES[kind], None]
        rows = write_partitions(writer, writer.name, kind, values, {"partition.legacy-name": legacy})
    assert folders(cenote, "cenote") == folders(cenote, "java")
    assert_same_rows(cenote.read("java"), rows)
    assert_same_rows(java.read("cenote"), rows)


def test_odd_strings_have_javas_directory_name(cenote, java):
    for writer in (cenote, java):
        # Of these blanks, Java counts only the first as whitespace.
        rows = write_partitions(writer, writer.name, "STRING", [*ODD_STRINGS, "\u3000", "\u00a0", "\u2007"])
    assert folders(cenote, "cenote") == folders(cenote, "java")
    assert java.lookup("cenote", [{"p": row["p"]} for row in rows]) == [[row] for row in rows]


def test_odd_strings(writer_and_reader):
    writer, reader = writer_and_reader
    rows = write_partitions(writer, "t", "STRING", ODD_STRINGS)
    assert_same_rows(reader.read("t"), rows)


@pytest.mark.parametrize("name", ["pypaimon", "rust"])
def test_every_type_with_the_python_peers(cenote, peers, name):
    # Against Java too, PyPaimon drops a partition's nanoseconds and pypaimon-rust refuses floats.
    unsupported = {"pypaimon": ("TIMESTAMP(9)",), "rust": ("FLOAT", "DOUBLE")}[name]
    for number, kind in enumerate(kind for kind in PARTITION_VALUES if not kind.startswith(unsupported)):
        for writer, reader in ((cenote, peers[name]), (peers[name], cenote)):
            rows = write_partitions(writer, f"{writer.name}{number}", kind, [*SCALARS[kind], None])
            assert_same_rows(reader.read(f"{writer.name}{number}"), rows)


@pytest.mark.parametrize("kind", BINARY)
def test_binary_partitions_are_refused_where_java_could_not_read_them(cenote, kind):
    """With legacy names Java puts an object's address in the directory's name, and never finds it again."""
    result = cenote("create", "t", "--schema", f"id INT, p {kind}", "--partition-by", "p", status=None)
    if result.status == 0:
        result = cenote.write("t", records("id p", (1, "616263")), status=1)
    assert "partition.legacy-name" in result.stderr
    assert folders(cenote, "t") == set()


def test_binary_partitions_without_legacy_names(cenote, java):
    for writer in (cenote, java):
        values = [b"a/b".hex(), "é".encode().hex(), "", None]
        rows = write_partitions(writer, writer.name, "BYTES", values, {"partition.legacy-name": "false"})
    assert_same_rows(cenote.read("java"), rows)
    assert_same_rows(java.read("cenote"), rows)


@pytest.mark.parametrize(
    ("kind", "value", "java_name", "python_name"),
    [
        ("STRING", "a/b", "p=a%2Fb", "p=a/b"),
        ("STRING", "09:30", "p=09%3A30", "p=09:30"),
        ("DATE", "1970-01-11", "p=10", "p=1970-01-11"),
        ("BOOLEAN", True, "p=true", "p=True"),
        ("TIMESTAMP(3)", "2026-03-04T05:06:07.089", "p=2026-03-04T05%3A06%3A07.089", "p=2026-03-04 05:06:07.089000"),
    ],
)
def test_directories_as_pypaimon_2_0_spelled_them_are_read(cenote, pypaimon, kind, value, java_name, python_name):
    """Until 2.1, PyPaimon named a directory by Python's str() of the value, without escapes."""
    rows = write_partitions(pypaimon, "t", kind, [value])
    table = cenote.table_path("t")
    (table / python_name).parent.mkdir(exist_ok=True)
    (table / java_name).rename(table / python_name)
    assert cenote.read("t") == rows

    cenote.write("t", rows)
    assert folders(cenote, "t") == {java_name, python_name}
    assert cenote.read("t") == rows * 2
