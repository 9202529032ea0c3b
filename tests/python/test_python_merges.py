"""Merged reads of runs that span many batches, pages and dictionaries agree with DuckDB's merge of the same rows."""

import duckdb
import pytest

import cenote

ROWS = 90_000
# Dictionaries that stay, that fill up half-way and that never start; nulls that are rare, common and everywhere.
VALUES = {
    "few": "(h % 7)::bigint * 1000003",
    "money": "(h % 300)::decimal(18, 2)",
    "code": "case when h % 40 > 0 then 'c' || (10 + h % 80) end",
    "word": "case when h % 3 = 0 then repeat('w', (h % 30)::int) end",
    "long_word": "repeat('x', (h % 50)::int)",
    "growing": "case when i < 40000 then 'same' else md5(h::text) end",
    "digest": "left(md5(h::text), 10)",
    "patchy": "case when run % 2 = 0 and h % 11 > 0 then (h % 90)::double end",
    "base_only": "case when run = 0 and h % 9 > 0 then (h % 5)::bigint end",
}
ENGINES = {
    "deduplicate": "arg_max_null({0}, run)",
    "partial-update": "arg_max({0}, run)",
    "aggregation": "arg_max({0}, run)",
}


@pytest.mark.parametrize(
    ("engine", "key", "options"),
    [
        ("deduplicate", "i", {}),
        ("deduplicate", "lpad(i::text, 12, '0')", {}),
        ("deduplicate", "i", {"write-only": "false", "deletion-vectors.enabled": "true"}),
        ("partial-update", "i", {}),
        ("aggregation", "i * 100000000000000", {}),
    ],
)
def test_runs_merge_as_in_sql(tmp_path, engine, key, options):
    database = duckdb.connect()
    values = ", ".join(f"{value} as {name}" for name, value in VALUES.items())
    # Runs overlap densely, sparsely and not at all, so that some stretches come from one run alone.
    database.execute(
        f"""create table versions as select run, {key} as k, {values}
        from (select *, hash(i, run) h from range({ROWS}) a(i), range(4) b(run))
        where [i < 80000, hash(h) % 2 = 0 and i < 50000, hash(h) % 90 = 0 and i < 50000, i > 79990][run + 1]"""
    )
    runs = [database.sql(f"select * exclude run from versions where run = {run}").to_arrow_table() for run in range(4)]
    options = {"bucket": "1", "write-only": "true", "merge-engine": engine} | options
    options |= {"parquet.dictionary.page.size": "64kb", "parquet.block.row.count.limit": "50000"}
    table = cenote.create(tmp_path / "t", runs[0].schema, primary_key=["k"], options=options)
    for run in runs:
        table.write(run)
    merged = ", ".join(f"{ENGINES[engine].format(name)} as {name}" for name in VALUES)
    expected = database.sql(f"select k, {merged} from versions group by k order by k").to_arrow_table()
    for threads in (1, 3):
        found = cenote.open(tmp_path / "t", threads=threads).scan().to_arrow()
        found.validate(full=True)
        assert found.sort_by("k").cast(expected.schema).equals(expected)
    assert table.scan(where="code = 'c17'").count() == expected["code"].to_pylist().count("c17")
    table.compact(full=True)
    assert table.scan().to_arrow().cast(expected.schema).equals(expected)


@pytest.mark.parametrize("engine", ["deduplicate", "aggregation"])
@pytest.mark.parametrize("key", [["a"], ["b", "c"]])
def test_runs_merge_across_deletes_and_a_schema_change(tmp_path, engine, key):
    """One gather then mixes coded, widened and absent sources. Keys are negative too."""
    database = duckdb.connect()
    database.execute(
        """create table versions as select run, i - 30000 a, (i // 7 - 4000)::int b, (i % 7 - 3)::int c,
            (h % 9)::bigint n, case when run > 0 and h % 5 > 0 then (h % 4)::bigint end added
        from (select *, hash(i, run) h from range(60000) a(i), range(3) b(run)) where run = 0 or hash(h) % 3 = 0"""
    )
    options = {"bucket": "1", "write-only": "true", "merge-engine": engine}
    if engine == "aggregation":
        options |= {"fields.n.aggregate-function": "sum", "aggregation.remove-record-on-delete": "true"}
    table = cenote.create(tmp_path / "t", "a BIGINT, b INT, c INT, n INT", primary_key=key, options=options)
    table.write(database.sql("select a, b, c, n::int n from versions where run = 0").to_arrow_table())
    table.alter(add_columns="added BIGINT", set_types={"n": "BIGINT"})
    for run in (1, 2):
        table.write(database.sql(f"select * exclude run from versions where run = {run}").to_arrow_table())
    deletes = database.sql("select * exclude run, '-D' op from versions where run = 0 and a % 11 = 0")
    table.write(deletes.to_arrow_table(), row_kind_column="op")
    values = "sum(n), arg_max(added, run)" if engine == "aggregation" else "arg_max(n, run), arg_max_null(added, run)"
    expected = database.sql(
        f"select a, b, c, {values} from versions where a % 11 != 0 group by all order by a"
    ).fetchall()
    for batch_rows in (65536, 100):
        found = table.scan(batch_rows=batch_rows).to_arrow().sort_by("a")
        assert list(zip(*found.to_pydict().values(), strict=True)) == expected
