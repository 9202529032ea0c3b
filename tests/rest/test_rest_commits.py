"""Commits and the latest snapshot through a catalog, whatever its replies."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.http_mock import Reply
from support.rest_catalog import refusal, reply

FAULTS = [Reply(fault="close"), Reply(500), Reply(502), Reply(503), Reply(409), Reply(200, "OK"), reply({})]


@pytest.fixture(autouse=True)
def quick_retries(server):
    server.add(options={"commit.min-retry-wait": "1 ms"})


def ids(client):
    return sorted(row["id"] for row in client.read("db.t"))


def test_the_latest_snapshot_is_the_catalogs_for_each_branch(shell, server, client):
    client.write("db.t", [{"id": 1}])
    first = server.tables["t"]["latest"]
    client.write("db.t", [{"id": 2}])
    server.script["GET snapshot"] = [reply({"snapshot": {"snapshot": first}}), refusal(404, "SNAPSHOT"), reply({})]
    shell.connect(server, table="db.t$branch_b")
    assert [shell.ok("latest") for _ in range(3)] == [1, 0, 0]
    assert {request.target for request in server.requests} == {"/v1/p/databases/db/tables/t%24branch_b/snapshot"}


@pytest.mark.parametrize(("code", "status"), [(403, "denied"), (501, "unsupported"), (404, "not found")])
def test_no_refusal_is_a_reason_to_read_the_files(shell, server, client, code, status):
    client.write("db.t", [{"id": 1}])
    server.script["GET snapshot"] = refusal(code, "TABLE")
    shell.connect(server)
    failure = shell("latest")
    assert (failure.status, failure.code) == (status, code)


def test_a_commit_names_its_base_and_its_signed_totals(client, server):
    client.create("db.p", "id INT, day DATE, v STRING", partition_by=["day", "v"])
    client.write("db.p", [{"id": n, "day": "1970-01-03", "v": v} for n, v in enumerate(["a/b", "a/b", None])])
    client.write("db.p", [], overwrite={"v": "a/b"})
    first, second = (json.loads(request.body) for request in server.sent("POST commit"))
    assert (first["baseSnapshotUuid"], second["baseSnapshotUuid"]) == (None, first["snapshot"]["uuid"])
    added = {entry["spec"]["v"]: entry for entry in first["statistics"]}
    assert {v: entry["recordCount"] for v, entry in added.items()} == {"a/b": 2, "__DEFAULT_PARTITION__": 1}
    [removed] = second["statistics"]
    assert removed["spec"] == {"day": "2", "v": "a/b"}
    assert [removed[key] for key in ("recordCount", "fileCount")] == [-2, -1]
    assert removed["fileSizeInBytes"] == -added["a/b"]["fileSizeInBytes"] < 0
    assert not (server.folder / "p" / "snapshot" / "LATEST").exists()


@pytest.mark.parametrize("fault", [*FAULTS, reply({"success": False}), refusal(400), refusal(404, "TABLE")])
def test_a_commit_that_landed_is_found_whatever_the_reply(client, server, fault):
    server.script["POST commit"] = [lambda request: server.plainly(request) and fault]
    client.write("db.t", [{"id": 1}])
    assert (ids(client), len(server.sent("POST commit"))) == ([1], 1)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_commit_that_may_yet_land_keeps_its_files(client, server, fault):
    server.script["POST commit"] = fault
    client.write("db.t", [{"id": 1}], status=4)
    server.plainly(server.sent("POST commit")[0])
    assert ids(client) == [1]


@pytest.mark.parametrize("code", [400, 403, 404, 429, 501])
def test_a_refused_commit_leaves_nothing(client, server, code):
    server.script["POST commit"] = refusal(code)
    client.write("db.t", [{"id": 1}], status=1)
    assert len(server.sent("POST commit")) == 1
    assert [path.name for path in server.folder.rglob("*") if path.is_file()] == ["schema-0"]


def test_racing_writers_lose_and_double_nothing(client):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: client.write("db.t", [{"id": number}]), range(18)))
    assert ids(client) == list(range(18))


def test_write_creates_a_table_with_the_catalogs_defaults_but_not_in_a_dry_run(client, server):
    server.config["defaults"] |= {"table-default.a": "default", "table-default.b": "default"}
    client.write("db.new", [{"id": 1}], "--create", "--dry-run", status=1)
    assert "new" not in server.tables
    client.write("db.new", [{"id": 1}], "--create", "--set", "b=own")
    assert server.tables["new"]["schema"]["options"] == {"a": "default", "b": "own"}
    assert client.read("db.new") == [{"id": 1}]
