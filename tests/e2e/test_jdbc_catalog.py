"""The JDBC catalog and its lock, on SQLite and on PostgreSQL."""

import contextlib
import fcntl
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from support.command import Cenote
from support.databases import PASSWORD, USER
from support.layout import file_names
from support.rows import records

LOCKS = "paimon_distributed_locks"


@pytest.fixture
def jdbc(database, tmp_path):
    return Cenote(tmp_path, options=database.options | {"lock.enabled": "true"})


def names(cenote, *arguments):
    return cenote(*arguments, "--format", "csv").stdout.splitlines()[1:]


def hold(database, lock_id, age=0, lease=600):
    database.query(f"INSERT INTO {LOCKS} VALUES ('{lock_id}', {database.seconds_ago(age)}, {lease})")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def stalled_with_the_lock(jdbc, database, *arguments):
    """The directory's lock comes second, so holding it stalls a command on `t` with the catalog's lock in hand."""
    directory = os.open(jdbc.table_path("t"), os.O_RDONLY)
    fcntl.flock(directory, fcntl.LOCK_EX)
    outcome = {}
    with jdbc.start(*arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: database.query(f"SELECT * FROM {LOCKS}"))
            yield outcome
        finally:
            os.close(directory)
        outcome |= {"stderr": process.stderr.read(), "status": process.wait()}


def test_names_live_in_the_database_and_files_in_the_warehouse(jdbc, database):
    jdbc("db", "create", "it's", "--set", "owner=ops")
    jdbc("db", "create", "it's", status=1)
    jdbc.create("shop.t", "id INT, p INT", ["id", "p"], ["p"], {"bucket": 2})
    jdbc.write("shop.t", [{"id": 1, "p": 2}])
    assert names(jdbc, "db", "list") == ["it's", "shop"]
    assert sorted(database.query("SELECT * FROM paimon_database_properties WHERE database_name = 'it''s'")) == [
        ("jdbc", "it's", "exists", "true"),
        ("jdbc", "it's", "location", f"{jdbc.warehouse}/it's.db"),
        ("jdbc", "it's", "owner", "ops"),
    ]
    jdbc("alter", "shop.t", "set", "note=kept")
    jdbc("rename", "shop.t", "it's.größe")
    assert database.query("SELECT * FROM paimon_tables") == [("jdbc", "it's", "größe")]
    copied = database.query("SELECT property_key, property_value FROM paimon_table_properties WHERE table_name <> 't'")
    assert dict(copied) == {"bucket": "2", "bucket-key": "id", "note": "kept", "partition": "p", "primary-key": "id,p"}
    assert jdbc.read("it's.größe") == [{"id": 1, "p": 2}]
    assert "does not exist" in jdbc("read", "shop.t", status=1).stderr
    assert "does not exist" in jdbc("-o", "catalog-key=other", "read", "it's.größe", status=1).stderr
    assert "--cascade" in jdbc("db", "drop", "it's", "--yes", status=1).stderr
    jdbc("db", "drop", "it's", "--yes", "--cascade")
    assert names(jdbc, "db", "list") == ["shop"]
    assert file_names(jdbc.warehouse) == []
    for table in ("paimon_tables", "paimon_table_properties", LOCKS):
        assert database.query(f"SELECT * FROM {table}") == []


def test_a_directory_that_the_catalog_does_not_list_is_left_alone(jdbc, cenote, database):
    cenote.create("stranger", "id INT")
    cenote.write("stranger", records("id", 1))
    jdbc.create("t", "id INT")
    database.query("INSERT INTO paimon_tables VALUES ('jdbc', 'default', '..')")
    assert names(jdbc, "ls", "default") == names(cenote, "ls", "default")[1:]
    assert "does not list" in jdbc("create", "stranger", "--schema", "id INT", status=1).stderr
    assert "does not list" in jdbc("rename", "t", "stranger", status=1).stderr
    assert "does not exist" in jdbc("drop", "stranger", "--yes", status=1).stderr
    jdbc("db", "drop", "default", "--cascade", "--yes")
    assert cenote.read("stranger") == records("id", 1)


def test_a_create_or_rename_that_was_cut_short_is_finished_by_a_rerun(jdbc, cenote):
    cenote.create("t", "id INT")
    jdbc("create", "t", "--schema", "other INT", status=1)
    jdbc.create("t", "id INT")
    jdbc.write("t", records("id", 1))
    cenote("rename", "t", "u")
    assert "cut short" in jdbc("read", "t", status=1).stderr
    jdbc("rename", "t", "elsewhere", status=1)
    jdbc("rename", "t", "u")
    assert jdbc.read("u") == records("id", 1)


def test_of_racing_creators_without_a_lock_exactly_one_wins(database, tmp_path):
    jdbc = Cenote(tmp_path, options=database.options)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: jdbc("create", "d.t", "--schema", f"c{n} INT", status=None), range(6)))
    (winner,) = [n for n, result in enumerate(results) if result.status == 0]
    assert all("already exists" in result.stderr for result in results if result.status)
    assert jdbc("read", "d.t").stdout == f"c{winner}\n"


def test_each_change_waits_for_the_lock_id_that_java_uses(jdbc, database):
    jdbc.create("t", "id INT")
    jdbc.write("t", records("id", 1))
    jdbc("branch", "create", "t", "b")
    jdbc.write("t$branch_b", records("id", 2))
    (jdbc.folder / "in.csv").write_text("id\n3\n")
    before = file_names(jdbc.warehouse)
    jdbc.options["lock-acquire-timeout"] = "20ms"
    on_branch = ["write t in.csv --branch b", "alter t$branch_b set a=b"]
    on_main = ["write t in.csv", "alter t set a=b", "tag create t v", "tag drop t cenote-fork-b", "drop t --yes"]
    on_main += ["branch create t c --empty", "branch drop t b --yes", "branch rename t b c", "rename t u"]
    on_main += ["branch fast-forward t b", "rollback t --snapshot 1 --yes", "restore t --snapshot 1"]
    blocked = {"t": on_main + on_branch, "t$branch_b": on_branch, "u": ["rename t u", "create u --schema a\tINT"]}
    for name, commands in blocked.items():
        hold(database, f"jdbc.default.{name}")
        for command in commands:
            assert f"take the lock jdbc.default.{name} in" in jdbc(*command.split(" "), status=1).stderr, command
        assert database.query(f"SELECT lock_id FROM {LOCKS}") == [(f"jdbc.default.{name}",)]
        assert jdbc.read("t") == records("id", 1)
        database.query(f"DELETE FROM {LOCKS}")
    assert file_names(jdbc.warehouse) == before


def test_a_lock_is_taken_over_only_after_its_own_lease(jdbc, database):
    jdbc.create("t", "id INT")
    hold(database, "jdbc.default.t", age=1000, lease=2000)
    jdbc.write("t", records("id", 1), "-o", "lock-acquire-timeout=20ms", status=1)
    database.query(f"UPDATE {LOCKS} SET expire_time_seconds = 900")
    jdbc.write("t", records("id", 2))
    assert jdbc.read("t") == records("id", 2)
    assert database.query(f"SELECT * FROM {LOCKS}") == []


def test_a_holder_that_lost_its_lease_stops_and_spares_its_successor(jdbc, database):
    jdbc.create("t", "id INT")
    jdbc.write("t", records("id", 1))
    jdbc("branch", "create", "t", "b")
    jdbc.write("t$branch_b", records("id", 2))
    before = file_names(jdbc.warehouse)
    with stalled_with_the_lock(jdbc, database, "branch", "fast-forward", "t", "b") as outcome:
        assert database.query(f"SELECT lock_id, expire_time_seconds FROM {LOCKS}") == [("jdbc.default.t", "480")]
        database.query(f"UPDATE {LOCKS} SET acquired_at = CURRENT_TIMESTAMP")
    assert "the lease on the lock jdbc.default.t is gone" in outcome["stderr"]
    assert outcome["status"] == 1
    assert file_names(jdbc.warehouse) == before
    assert len(database.query(f"SELECT * FROM {LOCKS}")) == 1


def test_a_lease_is_renewed_even_over_a_new_connection(postgresql, tmp_path):
    jdbc = Cenote(tmp_path, options=postgresql.options | {"lock.enabled": "true", "lock-acquire-timeout": "4s"})
    jdbc.create("t", "id INT")
    postgresql.query(f"CREATE RULE keep AS ON DELETE TO {LOCKS} DO INSTEAD NOTHING")
    with stalled_with_the_lock(jdbc, postgresql, "alter", "t", "set", "a=b") as outcome:
        # So that a slow machine cannot outlast it. A renewal sets it anew, from the time that has passed.
        postgresql.query(f"UPDATE {LOCKS} SET expire_time_seconds = 9999")
        ours = "FROM pg_stat_activity WHERE application_name = 'cenote' AND datname = current_database()"
        assert ("t",) in postgresql.query(f"SELECT pg_terminate_backend(pid) {ours}")
        time.sleep(1.1)
    assert outcome == {"stderr": "", "status": 0}
    assert 5 < int(postgresql.query(f"SELECT expire_time_seconds FROM {LOCKS}")[0][0]) < 9999


def test_a_local_warehouse_has_no_lock_unless_asked(database, tmp_path):
    jdbc = Cenote(tmp_path, options=database.options)
    jdbc("-o", "lock.enabled=true", "create", "t", "--schema", "id INT")
    hold(database, "jdbc.default.t")
    jdbc.write("t", records("id", 1))
    assert jdbc.read("t") == records("id", 1)


def test_postgresql_takes_the_settings_of_javas_driver(postgresql, tmp_path):
    postgresql.query("CREATE SCHEMA lake")
    servers = f"127.0.0.1:1,127.0.0.1:{postgresql.server.port}"
    uri = f"jdbc:postgresql://{servers}/{postgresql.name}?user={USER}&password={quote(PASSWORD)}&currentSchema=lake"
    jdbc = Cenote(tmp_path, options={"metastore": "jdbc", "uri": uri + "&prepareThreshold=0", "jdbc.user": "nobody"})
    jdbc.create("t", "id INT")
    assert postgresql.query("SELECT table_name FROM lake.paimon_tables") == [("t",)]
    assert "SSL" in jdbc("-o", f"uri={uri}&ssl=true", "ls", status=1).stderr


def test_ages_are_judged_in_the_zone_that_java_writers_use(postgresql, tmp_path):
    jdbc = Cenote(tmp_path, options=postgresql.options | {"lock.enabled": "true", "lock-acquire-timeout": "20ms"})
    jdbc.create("t", "id INT")
    postgresql.query(
        f"SET TIME ZONE 'Asia/Shanghai'; INSERT INTO {LOCKS} VALUES ('jdbc.default.t', now() - interval '1h', 9)"
    )
    jdbc.write("t", records("id", 1), status=1)
    jdbc.write("t", records("id", 2), "-o", "jdbc.timezone=Asia/Shanghai")
    assert jdbc.read("t") == records("id", 2)


def test_a_role_that_may_only_read_can_read(postgresql, tmp_path):
    jdbc = Cenote(tmp_path, options=postgresql.options)
    jdbc.create("t", "id INT")
    jdbc.write("t", records("id", 1))
    postgresql.query("CREATE ROLE reader LOGIN PASSWORD 'r'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
    jdbc.options = jdbc.options | {"jdbc.user": "reader", "jdbc.password": "r"}
    assert jdbc.read("t") == records("id", 1)
    assert "permission denied" in jdbc("create", "u", "--schema", "id INT", status=1).stderr
    assert "permission denied" in jdbc("drop", "t", "--yes", status=1).stderr
    assert "permission denied" in jdbc("rename", "t", "u", status=1).stderr
    assert jdbc.read("t") == records("id", 1)
    assert not jdbc.table_path("u").exists()


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        (None, "needs the option uri"),
        ("jdbc:mysql://127.0.0.1/d?password=hunter2", "jdbc:mysql: is not supported"),
        ("postgres://u:hunter2@127.0.0.1/d", "starts with jdbc:"),
        ("jdbc:postgresql://u:hunter2@127.0.0.1/d", "user before its host"),
        ("jdbc:postgresql://127.0.0.1:hunter2/d", "bad port"),
        ("jdbc:postgresql://127.0.0.1:1/d?password=hunter2%", "bad % escape"),
        ("jdbc:postgresql://127.0.0.1:1/d?password=hunter2", "Connection refused"),
        ("jdbc:postgresql://127.0.0.1:{port}/postgres?user=cenote&password=hunter2", "password authentication failed"),
        ("jdbc:sqlite::memory:", "must be a file"),
        ("jdbc:sqlite:no/such/folder.db?password=hunter2", "unable to open"),
        ("jdbc:sqlite:junk", "not a database"),
    ],
)
def test_a_bad_uri_is_explained_without_its_password(cenote, postgresql_server, uri, message):
    (cenote.folder / "junk").write_text("junk" * 100)
    cenote.options = {"metastore": "jdbc"} | ({"uri": uri.format(port=postgresql_server.port)} if uri else {})
    error = cenote("create", "t", "--schema", "id INT", status=1).stderr
    assert message in error
    assert "hunter2" not in error
    assert not cenote.warehouse.exists()
