"""The package on `cenote serve`, holding only a token."""

import pytest

import cenote
from support.rows import records
from support.served import Served


def test_an_owner_writes_and_a_reader_only_reads(tmp_path, monkeypatch):
    with Served(tmp_path) as server:
        monkeypatch.setenv("CENOTE_TOKEN", server.add_user("owner"))
        server.grant("owner", "CREATEDATABASE")
        catalog = cenote.connect(server.url)
        catalog.create_database("shop")
        table = catalog.create_table("shop.t", "id INT, v STRING", primary_key=["id"])
        table.write({"id": [1, 2], "v": ["a", "b"]})
        table.create_tag("v1")
        table.create_branch("dev")
        table.branch("dev").write({"id": [2], "v": ["c"]})
        assert table.scan().to_pylist() == records("id v", (1, "a"), (2, "b"))
        table.fast_forward("dev")

        monkeypatch.setenv("CENOTE_TOKEN", server.add_user("reader"))
        server.grant("reader", "SELECT", "shop.t")
        seen = cenote.connect(server.url).table("shop.t")
        with pytest.raises(cenote.PermissionDeniedError):
            seen.write({"id": [3], "v": ["d"]})
        assert seen.scan().to_pylist() == records("id v", (1, "a"), (2, "c"))
        assert seen.scan(tag="v1").to_pylist() == records("id v", (1, "a"), (2, "b"))
