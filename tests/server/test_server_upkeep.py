"""Row changes and upkeep by the command, as a client that holds only a token; alone, and beside other clients."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import Cenote
from support.layout import data_files, file_names, snapshot_ids
from support.rows import assert_same_rows, records
from support.served import Served

TABLES = {
    "append": {},
    "keys": {"primary_key": ["id"], "options": {"bucket": 2}},
    "vectors": {"primary_key": ["id"], "options": {"bucket": 2, "deletion-vectors.enabled": "true"}},
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_writer_changes_rows_and_cleans_up_and_a_reader_cannot(server, db, user, kind):
    (name, token), table, direct = user, f"{db}.t", Cenote(server.folder)
    client, folder = server.cenote(token), direct.table_path(table)
    server.cenote().create(table, "id INT, v STRING", **TABLES[kind])
    for number in range(4):
        server.cenote().write(table, records("id v", (number, "old"), (number + 10, "old")))
    orphan = folder / "bucket-0" / "data-orphan-0.parquet"
    orphan.write_bytes(b"left by a failed write")
    work = [
        ("delete", table, "--where", "id >= 10 OR id = 0"),
        ("update", table, "--assign", "v = 'new'", "--where", "id = 2"),
        ("compact", table, "--full"),
        ("expire", table, "--keep", 1),
        ("vacuum", table, "--older-than", "0s", "--allow-recent"),
    ]
    server.grant(name, "SELECT", table)
    before = file_names(folder)
    for command in (*work[:2], *work[3:]):
        client(*command, status=1)
    assert file_names(folder) == before

    server.grant(name, "UPDATE", table)
    for command in work:
        assert orphan.exists()
        client(*command)
    for reader in (client, direct):
        assert_same_rows(reader.read(table), records("id v", (1, "old"), (2, "new"), (3, "old")))
    assert len(snapshot_ids(file_names(folder))) == 1
    assert len(data_files(folder)) == len(client.read(f"{table}$files"))
    client("verify", table, "--deep")


def test_clients_that_race_the_servers_upkeep_lose_nothing(tmp_path):
    def work(writer):
        name = f"writer{writer}"
        client = server.cenote(server.add_user(name))
        server.grant(name, "ALL", "default.*")
        for number in range(4):
            client.write("t", records("writer n", (writer, number)))
        client("delete", "t", "--where", f"writer = {writer} AND n = 0")
        client("alter", "t", "set", f"{name}=done")
        client("branch", "create", "t", name)
        server.request("GET", "/metrics")

    with Served(tmp_path, "--upkeep-every", "50ms") as server:
        options = {"bucket": 2, "write-only": "true", "snapshot.num-retained.max": 12}
        server.cenote().create("t", "writer INT, n INT", ["writer", "n"], options=options)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        expected = records("writer n", *((writer, number) for writer in range(4) for number in (1, 2, 3)))
        assert_same_rows(server.cenote().read("t"), expected)
        server.cenote()("verify", "t", "--deep")
