"""The four branch operations on the wire: what is sent, and what each reply becomes."""

import json
import shutil

import pytest

from support.http_mock import Reply
from support.rest_catalog import TOKEN, refusal, reply

TABLE = "/v1/p/databases/db/tables/t"
ROUTES = {"list": "GET branches", "create": "POST branches", "drop": "DELETE b", "forward": "POST forward"}
CHANGES = ["create", "drop", "forward"]


def attempt(shell, server, op, answer, **arguments):
    server.script[ROUTES[op]] = answer
    shell.connect(server)
    return shell(op, name="b", **arguments)


def test_resolved_options_need_no_handshake(shell, server):
    shell.ok("catalog", uri=server.url, options={"config_required": "false", "prefix": "given", "token": TOKEN})
    assert server.requests == []
    shell.ok("table", name="db.t")
    shell.ok("list")
    table = "/v1/given/databases/db/tables/t"
    assert [request.target for request in server.requests] == [table, f"{table}/branches"]


@pytest.mark.parametrize("tag", [None, "v1", "版本 1/é"])
def test_create_sends_the_tag_as_it_is(shell, server, tag):
    shell.connect(server)
    shell.ok("create", name="b", tag=tag)
    [request] = server.requests
    assert (request.method, request.target) == ("POST", f"{TABLE}/branches")
    assert json.loads(request.body) == {"branch": "b", "fromTag": tag}


def test_only_fast_forward_has_a_body_and_no_file_is_touched(shell, server):
    shutil.rmtree(server.folder)
    shell.connect(server)
    for op in ("forward", "list", "drop"):
        shell.ok(op, name="b")
    assert [(request.method, request.target, request.body) for request in server.requests[:3]] == [
        ("POST", f"{TABLE}/branches/b/forward", b"{}"),
        ("GET", f"{TABLE}/branches", b""),
        ("DELETE", f"{TABLE}/branches/b", b""),
    ]
    assert {request.method for request in server.requests[3:]} == {"GET"}  # looking for the branch's fork tag
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}
    assert not server.folder.exists()


def test_a_pair_keeps_its_dots_and_a_branch_is_part_of_the_segment(shell, server):
    server.add("a.b")
    shell.connect(server, table=None)
    shell.ok("table", database="x.y", name="a.b$branch_dev")
    shell.ok("list")
    assert server.requests[-1].target == "/v1/p/databases/x.y/tables/a.b%24branch_dev/branches"


def test_each_name_is_one_form_encoded_segment(shell, server):
    server.add("t ?#一*~")
    server.config = {"overrides": {"prefix": "a/b c"}}
    shell.connect(server, table=None)
    shell.ok("table", database="d+%", name="t ?#一*~")
    shell.ok("forward", name="name /?#一")
    assert server.requests[-1].target == (
        "/v1/a%2Fb+c/databases/d%2B%25/tables/t+%3F%23%E4%B8%80*%7E/branches/name+%2F%3F%23%E4%B8%80/forward"
    )


def test_the_list_keeps_the_order_of_the_server(shell, server):
    assert attempt(shell, server, "list", reply({"branches": ["z", "main", "a"]})).result == ["z", "main", "a"]


@pytest.mark.parametrize("body", [{}, {"branches": None}])
def test_a_list_that_is_not_there_is_empty(shell, server, body):
    assert attempt(shell, server, "list", reply(body)).result == []


@pytest.mark.parametrize("op", CHANGES)
def test_the_body_of_a_success_is_ignored(shell, server, op):
    for answer in (Reply(204), Reply(200, "OK"), Reply(200), Reply(200, "<p>done"), Reply(200, "{}")):
        assert attempt(shell, server, op, answer).status == "ok"
        assert len(server.sent(ROUTES[op])) == 1


@pytest.mark.parametrize("op", ["drop", "forward"])
def test_a_branch_that_would_change_the_route_is_never_sent(shell, server, op):
    shell.connect(server)
    assert {shell(op, name=name).status for name in ("", " \t", ".", "..")} == {"invalid"}
    assert server.requests == []


def test_a_bad_identifier_is_never_sent(shell, server):
    shell.connect(server, table=None)
    pairs = [("..", "t"), ("db", "."), ("", "t"), ("db", ""), (None, ".table"), (None, "db."), (None, "db.t$a$b$c")]
    assert {shell("table", database=database, name=name).status for database, name in pairs} == {"invalid"}
    assert server.requests == []


def test_a_system_table_has_no_branches(shell, server):
    shell.connect(server, table="db.t$snapshots")
    assert {shell(op, name="b").status for op in ROUTES} == {"invalid"}
    assert server.requests == []


@pytest.mark.parametrize(
    ("op", "answer", "expected", "words"),
    [
        ("create", refusal(404, "TABLE", "x"), ("not found", 404, "TABLE", "db.t"), "table db.t does not exist"),
        ("create", refusal(404, "TAG", "x"), ("not found", 404, "TAG", "v1"), "tag v1 does not exist"),
        ("create", refusal(409, "BRANCH", "x"), ("already exists", 409, "BRANCH", "b"), "branch b already exists"),
        ("create", refusal(400, message="no digits"), ("invalid", 400, "", ""), "no digits"),
        ("create", refusal(404, "DATABASE", "db"), ("not found", 404, "DATABASE", "db"), "No such resource"),
        ("drop", refusal(404, "TABLE", "x"), ("not found", 404, "BRANCH", "b"), "branch b does not exist"),
        ("forward", refusal(404, "TABLE", "x"), ("not found", 404, "BRANCH", "b"), "branch b does not exist"),
        ("list", refusal(404), ("not found", 404, "TABLE", "db.t"), "table db.t does not exist"),
        *[(op, refusal(403), ("denied", 403, "", ""), "Forbidden") for op in ROUTES],
        *[(op, refusal(501), ("unsupported", 501, "", ""), "the server says no") for op in ROUTES],
    ],
)
def test_a_refusal_is_put_in_the_callers_names(shell, server, op, answer, expected, words):
    failure = attempt(shell, server, op, answer, tag="v1")
    assert (failure.status, failure.code, failure.type, failure.name) == expected
    assert words in failure.message
    assert len(server.requests) == 1


@pytest.mark.parametrize("answer", [refusal(501), Reply(404, "no such route"), Reply(405)])
def test_rename_is_unsupported_where_the_server_lacks_it(shell, server, answer):
    server.script["POST rename"] = answer
    shell.connect(server)
    failure = shell("rename", name="b")
    assert (failure.status, failure.code) == ("unsupported", answer.status)
    assert json.loads(server.requests[0].body) == {"toBranch": "renamed"}


def test_a_rename_counts_only_if_the_list_shows_it(shell, server):
    shell.connect(server)
    listings = [reply({"branches": ["b"]}), refusal(403), reply({"branches": ["renamed"]})]
    server.script["GET branches"] = listings
    assert [shell("rename", name="b").status for _ in range(3)] == ["unsupported", "outcome unknown", "ok"]


def forked(client, server):
    """Leaves the branch b on the store, one commit ahead of main."""
    client.create("db.f", "id INT")
    path = server.folder / "f"
    client.write(str(path), [{"id": 1}])
    client("branch", "create", path, "b")
    client.write(str(path), [{"id": 2}], "--branch", "b")


def test_the_command_forwards_without_discard_only_under_the_servers_guard(client, server):
    forked(client, server)
    claim = ("-o", "cenote.guarded-fast-forward=true")
    assert "branch merge" in client("branch", "fast-forward", "db.f", "b", *claim, status=1).stderr
    assert server.sent("POST forward") == []
    client("branch", "fast-forward", "db.f", "b", "--discard")
    server.config["defaults"]["cenote.guarded-fast-forward"] = "true"
    client("branch", "fast-forward", "db.f", "b")
    assert [json.loads(request.body) for request in server.sent("POST forward")] == [{}, {"guarded": True}]
    server.script["POST forward"] = refusal(409, message="main has moved on")
    assert "main has moved on" in client("branch", "fast-forward", "db.f", "b", status=3).stderr
