"""Partial-update and aggregation over many batches, flushes and runs, held against DuckDB."""

import duckdb
import pytest

ROWS = """
    SELECT CASE WHEN i % 3 = 0 THEN 7 ELSE hash(i) % 50000 END::INT AS id, i AS n, (hash(i, 1) % 1000)::INT AS a,
           CASE WHEN hash(i, 2) % 3 > 0 THEN 's' || i END AS s, CASE WHEN i % 5 > 0 THEN i * 7919 % 360007 END AS g
    FROM range(360000) AS numbers(i)
"""
ENGINES = {
    "aggregation": (
        {"fields.n.aggregate-function": "sum", "fields.a.aggregate-function": "min"},
        "sum(n), min(a), arg_max(s, n), arg_max(g, n)",
    ),
    "partial-update": (
        {"fields.g.sequence-group": "a"},
        "max(n), coalesce(arg_max(a, g), -1), arg_max(s, n), max(g)",
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_hot_key_among_many_folds_as_sql_does(cenote, tmp_path, engine):
    options, aggregates = ENGINES[engine]
    options = options | {"merge-engine": engine, "bucket": 1, "write-only": "true", "write-buffer-size": "10mb"}
    cenote.create("t", "id INT, n BIGINT, a INT, s STRING, g BIGINT", ["id"], options=options)
    sql = duckdb.connect()
    sql.sql(f"CREATE TABLE given AS {ROWS}")
    for low, high in ((0, 200_000), (200_000, 300_000), (300_000, 360_000)):
        sql.sql(f"FROM given WHERE n >= {low} AND n < {high} ORDER BY n").write_parquet(str(tmp_path / "part.parquet"))
        cenote("write", "t", "part.parquet")
    expected = sql.sql(f"SELECT id, {aggregates} FROM given GROUP BY id ORDER BY id").fetchall()
    # What a group without an ordering value holds depends on whether its key had other records.
    shown = "CASE WHEN g IS NULL THEN -1 ELSE a END" if engine == "partial-update" else "a"
    for _ in range(2):
        cenote("read", "t", "--output", "read.parquet")
        assert sql.sql(f"SELECT id, n, {shown}, s, g FROM '{tmp_path}/read.parquet'").fetchall() == expected
        cenote("compact", "t", "--full")
