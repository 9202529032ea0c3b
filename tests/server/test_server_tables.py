"""The routes that list, define, rename and drop databases and tables."""

import shutil

import pytest

from support.command import Cenote
from support.served import route
from support.served_tables import (
    FORMAT_TABLE,
    create,
    create_table,
    identifier,
    pages,
    prefix_of,
    renaming,
    schema,
    set_option,
    unique,
)

COLUMNS = "id INT, day STRING"
ROWS = [{"id": 1, "day": "mon"}]


@pytest.mark.parametrize("kind", ["table", "view", "function"])
def test_paging_and_patterns(server, db, kind):
    for name in ("b", "a_1", "ax1", "a", "c"):
        create(server, kind, f"{db}.{name}")
    path, field = f"databases/{db}/{kind}s", f"{kind}s"
    assert pages(server, path, field, 2) == [["a", "a_1"], ["ax1", "b"], ["c"]]
    assert pages(server, path, field, 5) == [["a", "a_1", "ax1", "b", "c"]]
    for pattern, names in {"a%25": ["a", "a_1", "ax1"], "a": ["a"], "a%5C_%25": ["a_1"], "z%25": []}.items():
        assert server("GET", f"{path}?{kind}NamePattern={pattern}")[field] == names
    details = pages(server, f"databases/{db}/{kind}-details?{kind}NamePattern=a%25", f"{kind}Details", 2)
    assert [[item["name"] for item in page] for page in details] == [["a", "a_1"], ["ax1"]]
    everywhere = pages(server, f"{kind}s?databaseNamePattern={db}", field, 4)
    assert everywhere[1:] == [[identifier(f"{db}.c")]]
    server("GET", f"{path}?{kind}NamePattern=%25a", status=400)
    server("GET", f"{path}?maxResults=many", status=400)


def test_databases(server, db):
    server("POST", "databases", {"name": f"{db}_2", "options": {"a": "1", "b": "2"}})
    assert server("POST", "databases", {"name": db}, status=409)["resourceType"] == "DATABASE"
    assert pages(server, f"databases?databaseNamePattern={db}%25", "databases", 1) == [[db], [f"{db}_2"]]
    changed = server("POST", f"databases/{db}_2", {"removals": ["a", "z"], "updates": {"c": "3"}})
    assert changed == {"removed": ["a"], "updated": ["c"], "missing": ["z"]}
    assert server("GET", f"databases/{db}_2")["options"] == {"b": "2", "c": "3"}
    for name in ("a*", "a/b", "..", " ", "x" * 201):
        server("POST", "databases", {"name": name}, status=400)


def test_a_renamed_table_keeps_its_id_and_rows_and_outlives_its_old_database(server, db):
    cenote, other = server.cenote(), unique()
    server("POST", "databases", {"name": other})
    create_table(server, f"{db}.t")
    create_table(server, f"{db}.stays")
    cenote.write(f"{db}.t", ROWS)
    before = server("GET", route(f"{db}.t"))
    server("POST", "tables/rename", renaming(f"{db}.t", f"{other}.u"))
    assert server("GET", f"databases/{db}/tables")["tables"] == ["stays"]
    server("DELETE", f"databases/{db}")
    assert [path.name for path in (server.warehouse / f"{db}.db").iterdir()] == ["t"]
    assert server("GET", f"databases?databaseNamePattern={db}")["databases"] == []
    after = server("GET", f"tables/id/{before['id']}")
    assert (after["database"], after["name"], after["path"]) == (other, "u", before["path"])
    assert cenote.read(f"{other}.u") == ROWS
    assert server("POST", "tables/rename", renaming(f"{other}.t", f"{other}.v"), status=404)["resourceType"] == "TABLE"


@pytest.mark.parametrize("name", ["a b+c", "表", "a*?", "a'\"", "50%", "a#b:c"])
def test_an_odd_name_works(server, db, name):
    create_table(server, f"{db}.{name}")
    server.cenote().write(f"{db}.{name}", ROWS)
    assert server.cenote().read(f"{db}.{name}") == ROWS
    assert server("GET", f"databases/{db}/tables")["tables"] == [name]
    assert not set(prefix_of(server, f"{db}.{name}")) & set("*?'\"%#:")


def test_replacing_keeps_the_id_and_the_past(server, db):
    cenote, path = server.cenote(), route(f"{db}.t")
    create_table(server, f"{db}.t", partitioned=True)
    cenote.write(f"{db}.t", ROWS)
    before = server("GET", path)["id"]
    assert server("GET", f"{path}/snapshot")["snapshot"]["recordCount"] == 1
    server("POST", f"{path}/replace", {"schema": schema() | {"fields": [{"id": 0, "name": "x", "type": "STRING"}]}})
    assert server("GET", path)["id"] == before
    assert server("GET", f"{path}/snapshot")["snapshot"]["recordCount"] == 0
    cenote.write(f"{db}.t", [{"x": "new"}])
    assert cenote.read(f"{db}.t") == [{"x": "new"}]
    assert cenote.read(f"{db}.t", snapshot=1) == ROWS
    server("POST", f"{path}/replace", {"schema": schema(FORMAT_TABLE)}, status=501)


def test_only_unused_schemas_roll_back(server, db):
    path = route(f"{db}.t")
    create_table(server, f"{db}.t")
    server("POST", path, set_option("k", "used"))
    server.cenote().write(f"{db}.t", ROWS)
    server("POST", path, set_option("k", "unused"))
    for schema_id, status, left in [(0, 400, "unused"), (9, 400, "unused"), (1, 200, "used")]:
        server("POST", f"{path}/rollback-schema", {"schemaId": schema_id}, status=status)
        assert server("GET", path)["schema"]["options"] == {"k": left}


def test_tables_in_the_warehouse_are_served_and_stay_readable_without_the_server(server):
    direct, db = Cenote(server.folder), unique()
    direct("db", "create", db)
    direct.create(f"{db}.t", COLUMNS)
    direct.write(f"{db}.t", ROWS)
    (server.warehouse / f"{db}.db" / "not-a-table").mkdir()
    server("POST", "databases", {"name": db}, status=409)
    create_table(server, f"{db}.t", status=409)
    assert server("GET", f"databases/{db}/tables")["tables"] == ["t"]
    server.cenote().write(f"{db}.t", ROWS)
    assert direct.read(f"{db}.t") == ROWS * 2
    server("DELETE", route(f"{db}.t"))
    assert not direct.table_path(f"{db}.t").exists()


def test_a_name_is_free_again_when_its_directory_has_gone(server, db):
    create_table(server, f"{db}.t")
    shutil.rmtree(server.warehouse / f"{db}.db/t")
    assert server("GET", route(f"{db}.t"), status=404)["resourceType"] == "TABLE"
    create_table(server, f"{db}.t")
    server("GET", route(f"{db}.t"))


def test_a_format_table(server, db):
    cenote, path = server.cenote(), route(f"{db}.f")
    create_table(server, f"{db}.f", FORMAT_TABLE, partitioned=True)
    create_table(server, f"{db}.t")
    cenote.write(f"{db}.f", ROWS)
    server("POST", path, set_option("k", "v"))
    assert cenote.read(f"{db}.f") == ROWS
    assert server("GET", path)["schema"]["options"] == FORMAT_TABLE | {"k": "v"}
    assert [item.name for item in (server.warehouse / f"{db}.db/f").iterdir()] == ["day=mon"]
    assert server("GET", f"databases/{db}/tables?tableType=format-table")["tables"] == ["f"]
    server("GET", f"{path}/snapshot", status=501)
    server("POST", path, set_option("type", "table"), status=400)
    server("DELETE", path)
    assert not (server.warehouse / f"{db}.db/f").exists()


def test_an_external_table_is_used_in_place_and_its_files_outlive_it(server, db, outside):
    cenote, place = server.cenote(), str(outside / db)
    create_table(server, f"{db}.t", {"path": place})
    cenote.write(f"{db}.t", ROWS)
    described = server("GET", route(f"{db}.t"))
    assert (described["isExternal"], described["path"]) == (True, place)
    server("GET", f"{route(f'{db}.t')}/token", status=501)
    server("DELETE", route(f"{db}.t"))
    server("POST", f"databases/{db}/register", {"identifier": identifier(f"{db}.again"), "path": place})
    assert cenote.read(f"{db}.again") == ROWS
    server("POST", f"databases/{db}/register", {"identifier": identifier(f"{db}.no"), "path": f"{place}2"}, status=400)
