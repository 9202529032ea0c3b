"""A handle whose name has passed to another table changes nothing in that table."""

import pytest

import cenote
from support.served import Served

CHANGES = {
    "delete": lambda table: table.delete("true"),
    "rollback": lambda table: table.rollback(snapshot=1),
    "merge": lambda table: table.merge_branch("b"),
    "rescale": lambda table: table.rescale(4),
}
HISTORY = {
    "tag": lambda table: table.create_tag("v1"),
    "fast-forward": lambda table: table.fast_forward("b"),
    "expire": lambda table: table.expire(keep=1),
}


def assert_all_refused(catalog, changes):
    stale = catalog.create_table("d.t", "id INT, v STRING", options={"bucket": "1", "bucket-key": "id"})
    stale.write({"id": [1], "v": ["old"]})
    catalog.drop_table("d.t")
    successor = catalog.create_table("d.t", "n BIGINT", options={"bucket": "1", "bucket-key": "n"})
    for n in range(3):
        successor.write({"n": [n]})
    successor.create_branch("b")
    successor.branch("b").write({"n": [9]})
    for change in changes.values():
        with pytest.raises(cenote.ConflictError, match="after it was opened"):
            change(stale)
    assert sorted(successor.scan().to_arrow()["n"].to_pylist()) == [0, 1, 2]
    assert catalog.table("d.t").options["bucket"] == "1"


def test_on_a_directory(tmp_path):
    assert_all_refused(cenote.connect(tmp_path), CHANGES | HISTORY)


def test_on_a_server(tmp_path, monkeypatch):
    with Served(tmp_path) as server:
        monkeypatch.setenv("CENOTE_TOKEN", server.add_user("owner"))
        server.grant("owner", "CREATEDATABASE")
        catalog = cenote.connect(server.url)
        catalog.create_database("d")
        assert_all_refused(catalog, CHANGES)
