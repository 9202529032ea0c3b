"""The routes of commits, snapshots, tags, branches, consumers and partitions."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.served import route
from support.served_tables import FORMAT_TABLE, MANAGED, create_table, latest, next_snapshot, pages

MON, TUE, WED = ({"day": day} for day in ("mon", "tue", "wed"))


@pytest.fixture
def table(server, db):
    """It has one snapshot, with two rows on Monday and one on Tuesday."""
    create_table(server, f"{db}.t", MANAGED, partitioned=True)
    server.cenote().write(f"{db}.t", [{"id": 1, **MON}, {"id": 2, **MON}, {"id": 3, **TUE}])
    return f"{db}.t"


def commit(server, table, snapshot=None, **fields):
    body = {"snapshot": snapshot or next_snapshot(latest(server, table)), **fields}
    return server("POST", f"{route(table)}/commit", body)["success"]


def test_an_empty_table_has_no_snapshot(server, db):
    create_table(server, f"{db}.t")
    assert server("GET", f"{route(f'{db}.t')}/snapshot", status=404)["resourceType"] == "SNAPSHOT"


def test_one_of_racing_commits_wins_and_may_be_repeated(server, table):
    rivals = [next_snapshot(latest(server, table)) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda snapshot: commit(server, table, snapshot), rivals))
    assert outcomes.count(True) == 1
    assert latest(server, table) == rivals[outcomes.index(True)]
    assert [commit(server, table, snapshot) for snapshot in rivals] == outcomes


def test_a_commit_must_follow_the_latest_snapshot_of_this_table(server, table):
    first, path = latest(server, table), f"{route(table)}/commit"
    assert not commit(server, table, next_snapshot(first, id=3))
    assert not commit(server, table, baseSnapshotUuid="another")
    assert (
        server("POST", path, {"snapshot": next_snapshot(first), "tableId": "x"}, status=404)["resourceType"] == "TABLE"
    )
    server("POST", path, {"snapshot": next_snapshot(first, schemaId=7)}, status=400)
    assert commit(server, table, next_snapshot(first, future="kept"), baseSnapshotUuid=first["uuid"])
    assert latest(server, table)["future"] == "kept"


def test_snapshots_and_rollback(server, table):
    path = route(table)
    assert [commit(server, table), commit(server, table)] == [True, True]
    server("POST", f"{path}/tags", {"tagName": "second", "snapshotId": 2})
    listed = pages(server, f"{path}/snapshots", "snapshots", 2)
    assert [[item["id"] for item in page] for page in listed] == [[3, 2], [1]]
    for version, number in {"EARLIEST": 1, "LATEST": 3, "2": 2, "second": 2}.items():
        assert server("GET", f"{path}/snapshots/{version}")["snapshot"]["id"] == number
    assert server("GET", f"{path}/snapshots/9", status=404)["resourceType"] == "SNAPSHOT"
    to_tag = {"instant": {"type": "tag", "tagName": "second"}}
    assert server.request("POST", f"{path}/rollback", to_tag | {"fromSnapshot": 2}).status >= 400
    assert latest(server, table)["id"] == 3
    server("POST", f"{path}/rollback", to_tag | {"fromSnapshot": 3})
    assert latest(server, table)["id"] == 2
    server("POST", f"{path}/rollback", {"instant": {"type": "snapshot", "snapshotId": 1}})
    assert server("GET", f"{path}/tags")["tags"] == []
    totals = server("GET", f"{path}/snapshot")["snapshot"]
    assert (totals["snapshot"]["id"], totals["recordCount"], totals["fileCount"]) == (1, 3, 2)


def test_tags(server, table):
    path = f"{route(table)}/tags"
    for name, retained, shown in [("b", "1 d", "PT24H"), ("a2", "60050 ms", "PT1M0.05S"), ("a1", "3601 s", "PT1H1S")]:
        server("POST", path, {"tagName": name, "timeRetained": retained})
        assert server("GET", f"{path}/{name}")["tagTimeRetained"] == shown
    assert pages(server, f"{path}?tagNamePrefix=a", "tags", 1) == [["a1"], ["a2"]]
    assert server("POST", path, {"tagName": "b"}, status=409)["resourceType"] == "TAG"
    assert server("POST", path, {"tagName": "c", "snapshotId": 9}, status=404)["resourceType"] == "SNAPSHOT"
    server("POST", path, {"tagName": "c", "timeRetained": "soon"}, status=400)
    server("DELETE", f"{path}/b")
    for method in ("GET", "DELETE"):
        assert server(method, f"{path}/b", status=404)["resourceType"] == "TAG"


def test_branches_and_the_guarded_fast_forward(server, table):
    cenote, path = server.cenote(), f"{route(table)}/branches"
    cenote("tag", "create", table, "first")
    for name, status in [("a", 200), ("b", 200), ("a", 409), ("main", 400), ("12", 400)]:
        server("POST", path, {"branch": name, "fromTag": "first"}, status=status)
    assert "already exists" in cenote("branch", "rename", table, "b", "a", "--dry-run", status=1).stderr
    assert "no branch 'x'" in cenote("branch", "rename", table, "x", "c", "--dry-run", status=1).stderr
    cenote("branch", "rename", table, "b", "c", "--dry-run")
    server("POST", f"{path}/b/rename", {"toBranch": "c"})
    assert sorted(server("GET", path)["branches"]) == ["a", "c"]
    for number, name in enumerate("ac", 10):
        cenote.write(f"{table}$branch_{name}", [{"id": number, **WED}])
    cenote("branch", "fast-forward", table, "a")
    assert "discard" in cenote("branch", "fast-forward", table, "c", status=3).stderr
    assert cenote.read(table, where="day = 'wed'") == [{"id": 10, **WED}]
    server("POST", f"{path}/c/forward", {})
    assert cenote.read(table, where="day = 'wed'") == [{"id": 11, **WED}]
    server("DELETE", f"{path}/a")
    assert server("DELETE", f"{path}/a", status=404)["resourceType"] == "BRANCH"
    server("GET", route(f"{table}$branch_a"), status=404)


def test_consumers(server, table):
    path = f"{route(table)}/consumers"
    for name, number in [("b", 1), ("a", 1), ("c", 1), ("b", None), ("never", None)]:
        server("POST", f"{path}/reset", {"consumerId": name, "nextSnapshotId": number})
    assert pages(server, path, "consumers", 1) == [[{"consumerId": name, "nextSnapshot": 1}] for name in "ac"]


def test_partitions(server, table):
    path = f"{route(table)}/partitions"
    server("POST", path, {"partitionSpecs": [WED, MON]}, status=409)
    assert server("POST", path, {"partitionSpecs": [WED, MON], "ignoreIfExists": True}) == {
        "created": [WED],
        "existed": [MON],
    }
    server("POST", f"{path}/mark", {"specs": [MON]})
    listed = [(item["spec"], item["recordCount"], item["done"]) for (item,) in pages(server, path, "partitions", 1)]
    assert listed == [(WED, -1, False), (TUE, 1, False), (MON, 2, True)]
    for found in (
        server("GET", f"{path}?partitionNamePattern=day%3Dt%25"),
        server("POST", f"{path}/list-by-filter", {"partitionNamePattern": "day=t%"}),
        server("POST", f"{path}/list-by-names", {"specs": [TUE, {"day": "never"}]}),
    ):
        assert [item["spec"] for item in found["partitions"]] == [TUE]
    dropped = server("POST", f"{path}/drop", {"partitionSpecs": [WED, {"day": "never"}], "ignoreIfNotExists": True})
    assert dropped == {"dropped": [WED], "missing": [{"day": "never"}]}
    server("POST", path, {"partitionSpecs": [{"night": "mon"}]}, status=400)


def test_a_branchs_partitions_follow_its_name_and_end_with_it(server, table):
    def days(branch):
        return [item["spec"] for item in server("GET", f"{route(f'{table}$branch_{branch}')}/partitions")["partitions"]]

    path = f"{route(table)}/branches"
    server("POST", path, {"branch": "a"})
    server("POST", f"{route(f'{table}$branch_a')}/partitions", {"partitionSpecs": [WED]})
    server("POST", f"{path}/a/rename", {"toBranch": "b"})
    assert days("b") == [WED]
    server("DELETE", f"{path}/b")
    for name in "ab":
        server("POST", path, {"branch": name})
        assert days(name) == []


def test_a_format_tables_totals_add_up_or_are_replaced(server, db):
    create_table(server, f"{db}.f", FORMAT_TABLE | MANAGED, partitioned=True)
    path = f"{route(f'{db}.f')}/partitions"
    report = {"spec": MON, "recordCount": 5, "fileSizeInBytes": 9, "fileCount": 1, "lastFileCreationTime": 1}
    body = {"partitionSpecs": [MON], "ignoreIfExists": True, "partitionStatistics": [report]}
    for replaces, total in [(False, 5), (False, 10), (True, 5)]:
        server("POST", path, body | {"replaceStatistics": replaces})
        assert server("GET", path)["partitions"][0]["recordCount"] == total
