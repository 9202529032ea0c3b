"""One JDBC catalog, used by Cenote and by Java Paimon."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import Cenote
from support.peers import PeerError
from support.rows import records

JAVA_COMMITS = int(os.environ.get("CENOTE_RACE_COMMITS", "15"))
LOCKING = {"lock.enabled": "true", "lock-check-max-sleep": "100ms"}


def both(database, java, folder):
    cenote = Cenote(folder, options=database.options | LOCKING)
    return cenote, java.on(cenote.warehouse, cenote.options)


def layout(database):
    if database.kind == "sqlite":
        query = "SELECT t.name, c.name, c.type, c.`notnull`, c.dflt_value, c.pk FROM sqlite_master t, "
        return sorted(database.query(query + "pragma_table_info(t.name) c WHERE t.type = 'table'"))
    query = "SELECT table_name, column_name, data_type, character_maximum_length, is_nullable, column_default "
    columns = database.query(query + "FROM information_schema.columns WHERE table_schema = 'public'")
    return sorted(columns + database.query("SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"))


def test_both_make_the_same_sql_tables_and_rows(database, java, tmp_path):
    cenote, locking = both(database, java, tmp_path)
    # Where Java finds the lock table already there, it leaves a query open, which shuts others out of a SQLite file.
    java = java.on(cenote.warehouse, database.options) if database.kind == "sqlite" else locking
    tables = ["paimon_tables", "paimon_database_properties", "paimon_table_properties"]
    seen = []
    for maker, user, reader in ((locking, cenote, java), (cenote, java, cenote)):
        maker.create("shop.t", "id INT, p INT", ["id", "p"], ["p"], {"bucket": 2})
        seen.append([layout(database), *(sorted(database.query(f"SELECT * FROM {table}")) for table in tables)])
        user.write("shop.t", records("id p", (1, 2)))
        assert reader.read("shop.t") == records("id p", (1, 2))
        cenote("db", "drop", "shop", "--cascade", "--yes")
        with pytest.raises(PeerError, match="does not exist"):
            java.read("shop.t")
        for table in [*tables, "paimon_views", "paimon_distributed_locks"]:
            database.query(f"DROP TABLE {table}")
    assert seen[0] == seen[1]


def test_racing_writers_under_one_postgresql_lock_lose_nothing(postgresql, java, tmp_path):
    cenote, java = both(postgresql, java, tmp_path)
    cenote.create("t", "writer INT, n INT", options={"write-only": "true"})
    # Each holder of the lock is noted, which shows that both took the same one.
    postgresql.query(
        "CREATE TABLE holders (lock_id TEXT, client TEXT);"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "INSERT INTO holders VALUES (NEW.lock_id, current_setting('application_name')); RETURN NEW; END $$;"
        "CREATE TRIGGER noting AFTER INSERT ON paimon_distributed_locks FOR EACH ROW EXECUTE FUNCTION note()"
    )
    java.read("t")
    done = threading.Event()

    def write_until_done(writer):
        count = 0
        while not done.is_set():
            cenote.write("t", records("writer n", (writer, count)))
            count += 1
        return count

    with ThreadPoolExecutor(2) as pool:
        ours = [pool.submit(write_until_done, writer) for writer in (1, 2)]
        try:
            for n in range(JAVA_COMMITS):
                java.write(
                    "t",
                    records("writer n", (0, n)),
                    options={"commit.max-retries": 999, "commit.max-retry-wait": "20ms"},
                )
        finally:
            done.set()
    counts = [JAVA_COMMITS, *(future.result() for future in ours)]
    print(f"commits by Java and by two Cenote writers: {counts}")
    expected = [(writer, n) for writer, count in enumerate(counts) for n in range(count)]
    for reader in (cenote, java):
        assert sorted((row["writer"], row["n"]) for row in reader.read("t")) == expected
    assert min(counts) > 0
    holders = postgresql.query("SELECT DISTINCT lock_id, client = 'cenote' FROM holders")
    assert sorted(holders) == [("jdbc.default.t", "f"), ("jdbc.default.t", "t")]
