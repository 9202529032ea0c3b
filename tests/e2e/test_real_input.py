"""The main job on public data: write, upsert and read back. DuckDB's aggregates over both must agree."""

import duckdb
import pytest

from bench.datasets import extract_flights, generate_lineitem


@pytest.fixture
def sql():
    with duckdb.connect() as database:
        database.sql("set TimeZone = 'UTC'")
        yield database.sql


def assert_same_aggregates(sql, cenote, table, source, group, measures):
    """`source` is a query. Beside the measures, a checksum covers every column of every row."""
    copy = cenote.folder / "copy.parquet"
    cenote("read", table, "--output", copy)
    wanted = sql(source)
    values = ", ".join(f'"{name}"::{kind}' for name, kind in zip(wanted.columns, wanted.types, strict=True))
    query = f"select {group}, count(*), {measures}, sum(hash({values})) from ({{}}) group by all order by all"
    expected = sql(query.format(source)).fetchall()
    assert len(expected) > 1
    assert sql(query.format(f"from '{copy}'")).fetchall() == expected
    assert cenote.count(table) == wanted.count("*").fetchall()[0][0]


def test_flights_as_csv(sql, cenote, tmp_path):
    flights = extract_flights(tmp_path)
    key = "month,day,carrier,flight,origin,sched_dep_time"
    measures = "sum(arr_delay), count(dep_time), min(time_hour)::text, count(distinct dest)"
    # NA is a null only where the column is not text, so it stays as a tail number.
    source = f"from (select * replace (coalesce(tailnum, 'NA') as tailnum) from read_csv('{flights}', nullstr='NA'))"
    cenote("write", "plain", flights, "--create")
    assert_same_aggregates(sql, cenote, "plain", source, "carrier", measures)

    cenote("write", "keyed", flights, "--create", "--primary-key", key, "--partition-by", "month")
    sql(f"select * replace (arr_delay - 15 as arr_delay) {source} where day % 7 = 0").write_csv(
        str(tmp_path / "fix.csv")
    )
    cenote("write", "keyed", "fix.csv")
    fixed = f"select * replace (if(day % 7 = 0, arr_delay - 15, arr_delay) as arr_delay) {source}"
    assert_same_aggregates(sql, cenote, "keyed", fixed, "carrier", measures)


def test_lineitem_at_scale_one(sql, cenote, tmp_path):
    lineitem = generate_lineitem(tmp_path, 1)
    cenote("write", "t", lineitem, "--create", "--primary-key", "l_orderkey,l_linenumber", "--set", "bucket=2")
    updated = "hash(l_orderkey, l_linenumber) % 5 = 0"
    update = f"select * replace (l_suppkey + 1 as l_suppkey, 'X' as l_returnflag) from '{lineitem}' where {updated}"
    sql(f"{update} order by l_partkey").write_parquet(str(tmp_path / "update.parquet"))
    cenote("write", "t", "update.parquet")
    expected = f"{update} union all from '{lineitem}' where not {updated}"
    measures = "sum(l_quantity), sum(l_extendedprice * (1 - l_discount)), max(l_shipdate), sum(l_suppkey)"
    assert_same_aggregates(sql, cenote, "t", expected, "l_returnflag, l_linestatus", measures)
    assert cenote.count("t") == 6001215
