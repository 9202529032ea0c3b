"""cenote.ray, on a cluster of two nodes and MinIO."""

import collections
import os
import random
import signal
import tempfile
import time

import pyarrow
import pytest

import cenote
from support import BUILD, ROOT
from support.examples import examples_of, run_examples
from support.gateway import Gateway
from support.minio import running_minio
from support.object_stores import Endpoint
from support.rest_catalog import TOKEN, ScriptedCatalog
from support.rows import assert_same_rows

SCHEMA = "id BIGINT, day INT, note STRING"
TABLES = {
    "append": {},
    "fixed": {"primary_key": ["id", "day"], "partition_by": ["day"], "options": {"bucket": 4}},
    "dynamic": {"primary_key": ["id"], "options": {"dynamic-bucket.target-row-num": 300}},
    "bucketed append": {"options": {"bucket": 4, "bucket-key": "id"}},
}


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as port:
        yield Endpoint(port)


@pytest.fixture(scope="module")
def death_warrant(tmp_path_factory):
    """While this file exists, the next task to finish its data files removes it and is killed."""
    return tmp_path_factory.mktemp("ray") / "warrant"


@pytest.fixture(scope="module")
def ray(minio, death_warrant):
    """It comes after MinIO, whose fixture insists on a network with no way out."""
    import ray
    from ray.cluster_utils import Cluster

    import cenote.ray

    def arm_worker():
        prepare = cenote.Writer.prepare

        def prepare_or_die(writer):
            message = prepare(writer)
            try:
                death_warrant.unlink()
            except FileNotFoundError:
                return message
            os.kill(os.getpid(), signal.SIGKILL)

        cenote.Writer.prepare = prepare_or_die

    # Not under tmp_path, which is too long for the name of a socket.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("PYTHONPATH", str(BUILD / "python"))
        cluster, node = Cluster(), {"num_cpus": 1, "object_store_memory": 200 << 20, "node_ip_address": "127.0.0.1"}
        try:
            cluster.add_node(**node, include_dashboard=False)
            cluster.add_node(**node)
            ray.init(cluster.address, log_to_driver=False, runtime_env={"worker_process_setup_hook": arm_worker})
            assert sum(node["Alive"] for node in ray.nodes()) == 2
            ray.data.DataContext.get_current().execution_options.preserve_order = True
            yield ray
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture
def lake(minio):
    return cenote.connect(minio.fresh_location(), minio.options)


def some_rows(seed, count, key_count):
    draw = random.Random(seed)
    return [{"id": (key := draw.randrange(key_count)), "day": key % 3, "note": f"{seed}/{n}"} for n in range(count)]


def dataset_of(ray, rows):
    """Its ids are narrower than the table's, and a hash depends on the width."""
    schema = pyarrow.schema({"note": pyarrow.string(), "id": pyarrow.int32(), "day": pyarrow.int64()})
    return ray.data.from_arrow([pyarrow.Table.from_pylist(rows[i : i + 500], schema) for i in range(0, len(rows), 500)])


@pytest.mark.parametrize("kind", TABLES)
def test_a_write_is_one_commit_of_exactly_its_rows(ray, lake, death_warrant, kind):
    table = lake.create_table("t", SCHEMA, **TABLES[kind]).with_options({"write-only": True})
    first, second = some_rows(1, 1500, 1500), some_rows(2, 3000, 3000)
    table.write(first)
    if kind in ("append", "dynamic"):
        death_warrant.touch()
    done = cenote.ray.write(dataset_of(ray, second), table, shards=3)
    assert not death_warrant.exists()
    assert (done.outcome, done.snapshot_id, table.snapshot_id) == ("committed", 2, 2)

    def expected(rows):
        return list({row["id"]: row for row in rows}.values()) if table.primary_key else rows

    assert_same_rows(table.scan().to_pylist(), expected(first + second))
    assert_same_rows(cenote.ray.read(table).take_all(), table.scan().to_pylist())
    if kind != "append":
        files = collections.Counter((row["partition"], row["bucket"]) for row in table.system_table("files").scan())
        assert max(files.values()) == 2, "each write gives a bucket one file"
    table.write(second[:1000])
    compacted = cenote.ray.compact(table, full=True, shards=3)
    assert (compacted.snapshot_id, table.snapshot_id, compacted.files < compacted.removed_files) == (4, 4, True)
    assert_same_rows(table.scan().to_pylist(), expected(first + second + second[:1000]))
    assert table.verify(deep=True).findings == []


@pytest.mark.parametrize(
    "definition",
    [
        {"options": {"deletion-vectors.enabled": True, "dynamic-bucket.target-row-num": 200}},
        {"options": {"dynamic-bucket.max-buckets": 2, "dynamic-bucket.target-row-num": 200}},
        {"partition_by": ["day"]},
    ],
    ids=["deletion vectors", "fewer buckets than writers", "cross-partition"],
)
def test_a_write_that_another_commit_overtakes(ray, lake, monkeypatch, definition):
    table = lake.create_table("t", SCHEMA, primary_key=["id"], **definition)
    first, rival, last = some_rows(1, 500, 500), some_rows(2, 1000, 2000), some_rows(3, 1500, 2000)
    table.write(first)
    commit = table.commit

    def commit_late(*arguments):
        table.write(rival)
        return commit(*arguments)

    monkeypatch.setattr(table, "commit", commit_late)
    cenote.ray.write(dataset_of(ray, last), table, shards=3)
    assert_same_rows(table.scan().to_pylist(), list({row["id"]: row for row in first + rival + last}.values()))


def test_a_read_has_the_scans_snapshot_and_selection(ray, lake):
    table = lake.create_table("t", SCHEMA, **TABLES["fixed"])
    assert (cenote.ray.read(table).count(), cenote.ray.read(table).columns()) == (0, ["id", "day", "note"])
    table.write(some_rows(1, 1000, 500))
    table.write(some_rows(2, 1000, 500))
    scan = table.scan(["note", "id"], "id >= 100")
    dataset = cenote.ray.read(scan)
    table.overwrite(some_rows(3, 100, 500))
    assert_same_rows(dataset.take_all(), scan.to_pylist())
    assert cenote.ray.read(scan).count() == scan.count()
    assert cenote.ray.read(table.scan(limit=30)).count() == 30
    assert cenote.ray.read(table.system_table("snapshots")).count() == 3


@pytest.mark.parametrize("kind", ["append", "dynamic"])
def test_a_bad_row_commits_nothing_and_no_rows_can_overwrite(ray, lake, kind):
    table = lake.create_table("t", "id BIGINT, day TINYINT, note STRING", **TABLES[kind])
    table.write(some_rows(1, 10, 10))
    bad = dataset_of(ray, [*some_rows(2, 1000, 1000), {"id": 1, "day": 128, "note": ""}])
    with pytest.raises(cenote.InvalidError, match="day"):
        cenote.ray.write(bad, table, shards=2)
    assert table.snapshot_id == 1
    cenote.ray.write(bad.filter(lambda row: False), table, "overwrite", shards=2)
    assert (table.snapshot_id, table.scan().count()) == (2, 0)


def test_tasks_fetch_and_renew_their_own_data_tokens(ray, tmp_path):
    with Gateway(tmp_path) as gateway, ScriptedCatalog(gateway.bucket / "w", "s3://lake/w") as server:
        keys = gateway.mint("w/t").options
        server.token = lambda name: {"token": keys, "expiresAtMillis": 2**60}
        table = cenote.connect(server.url, {"token": TOKEN, "data-token.enabled": True}).create_table(
            "db.t", SCHEMA, **TABLES["fixed"]
        )
        rows = [{"id": number, "day": number % 3, "note": ""} for number in range(1000)]
        table.write(rows[:1])

        # The driver's token lasts, so all further requests for one come from tasks. Theirs are always about to expire.
        server.token = lambda name: {"token": keys, "expiresAtMillis": int(time.time() * 1000) + 1}
        server.requests.clear()
        cenote.ray.write(dataset_of(ray, rows), table, shards=2)
        assert len(server.sent("GET token")) > len(server.sent("GET t")) >= 3
        assert len(server.sent("POST commit")) == 1
        assert_same_rows(cenote.ray.read(table).take_all(), rows)


def test_a_format_table(ray, tmp_path):
    with ScriptedCatalog(tmp_path) as server:
        definition = {"partition_by": ["day"], "options": {"type": "format-table", "file.format": "parquet"}}
        table = cenote.connect(server.url, {"token": TOKEN}).create_table("db.t", SCHEMA, **definition)
        table.write(some_rows(1, 10, 10))
        cenote.ray.write(dataset_of(ray, rows := some_rows(2, 1000, 1000)), table, "overwrite")
        assert_same_rows(table.scan().to_pylist(), rows)
        assert_same_rows(cenote.ray.read(table).take_all(), rows)


def test_the_example_of_the_manual(ray, tmp_path):
    page = ROOT / "docs" / "python.md"
    sources = [source for source in examples_of(page) if "cenote.ray" in source]
    catalog = cenote.connect(tmp_path)
    orders = catalog.create_table("shop.orders", "id BIGINT, amount INT", primary_key=["id"])
    orders.write({"id": [1, 2], "amount": [0, 5]})
    assert run_examples(page, sources, catalog=catalog, orders=orders)["copy"].scan().count() == 1
