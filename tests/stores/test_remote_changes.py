"""Row changes, branch merge and consumers on real object stores."""

from support.rows import records


def test_write_audit_publish_reaches_a_consumer(remote):
    remote.create("t", "id INT, v STRING", ["id"])
    remote.write("t", records("id v", (1, "a"), (2, "b")))
    assert len(remote.rows("changes", "t", "--consumer", "c")) == 2
    remote("branch", "create", "t", "b")
    remote("delete", "t$branch_b", "--where", "id = 1")
    remote("update", "t", "--assign", "v = 'c'", "--where", "id = 2")
    for _ in range(2):
        remote("branch", "merge", "t", "b")
    assert remote.rows("changes", "t", "--consumer", "c") == records("rowkind id v", ("+U", 2, "c"), ("-D", 1, "a"))
    assert remote.read("t") == records("id v", (2, "c"))
