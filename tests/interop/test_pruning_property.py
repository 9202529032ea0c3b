"""Any filter, projection and limit gives the same rows with pruning as without, whatever wrote the table.

CENOTE_SEEDS=N tries N tables.
"""

import os
import random

import pytest

from support.filters import random_filter
from support.rows import assert_same_rows, records

POOLS = {
    "INT": [*range(-20, 300, 7), 2**31 - 1],
    "SMALLINT": list(range(-300, 300, 11)),
    "DOUBLE": ["-Infinity", -2.5, -0.0, 0.0, 0.1, 7.0, 300.5, "Infinity", "NaN"],
    "DECIMAL(6, 2)": [f"{n / 100:.2f}" for n in range(-999, 3000, 123)],
    "STRING": ["", *(f"{a}{b}" for a in ("a", "sixteen.........", "é", "😀") for b in ("", " ", "b", "\uffff"))],
    "CHAR(3)": ["", "a", "a ", "a b", "abc", "b", "é"],
    "DATE": [f"{year}-10-10" for year in (1500, 1582, 1969, 1970, 2024)],
    "TIMESTAMP(6)": [f"{day}T23:59:59.{n:06}" for day in ("1969-12-31", "2024-01-01") for n in (1, 999, 1001, 999999)],
}
CHANGES = {
    "INT": ["BIGINT", "TINYINT", "STRING", "DOUBLE"],
    "SMALLINT": ["INT", "BOOLEAN", "DECIMAL(2, 0)"],
    "DOUBLE": ["INT", "STRING"],
    "DECIMAL(6, 2)": ["DECIMAL(7, 3)", "DECIMAL(2, 1)", "INT"],
    "STRING": ["VARCHAR(1)", "CHAR(3)"],
    "TIMESTAMP(6)": ["TIMESTAMP(3)", "DATE"],
}
INDEXES = {
    "bloom-filter": ("INT", "SMALLINT", "DOUBLE", "STRING", "CHAR(3)", "DATE", "TIMESTAMP(6)"),
    "bitmap": ("INT", "SMALLINT", "DOUBLE", "STRING", "CHAR(3)", "DATE", "TIMESTAMP(6)"),
    "bsi": ("INT", "SMALLINT", "DECIMAL(6, 2)", "DATE", "TIMESTAMP(6)"),
    "range-bitmap": tuple(POOLS),
}
NARROWING_FILTERS = 35  # for each table, that keep some rows but not all
LAYOUTS = [{}, {"bucket": 2}, {"bucket": 1, "deletion-vectors.enabled": True}]


def index_options(generator, kinds):
    options = {}
    for index, allowed in INDEXES.items():
        chosen = [name for name, kind in kinds.items() if kind in allowed and generator.random() < 0.3]
        if chosen:
            options[f"file-index.{index}.columns"] = ",".join(chosen)
        options |= {f"file-index.{index}.{name}.items": 20 for name in chosen}
    return options


def random_rows(generator, kinds, count):
    """Each column climbs through a part of its pool, so that files, groups and pages have bounds of their own."""
    start = generator.randrange(2000)
    rows = [{"id": start + i, "p": (start + i) // 1500} for i in range(count)]
    for name, kind in kinds.items():
        pool = POOLS.get(kind, [None])
        part = sorted(generator.sample(range(len(pool)), generator.randint(1, min(5, len(pool)))))
        null_share = generator.choice([0, 0, 0.1, 1])
        for i, row in enumerate(rows):
            row[name] = None if generator.random() < null_share else pool[part[i * len(part) // count]]
    return rows


def build_table(generator, cenote, java, layout):
    kinds = {f"c{i}": kind for i, kind in enumerate(POOLS)}
    schema = ", ".join(f"{name} {kind}" for name, kind in {"id": "INT", "p": "INT", **kinds}.items())
    options = {"orc.row.index.stride": 1000, "parquet.page.row.count.limit": 100, **layout}
    java.create("t", schema, ["p", "id"] if layout else [], ["p"], options)
    for turn, file_format in enumerate(generator.sample(["orc", "parquet", "avro", "orc", "parquet"], 5)):
        options = index_options(generator, kinds) | {"file.format": file_format}
        rows = random_rows(generator, kinds, generator.choice([3, 40, 2500]))
        if file_format == "orc" or generator.random() < 0.5:
            java.write("t", rows, options=options)
        else:
            cenote.write("t", rows, *(f"--set={key}={value}" for key, value in options.items()))
        name = generator.choice(list(kinds))
        if turn % 2 and kinds[name] in CHANGES and name.startswith("c"):
            # Java fails to compact a decimal that has overflowed, and with deletion vectors every write compacts.
            targets = CHANGES[kinds.pop(name)]
            targets = [kind for kind in targets if "DECIMAL(2" not in kind or "deletion-vectors.enabled" not in layout]
            kinds[f"d{name}"] = generator.choice(targets)
            cenote("alter", "t", "set-type", name, kinds[f"d{name}"])
            cenote("alter", "t", "rename-column", name, f"d{name}")
        elif turn == 2:
            cenote("alter", "t", "drop-column", name)
            cenote("alter", "t", "add-column", f"{name} {kinds[name]}")
    return {"id": "INT", "p": "INT", **kinds}


@pytest.mark.parametrize("seed", range(int(os.environ.get("CENOTE_SEEDS", "3"))))
def test_pruning_changes_no_result(cenote, java, seed):
    generator = random.Random(seed)
    kinds = build_table(generator, cenote, java, LAYOUTS[seed % len(LAYOUTS)])
    everything = cenote.read("t")
    columns = {}
    for name, kind in kinds.items():
        present = {repr(row[name]): row[name] for row in everything if row[name] is not None}
        if values := [*present.values(), *POOLS.get(kind, [])[::4]]:
            columns[name] = (kind, values)
    narrowed = 0
    for _ in range(200):
        if narrowed == NARROWING_FILTERS:
            break
        arguments = ["read", "t", "--where", random_filter(generator, columns)]
        arguments += ["--columns", ",".join(generator.sample(list(kinds), generator.randint(1, 3)))]
        expected = cenote(*arguments, "--no-pruning").stdout.split("\n")
        done = cenote(*arguments)
        assert (sorted(done.stdout.split("\n")), done.stderr) == (sorted(expected), ""), arguments
        count, limit = len(expected) - 2, generator.randrange(1, 50)
        limited = cenote(*arguments, "--limit", limit).stdout.split("\n")
        assert (len(limited) - 2, set(limited) - set(expected)) == (min(limit, count), set()), arguments
        narrowed += 0 < count < len(everything)
    assert narrowed == NARROWING_FILTERS


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_a_literal_is_not_forced_into_a_columns_old_type(cenote, java, file_format):
    options = {"file.format": file_format, "file-index.range-bitmap.columns": "d,i", "file-index.bsi.columns": "d,i"}
    java.create("t", "d DECIMAL(5, 2), i INT", options=options)
    java.write("t", records("d i", ("12.34", 5)))
    cenote("alter", "t", "set-type", "d", "DECIMAL(6, 3)")
    cenote("alter", "t", "set-type", "i", "BIGINT")
    for where in ("d < 12.341", "i < 4294967297"):
        assert_same_rows(cenote.read("t", where=where), records("d i", ("12.340", 5)))
    for where in ("d = 12.341", "i = 4294967301"):
        assert cenote.read("t", where=where) == []


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [("CHAR(3)", "a ", "a"), ("TIMESTAMP(3)", "1969-12-31T23:59:59.5", "1970-01-01T00:00:00.5")],
)
def test_a_value_that_orc_alters_is_found_as_it_is_read(cenote, java, kind, written, read):
    java.create("t", f"v {kind}", options={"file.format": "orc", "file-index.bitmap.columns": "v"})
    java.write("t", [{"v": written}])
    assert cenote.read("t", where=f"v = '{read}'") == java.read("t") == [{"v": read}]
