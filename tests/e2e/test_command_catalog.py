"""create, ls, rename, drop and db, with their guards."""

import json

import pytest

from support.orders import ids, make_orders, tree
from support.rows import records
from support.terminal import Terminal


def test_create_writes_the_definition(cenote):
    schema = "id BIGINT, `a,b` STRING, day DATE"
    flags = ["--schema", schema, "--primary-key", "id, `a,b`,day", "--partition-by", "day", "--set", "bucket=2"]
    assert cenote("create", "shop.t", *flags, "--comment", "sales").stdout == ""
    stored = json.loads((cenote.table_path("shop.t") / "schema/schema-0").read_text())
    assert [field["name"] for field in stored["fields"]] == stored["primaryKeys"] == ["id", "a,b", "day"]
    assert (stored["partitionKeys"], stored["options"], stored["comment"]) == (["day"], {"bucket": "2"}, "sales")
    assert "already exists" in cenote("create", "shop.t", *flags, status=1).stderr
    cenote("create", "shop.t", *flags, "--if-missing")


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("t", ["--schema", "id BIGGINT"], "BIGGINT"),
        ("t", ["--schema", "id INT", "--primary-key", "key"], "key"),
        ("d...", ["--schema", "id INT"], "could leave its directory"),
        ("`..`.t", ["--schema", "id INT"], "could leave its directory"),
        ("d. ", ["--schema", "id INT"], "blank"),
        ("sys.t", ["--schema", "id INT"], "reserves"),
        ("t$files", ["--schema", "id INT"], "system table"),
        ("t$branch_b", ["--schema", "id INT"], "branch"),
    ],
)
def test_a_refused_create_makes_nothing(cenote, table, flags, message):
    assert message in cenote("create", table, *flags, status=1).stderr
    assert tree(cenote.folder) == {}


def test_ls_shows_only_databases_and_tables(cenote):
    assert cenote.rows("ls") == []
    for table in ("b.two", "b.one", "t", "`x.y`.z"):
        cenote.create(table, "id INT")
    cenote("db", "create", "a")
    (cenote.warehouse / "notes").mkdir()
    (cenote.warehouse / "b.db" / "not-a-table").mkdir()
    expected = records("database table", ("a", None), ("b", "one"), ("b", "two"), ("default", "t"), ("x.y", "z"))
    assert cenote.rows("ls") == expected
    assert cenote("ls", "b").stdout == "database,table\nb,one\nb,two\n"
    assert cenote("db", "list", "--no-header").stdout == "a\nb\ndefault\nx.y\n"
    assert "database c does not exist" in cenote("ls", "c", status=1).stderr


def test_rename(cenote):
    make_orders(cenote)
    cenote.create("shop.taken", "id INT")
    assert "already exists" in cenote("rename", "shop.orders", "taken", status=1).stderr
    assert "database old does not exist" in cenote("rename", "shop.orders", "old.sales", status=1).stderr
    assert "does not exist" in cenote("rename", "shop.absent", "sales", status=1).stderr
    cenote("rename", "shop.orders", "sales")
    cenote("db", "create", "old")
    cenote("rename", "shop.sales", "old.sales")
    assert cenote.rows("ls") == records("database table", ("old", "sales"), ("shop", "taken"))
    assert ids(cenote, "old.sales") == [1, 2, 3]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("drop shop.orders", 2, "--yes"),
        ("drop warehouse/shop.db/orders", 2, "--yes"),
        ("db drop shop --cascade", 2, "--yes"),
        ("db drop shop --yes", 1, "--cascade"),
        ("drop shop.orders --dry-run", 0, "would drop"),
        ("drop shop.orders --dry-run --yes", 0, "would drop"),
        ("db drop shop --cascade --dry-run --yes", 0, "would drop"),
        ("rename shop.orders sales --dry-run", 0, "would rename"),
        ("create new.t --schema a\tINT --dry-run", 0, "would create"),
        ("drop shop.orders$files --yes", 1, "system table"),
        ("drop shop.orders$branch_b --yes", 1, "branch"),
        ("drop warehouse/shop.db --yes", 1, "does not exist"),
        ("drop ./ --yes", 1, "does not exist"),
        ("db drop .. --cascade --yes", 1, "could leave"),
        ("db create ../out", 1, "could leave"),
        ("db create shop", 1, "already exists"),
        ("db create shop --if-missing", 0, ""),
        ("db create other --set owner=me", 1, "cannot keep"),
        ("drop shop.absent --if-exists", 0, ""),
        ("db drop absent --if-exists", 0, ""),
    ],
)
def test_these_change_nothing(cenote, line, status, message):
    make_orders(cenote)
    before = tree(cenote.folder)
    assert message in cenote(*line.split(" "), input="yes\n", status=status).stderr
    assert tree(cenote.folder) == before


@pytest.mark.parametrize(("reply", "dropped"), [("y\n", True), ("YES\n", True), ("\n", False), ("\x04", False)])
@pytest.mark.parametrize("line", ["drop shop.orders", "db drop shop --cascade"])
def test_a_terminal_is_asked_first(cenote, line, reply, dropped):
    table = make_orders(cenote)
    with Terminal(cenote, *line.split()) as terminal:
        terminal.answer("[y/N]", reply)
        assert terminal.finish() == (0 if dropped else 1)
    assert cenote.table_path(table).exists() != dropped


@pytest.mark.parametrize("damaged", [False, True])
def test_drop_removes_a_whole_table(cenote, damaged):
    table = make_orders(cenote, "--partition-by", "region", "--primary-key", "id,region")
    if damaged:
        (cenote.table_path(table) / "schema/schema-0").write_text("{")
    assert cenote("drop", table, "--yes").stderr == ""
    assert tree(cenote.warehouse) == {"shop.db": None}
    cenote("db", "drop", "shop", "--yes")
    assert tree(cenote.warehouse) == {}


def test_drop_spares_what_is_not_the_tables(cenote):
    (cenote.folder / "work/drafts").mkdir(parents=True)
    (cenote.folder / "work/drafts/thesis.txt").write_text("precious")
    before = tree(cenote.folder)
    cenote("write", "./work", "-", "--create", input="id\n1\n")
    assert "drafts" in cenote("drop", "./work", "--yes").stderr
    assert tree(cenote.folder) == before


def test_db_drop_spares_what_is_not_a_table(cenote):
    make_orders(cenote)
    (cenote.warehouse / "shop.db/notes.txt").write_text("precious")
    assert "notes.txt is not a table" in cenote("db", "drop", "shop", "--cascade", "--yes", status=1).stderr
    assert tree(cenote.warehouse) == {"shop.db": None, "shop.db/notes.txt": b"precious"}
