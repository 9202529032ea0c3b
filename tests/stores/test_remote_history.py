"""History on real object stores, where there are no directories to rename or to lock."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import Cenote
from support.databases import Sqlite
from support.http_mock import MockServer, forward_to
from support.rows import records


def ids(cenote, **selectors):
    return sorted(row["id"] for row in cenote.read("t", **selectors))


def test_the_life_of_a_branch(remote):
    remote.create("t", "id INT")
    remote.write("t", records("id", 1))
    remote("branch", "create", "t", "a")
    remote.write("t$branch_a", records("id", 2))
    remote("branch", "rename", "t", "a", "b")
    assert [row["branch_name"] for row in remote.rows("branch", "list", "t")] == ["b"]
    assert "must be stopped" not in remote("branch", "fast-forward", "t", "b").stderr
    remote.write("t", records("id", 9))
    assert "must be stopped" in remote("branch", "fast-forward", "t", "b", "--discard").stderr
    remote("branch", "drop", "t", "b", "--yes")
    assert remote.rows("branch", "list", "t") == remote.rows("tag", "list", "t") == []
    remote("restore", "t", "--snapshot", 1)
    assert (ids(remote), ids(remote, snapshot=2)) == ([1], [1, 2])
    assert "must be stopped" in remote("rollback", "t", "--snapshot", 2, "--yes").stderr
    assert ids(remote) == [1, 2]


def test_racing_alters_need_no_lock(remote):
    remote.create("t", "id INT")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: remote("alter", "t", "add-column", f"c{n} INT"), range(6)))
    assert sorted(remote("read", "t").stdout.strip().split(",")) == [*(f"c{n}" for n in range(6)), "id"]


@pytest.fixture
def altered_apart(gateway_s3, tmp_path):
    """Main and the branch each have a column of their own, with one field id."""
    cenote = Cenote(tmp_path, gateway_s3.fresh_location(), gateway_s3.options)
    cenote.create("t", "id INT")
    cenote.write("t", records("id", 1))
    cenote("branch", "create", "t", "b")
    cenote("alter", "t", "add-column", "ours INT")
    cenote("alter", "t$branch_b", "add-column", "theirs STRING")
    cenote.write("t$branch_b", records("id theirs", (2, "x")))
    return cenote


def run_overtaken(endpoint, cenote, command, file, rival):
    """Runs the rival's command just before the first one writes that file."""
    forward, rivals = forward_to(endpoint.port), [rival]

    def hold(request):
        if request.method == "PUT" and request.path.endswith(file) and rivals:
            cenote(*rivals.pop())
        return forward(request)

    with MockServer(hold) as proxy:
        done = Cenote(cenote.folder, cenote.warehouse, endpoint.through(proxy.port).options)(*command)
    assert not rivals
    return done


FORWARD = ("branch", "fast-forward", "t", "b", "--discard")
ALTER = ("alter", "t", "add-column", "late INT")


def test_with_no_lock_a_schema_goes_only_if_told_to(altered_apart):
    assert "--discard" in altered_apart(*FORWARD[:-1], status=3).stderr
    assert altered_apart.read("t") == records("id ours", (1, None))


def test_an_alter_that_a_fast_forward_overtakes_is_made_again(gateway_s3, altered_apart):
    run_overtaken(gateway_s3, altered_apart, ALTER, "schema-2", FORWARD)
    assert altered_apart.read("t", where="id = 2") == records("id theirs late", (2, "x", None))


def test_an_alter_of_a_schema_that_is_being_discarded_goes_with_it(gateway_s3, altered_apart):
    assert "schema 2 of main" in run_overtaken(gateway_s3, altered_apart, FORWARD, "schema-1", ALTER).stderr
    assert altered_apart.read("t", where="id = 2") == records("id theirs", (2, "x"))


def test_a_jdbc_catalog_locks_by_default(remote):
    database = Sqlite(remote.folder / "catalog.db")
    remote.options = remote.options | database.options
    remote.create("old", "id INT")
    remote.write("old", records("id", 1))
    remote("rename", "old", "t")
    assert "must be stopped" not in remote("rollback", "t", "--snapshot", 1, "--yes").stderr
    database.query("INSERT INTO paimon_distributed_locks VALUES ('jdbc.default.t', CURRENT_TIMESTAMP, 600)")
    remote.write("t", records("id", 2), "-o", "lock-acquire-timeout=20ms", status=1)
    assert ids(remote) == [1]
