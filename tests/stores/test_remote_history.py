"""History on real object stores, where there are no directories to rename or to lock."""

from concurrent.futures import ThreadPoolExecutor

from support.databases import Sqlite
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
