"""System tables, held against the files that they describe."""

import json
from pathlib import Path

import pytest

from support.orders import make_orders
from support.rows import assert_same_rows, records


@pytest.fixture
def table(cenote):
    table = make_orders(cenote, "--primary-key", "id,region", "--partition-by", "region", "--set", "bucket=1")
    cenote("write", table, "-", input="id,region,total\n1,eu,7\n")
    return table


def test_a_new_table_lists_only_its_schema(cenote):
    cenote.create("t", "id INT")
    for name in ("snapshots", "options", "files", "manifests", "partitions", "buckets"):
        assert cenote.read(f"t${name}") == []
    assert cenote.count("t$schemas") == 1


def test_snapshots_schemas_and_options(cenote, table):
    path = cenote.table_path(table)
    stored = json.loads((path / "snapshot/snapshot-2").read_text())
    (row,) = cenote.read(f"{table}$snapshots", where="snapshot_id = 2")
    assert (row["delta_manifest_list"], row["commit_user"]) == (stored["deltaManifestList"], stored["commitUser"])
    assert (row["total_record_count"], row["delta_record_count"], row["watermark"]) == (4, 1, None)
    (row,) = cenote.read(f"{path}$schemas")
    assert json.loads(row["fields"]) == json.loads((path / "schema/schema-0").read_text())["fields"]
    assert (row["primary_keys"], row["options"]) == ('["id","region"]', '{"bucket":"1"}')
    assert cenote.read(f"{table}$OPTIONS") == [{"key": "bucket", "value": "1"}]


def test_files(cenote, table):
    files = cenote.read(f"{table}$files")
    on_disk = {path: path.stat().st_size for path in cenote.table_path(table).rglob("*.parquet")}
    assert {Path(row["file_path"]): row["file_size_in_bytes"] for row in files} == on_disk
    (row,) = cenote.read(f"{table}$files", where="`partition` = '{eu}'", snapshot=1)
    assert (row["min_key"], row["max_key"], row["level"], row["file_source"]) == ("[1]", "[3]", 0, "APPEND")
    assert row["null_value_counts"] == "{id=0, region=0, total=1}"
    assert row["max_value_stats"] == "{id=3, region=eu, total=10.50}"


def test_manifests_partitions_and_buckets(cenote, table):
    columns = "num_added_files min_partition_stats max_partition_stats"
    manifests = cenote.read(f"{table}$manifests", columns.split())
    assert manifests == records(columns, (2, "{eu}", "{us}"), (1, "{eu}", "{eu}"))
    columns = "partition record_count file_count"
    partitions = cenote.read(f"{table}$partitions", columns.split())
    assert_same_rows(partitions, records(columns, ("region=eu", 3, 2), ("region=us", 1, 1)))
    assert_same_rows(cenote.read(f"{table}$buckets", columns.split()), records(columns, ("{eu}", 3, 2), ("{us}", 1, 1)))


def test_a_damaged_table_still_shows_its_schemas(cenote, table):
    (cenote.table_path(table) / "snapshot/snapshot-2").write_text("{")
    assert cenote.count(f"{table}$schemas") == 1
    assert "snapshot-2" in cenote("read", f"{table}$files", status=1).stderr
