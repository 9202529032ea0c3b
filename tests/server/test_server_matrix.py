"""Every route, for no token, a stranger, a reader, a writer and an admin."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from support import ROOT
from support.served import ADMIN_TOKEN, Served, resource
from support.served_tables import (
    FUNCTION,
    MANAGED,
    VIEW,
    create,
    identifier,
    latest,
    next_snapshot,
    renaming,
    schema,
    set_option,
    unique,
)

CALLERS = ["nobody", "stranger", "reader", "writer", "admin"]
ANYONE, READER, WRITER, ADMIN = CALLERS[1:]
UNSUPPORTED = "unsupported"
DAY = [{"day": "mon"}]
CHANGE = set_option("k", "v")


def grant(world):
    return {"principal": "bystander", "access": "SELECT", "resource": resource(f"{world.db}.t")}


# For each route: the least caller who may use it, and the body, or what makes it from the world.
MATRIX = {
    "GET_CONFIG": (ANYONE, None),
    "LIST_DATABASES": (ANYONE, None),
    "CREATE_DATABASE": (ADMIN, lambda world: {"name": unique()}),
    "GET_DATABASE": (READER, None),
    "ALTER_DATABASE": (ADMIN, {"updates": {"k": "v"}}),
    "DROP_DATABASE": (ADMIN, None),
    "REGISTER_TABLE": (ADMIN, lambda world: {"identifier": identifier(f"{world.db}.new"), "path": world.external()}),
    "LIST_TABLES": (READER, None),
    "LIST_TABLE_DETAILS": (READER, None),
    "LIST_ALL_TABLES": (ANYONE, None),
    "CREATE_TABLE": (ADMIN, lambda world: {"identifier": identifier(f"{world.db}.new"), "schema": schema()}),
    "GET_TABLE": (READER, None),
    "GET_TABLE_BY_ID": (READER, None),
    "ALTER_TABLE": (ADMIN, CHANGE),
    "DROP_TABLE": (ADMIN, None),
    "RENAME_TABLE": (ADMIN, lambda world: renaming(f"{world.db}.t", f"{world.db}.new")),
    "REPLACE_TABLE": (ADMIN, {"schema": schema()}),
    "ROLLBACK_SCHEMA": (ADMIN, {"schemaId": 0}),
    "AUTH_TABLE_QUERY": (READER, {}),
    "GET_TABLE_TOKEN": (READER, None),
    "COMMIT_TABLE": (WRITER, lambda world: {"snapshot": next_snapshot(latest(world.server, f"{world.db}.t"))}),
    "ROLLBACK_TO_SNAPSHOT": (WRITER, {"instant": {"type": "snapshot", "snapshotId": 1}}),
    "GET_TABLE_SNAPSHOT": (READER, None),
    "LIST_SNAPSHOTS": (READER, None),
    "GET_VERSION_SNAPSHOT": (READER, None),
    "LIST_PARTITIONS": (READER, None),
    "LIST_PARTITIONS_BY_NAMES": (READER, {"specs": DAY}),
    "LIST_PARTITIONS_BY_FILTER": (READER, {}),
    "CREATE_PARTITIONS": (WRITER, {"partitionSpecs": [{"day": "tue"}]}),
    "DROP_PARTITIONS": (WRITER, {"partitionSpecs": DAY}),
    "MARK_DONE_PARTITIONS": (WRITER, {"specs": DAY}),
    "LIST_BRANCHES": (READER, None),
    "CREATE_BRANCH": (WRITER, {"branch": "new"}),
    "DROP_BRANCH": (WRITER, None),
    "FAST_FORWARD_BRANCH": (WRITER, {}),
    "RENAME_BRANCH": (WRITER, {"toBranch": "new"}),
    "LIST_TAGS": (READER, None),
    "CREATE_TAG": (WRITER, {"tagName": "new"}),
    "GET_TAG": (READER, None),
    "DROP_TAG": (WRITER, None),
    "LIST_CONSUMERS": (READER, None),
    "RESET_CONSUMER": (WRITER, {"consumerId": "job", "nextSnapshotId": 1}),
    "LIST_VIEWS": (READER, None),
    "LIST_VIEW_DETAILS": (READER, None),
    "LIST_ALL_VIEWS": (ANYONE, None),
    "CREATE_VIEW": (ADMIN, lambda world: {"identifier": identifier(f"{world.db}.new"), "schema": VIEW}),
    "GET_VIEW": (READER, None),
    "ALTER_VIEW": (ADMIN, CHANGE),
    "DROP_VIEW": (ADMIN, None),
    "RENAME_VIEW": (ADMIN, lambda world: renaming(f"{world.db}.v", f"{world.db}.new")),
    "LIST_FUNCTIONS": (READER, None),
    "LIST_FUNCTION_DETAILS": (READER, None),
    "LIST_ALL_FUNCTIONS": (ANYONE, None),
    "CREATE_FUNCTION": (ADMIN, {"name": "new", **FUNCTION}),
    "GET_FUNCTION": (READER, None),
    "ALTER_FUNCTION": (ADMIN, CHANGE),
    "DROP_FUNCTION": (ADMIN, None),
    "LIST_PERMISSIONS": (ANYONE, None),
    "GRANT_PERMISSION": (ADMIN, grant),
    "REVOKE_PERMISSION": (ADMIN, grant),
    "LIST_USERS": (ADMIN, None),
    "ADD_USER": (ADMIN, {"name": "new", "admin": True}),
    "ROTATE_USER": (ADMIN, {}),
    "REVOKE_USER": (ADMIN, None),
    **dict.fromkeys(["LIST_POLICIES", "CREATE_POLICY", "DROP_POLICY"], (UNSUPPORTED, None)),
    **dict.fromkeys(["LIST_LABELS", "GET_LABEL", "UPSERT_LABEL", "DELETE_LABEL"], (UNSUPPORTED, None)),
    **dict.fromkeys(["LIST_SEMANTIC_VIEWS", "GET_SEMANTIC_VIEW"], (UNSUPPORTED, None)),
    **dict.fromkeys(["UPSERT_SEMANTIC_VIEW", "DELETE_SEMANTIC_VIEW"], (UNSUPPORTED, None)),
}
SOURCE = (ROOT / "src/catalog/rest/wire/routes.c").read_text()


def routes():
    """The method and the pattern of each route that the product knows."""
    bases = {"": "", "IN_CATALOG": "/v1/default", "IN_DATABASE": "/v1/default/databases/{database}"}
    bases["IN_TABLE"] = bases["IN_DATABASE"] + "/tables/{table}"
    found = re.findall(r'\[CN_ROUTE_(\w+)\] = \{"(\w+)",\s+(\w*)\s*(?:"(.*?)")?,', SOURCE)
    return {name: (method, bases[base] + rest) for name, method, base, rest in found}


class World:
    """A database with one of everything, which a reader and a writer have been granted."""

    def __init__(self, server, template):
        self.server, self.template, self.db = server, template, unique()
        shutil.copytree(template, server.warehouse / f"{self.db}.db" / "t")
        create(server, "view", f"{self.db}.v")
        create(server, "function", f"{self.db}.f")
        server.grant("reader", "SELECT", f"{self.db}.*")
        server.grant("writer", "UPDATE", f"{self.db}.*")
        self.names = {"database": self.db, "table": "t", "view": "v", "function": "f", "semanticView": "s"}
        self.names |= {"version": "1", "branch": "side", "tag": "first", "user": "leaver"}
        self.names["id"] = server("GET", f"databases/{self.db}/tables/t")["id"]

    def external(self):
        return str(shutil.copytree(self.template, self.server.folder / "outside" / unique()))

    def everything(self):
        """The state, and this database's files."""
        with closing(sqlite3.connect(self.server.warehouse / ".cenote/catalog/catalog.sqlite")) as state:
            tables = [name for (name,) in state.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            rows = [state.execute(f"SELECT * FROM {name}").fetchall() for name in tables]
        files = (self.server.warehouse / f"{self.db}.db").rglob("*")
        return rows, {path: path.is_file() and path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """The server, the directory of a table to copy, and each caller's token."""
    folder = tmp_path_factory.mktemp("matrix")
    with Served(folder, "--allow-root", folder / "outside") as server:
        cenote = server.cenote()
        cenote.create("t", "id INT, day STRING", partition_by=["day"], options=MANAGED)
        cenote.write("t", [{"id": 1, "day": "mon"}])
        server("POST", "databases/default/tables/t/tags", {"tagName": "first"})
        server("POST", "databases/default/tables/t/branches", {"branch": "side", "fromTag": "first"})
        tokens = {name: server.add_user(name) for name in ("stranger", "reader", "writer", "bystander")}
        yield server, server.warehouse / "default.db/t", tokens | {"nobody": None, "admin": ADMIN_TOKEN}


@pytest.fixture(scope="module")
def unchanging(stage):
    return World(*stage[:2])


def test_the_matrix_has_every_route():
    assert set(MATRIX) == set(routes()) == set(re.findall(r"\[CN_ROUTE_(\w+)\] = \{\s*\"", SOURCE))


@pytest.mark.parametrize("name", MATRIX)
def test_a_route_is_open_to_those_granted_and_to_no_others(stage, unchanging, name):
    server, template, tokens = stage
    (least, body), (method, pattern) = MATRIX[name], routes()[name]
    changes = least in (WRITER, ADMIN)
    world = World(server, template) if changes else unchanging
    if "{user}" in pattern:
        world.names["user"] = unique()
        server.add_user(world.names["user"])

    def send(caller):
        given = body(world) if callable(body) else body
        return server.request(method, pattern.format(**world.names), given, tokens[caller])

    allowed = [] if least == UNSUPPORTED else CALLERS[CALLERS.index(least) :]
    before = world.everything()
    for caller in CALLERS[: len(CALLERS) - len(allowed)]:
        expected = 401 if caller == "nobody" else 501 if least == UNSUPPORTED else 403
        answer = send(caller)
        assert (caller, answer.status, answer.json["code"]) == (caller, expected, expected), answer
    assert world.everything() == before
    for caller in allowed:
        if changes and caller != least:
            world = World(server, template)
        answer = send(caller)
        assert (caller, answer.status) == (caller, 200), answer
        if caller == "stranger":
            assert world.db.encode() not in answer.content
        elif least == ANYONE and name != "GET_CONFIG":
            assert world.db.encode() in answer.content
