"""Views and functions, which the catalog keeps in its state."""

import json

import pytest

from support.served_tables import FIELDS, create, renaming
from support.terminal import Terminal

SQL = {"type": "sql", "definition": "id + 1"}
VARIANTS = {
    "view": ("Dialect", {"dialect": "spark", "query": "SELECT 2"}, {"dialects": {"spark": "SELECT 2"}}),
    "function": ("Definition", {"name": "spark", "definition": SQL}, {"definitions": {"spark": SQL}}),
}


@pytest.mark.parametrize("kind", VARIANTS)
def test_changes_apply_all_or_none(server, db, kind):
    (noun, variant, expected), path = VARIANTS[kind], f"databases/{db}/{kind}s/x"
    create(server, kind, f"{db}.x")
    assert create(server, kind, f"{db}.x", status=409)["resourceType"] == kind.upper()

    def alter(*changes, status=200):
        return server("POST", path, {"changes": changes}, status=status)

    def stored():
        found = server("GET", path)
        return found.get("schema", found)

    add, comment = {"action": f"add{noun}", **variant}, {"action": "updateComment", "comment": "hello"}
    alter(add, comment, {"action": "setOption", "key": "k", "value": "v"})
    before = stored()
    assert before == before | expected | {"comment": "hello", "options": {"k": "v"}}
    assert before["fields" if kind == "view" else "inputParams"] == FIELDS
    remove = {"action": "removeOption", "key": "k"}
    assert alter(remove, add, status=409)["resourceType"] == noun.upper()
    alter(remove, {"action": "setOption", "key": "n", "value": 1}, status=400)
    alter(remove, {"action": "explode"}, status=400)
    assert stored() == before
    alter(remove, add | {"action": f"drop{noun}"})
    assert stored()["options"] == stored()[f"{noun.lower()}s"] == {}
    alter(add | {"action": f"update{noun}"}, status=404)
    server("DELETE", path)
    assert server("GET", path, status=404)["resourceType"] == kind.upper()


def test_a_renamed_view_keeps_its_id(server, db):
    for name in "ab":
        create(server, "view", f"{db}.{name}")
    before = server("GET", f"databases/{db}/views/a")["id"]
    server("POST", "views/rename", renaming(f"{db}.a", f"{db}.b"), status=409)
    server("POST", "views/rename", renaming(f"{db}.a", f"{db}.c"))
    assert server("GET", f"databases/{db}/views/c")["id"] == before
    assert server("GET", f"databases/{db}/views")["views"] == ["b", "c"]


@pytest.mark.parametrize("kind", VARIANTS)
def test_they_go_with_their_database(server, db, kind):
    create(server, kind, f"{db}.x")
    server("DELETE", f"databases/{db}")
    server("POST", "databases", {"name": db})
    assert server("GET", f"databases/{db}/{kind}s")[f"{kind}s"] == []


def test_a_dry_run_checks_the_renaming_of_a_view_and_changes_nothing(server, db):
    cenote = server.cenote()
    for name in "ab":
        create(server, "view", f"{db}.{name}")
    for old, new, cause in [("a", "b", "already exists"), ("x", "c", "does not exist"), ("a", "no.c", "database no")]:
        assert cause in cenote("view", "rename", f"{db}.{old}", new, "--dry-run", status=1).stderr
    assert "rename the view" in cenote("view", "rename", f"{db}.a", "c", "--dry-run").stderr
    assert [row["view"] for row in cenote.rows("view", "list", db)] == ["a", "b"]


def test_a_described_view_sends_no_controls_to_a_terminal(server, db):
    cenote, query = server.cenote(), "SELECT '\x1b\x7f\x9b\u202e'"
    cenote("view", "create", f"{db}.v", query, "--schema", "x INT")
    with Terminal(cenote, "view", "describe", f"{db}.v", stderr=None) as terminal:
        assert terminal.finish() == 0
    assert terminal.screen.replace("\n", "").isprintable()
    assert json.loads(terminal.screen)["schema"]["query"] == query
