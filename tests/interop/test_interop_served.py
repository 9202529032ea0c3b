"""Unchanged Java Paimon, PyPaimon and pypaimon-rust on `cenote serve`, holding only the token of an ordinary user."""

import uuid
from types import SimpleNamespace

import pytest

from support.command import Cenote
from support.peers import PeerError
from support.rows import assert_same_rows, records
from support.served import Served, route


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as served:
        yield served


def clients(server, peers, token):
    catalog = {"metastore": "rest", "uri": server.url, "token.provider": "bear", "token": token}
    return {"cenote": server.cenote(token), **{name: peer.on("default", catalog) for name, peer in peers.items()}}


@pytest.fixture
def team(server, peers):
    """Each client as a new user who may create databases. `storage` reads the warehouse without the server."""
    name = f"u{uuid.uuid4().hex[:8]}"
    token = server.add_user(name)
    server.grant(name, "CREATEDATABASE")
    storage = Cenote(server.folder)
    return SimpleNamespace(db=name, table=f"{name}.t", storage=storage, **clients(server, peers, token))


def ids(reader, table, **selectors):
    return sorted(row["id"] for row in reader.read(table, **selectors))


def commits_served(server, user):
    return sum(f" {user} POST " in line and "/commit 200" in line for line in server.log.splitlines())


@pytest.mark.parametrize("name", ["java", "pypaimon"])
def test_a_tables_life_from_creation_to_fast_forward(server, team, name):
    client, table = getattr(team, name), team.table
    client.create(table, "id INT, a STRING")
    assert server("GET", route(table))["owner"] == team.db
    client.write(table, records("id a", (1, "é")))
    client.tag(table, "v1")
    client.alter(table, ("add-column", "n", "BIGINT"), ("rename-column", "a", "b"))
    client.write(table, records("id b n", (2, "x", 2**40)))
    for reader in (client, team.storage):
        assert_same_rows(reader.read(table), records("id b n", (1, "é", None), (2, "x", 2**40)))
    assert ids(client, table, tag="v1") == [1]

    client.tag(table, "v2")
    client.branch(table, "dev", tag="v2")
    client.write(f"{table}$branch_dev", records("id b n", (3, "y", 3)))
    assert (ids(client, table), ids(client, table, branch="dev")) == ([1, 2], [1, 2, 3])
    client.fast_forward(table, "dev")
    client.write(table, records("id b n", (4, "z", 4)))
    assert ids(client, table) == ids(team.storage, table) == [1, 2, 3, 4]
    assert [tag["tag_name"] for tag in team.cenote.rows("tag", "list", table)] == ["v1", "v2"]
    assert commits_served(server, team.db) == 4

    client.rollback(table, 2)
    assert ids(team.cenote, table) == [1, 2]


def test_a_tables_life_in_rusts_sql(server, team):
    """It has no statement that makes a branch or fast-forwards one."""
    rust, table = team.rust, team.table
    rust.sql(team.db, "CREATE TABLE t (id INT, a STRING)")
    assert server("GET", route(table))["owner"] == team.db
    rust.sql(team.db, "INSERT INTO t VALUES (1, 'é')")
    rust.sql(team.db, f"CALL sys.create_tag(table => '{table}', tag => 'v1')")
    rust.sql(team.db, "ALTER TABLE t ADD COLUMN n BIGINT")
    rust.sql(team.db, "INSERT INTO t VALUES (2, 'x', 7)")
    for rows in (rust.sql(team.db, "SELECT * FROM t"), team.storage.read(table)):
        assert_same_rows(rows, records("id a n", (1, "é", None), (2, "x", 7)))
    assert ids(rust, table, tag="v1") == ids(team.cenote, table, tag="v1") == [1]
    assert commits_served(server, team.db) == 2

    team.cenote("branch", "create", table, "dev")
    team.cenote.write(table, records("id a n", (3, "y", 8)), "--branch", "dev")
    assert (ids(rust, table), ids(rust, table, branch="dev")) == ([1, 2], [1, 2, 3])
    team.cenote("branch", "fast-forward", table, "dev")
    assert ids(rust, table) == [1, 2, 3]


def test_all_clients_upsert_into_one_table(team):
    everyone, expected = [team.java, team.pypaimon, team.rust, team.cenote], {}
    team.cenote("db", "create", team.db)
    team.cenote.create(team.table, "id INT, p STRING, v STRING", ["id", "p"], ["p"], {"bucket": 1})
    for turn, writer in enumerate(everyone):
        rows = [{"id": number, "p": ("a b", "c")[number % 2], "v": writer.name} for number in range(turn, turn + 3)]
        writer.write(team.table, rows)
        expected |= {row["id"]: row for row in rows}
    for reader in (*everyone, team.storage):
        assert_same_rows(reader.read(team.table), list(expected.values()))


@pytest.mark.parametrize("name", ["java", "pypaimon", "rust"])
def test_a_reader_reads_and_cannot_write(server, peers, team, name):
    team.cenote.write(team.table, [{"id": 1}], "--create")
    reader = clients(server, peers, server.add_user(f"{team.db}-reader"))[name]
    server.grant(f"{team.db}-reader", "SELECT", team.table)
    files = sorted(team.storage.table_path(team.table).rglob("*"))
    assert ids(reader, team.table) == [1]
    with pytest.raises(PeerError, match=r"AccessDenied|ACCESS_DENIED"):
        reader.write(team.table, [{"id": 2}])
    assert sorted(team.storage.table_path(team.table).rglob("*")) == files
