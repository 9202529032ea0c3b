"""The handshake, errors, retries, paging and secrets of the REST client."""

import json
import socket

import pytest

from support.http_mock import Reply
from support.rest_catalog import TOKEN, refusal, reply


def listing(shell, server, answer):
    server.script["GET branches"] = answer
    shell.connect(server)
    return shell("list")


def test_defaults_yield_to_the_caller_and_the_caller_to_overrides(shell, server):
    server.config = {
        "defaults": {"prefix": "p", "a": "default", "b": "default", "header.X-From": "server"},
        "overrides": {"c": "override", "d": None},
    }
    given = {"token": TOKEN, "warehouse": "s3://b/w h", "b": "caller", "c": "caller", "d": "caller"}
    options = shell.ok("catalog", uri=f"{server.url}/", options=given)["options"]
    assert [options.get(key) for key in "abcd"] == ["default", "caller", "override", None]
    shell.ok("table", name="db.t")
    config, table = server.requests
    assert (config.path, config.query) == ("/v1/config", {"warehouse": "s3://b/w h"})
    assert (config.headers["authorization"], table.headers["x-from"]) == (f"Bearer {TOKEN}", "server")


def test_the_address_may_be_an_option_as_in_java(shell, server):
    shell.ok("catalog", uri="lake", options={"metastore": "rest", "uri": server.url.removeprefix("http://")})
    assert server.requests[0].query == {"warehouse": "lake"}


def test_a_body_without_a_code_takes_the_status(shell, server):
    failure = listing(shell, server, reply({"message": "ask Ann", "resourceType": "TABLE", "resourceName": "x"}, 403))
    assert (failure.status, failure.code, failure.type, failure.name) == ("denied", 403, "TABLE", "x")
    assert "ask Ann" in failure.message


def test_the_code_in_the_body_wins(shell, server):
    failure = listing(shell, server, reply({"code": 403, "message": "no"}, 500, x_request_id="r-17"))
    assert (failure.status, failure.code) == ("denied", 403)
    assert "Forbidden" in failure.message
    assert "r-17" in failure.message


@pytest.mark.parametrize(("status", "requests"), [(429, 6), (500, 1), (502, 1), (504, 1), (302, 1)])
def test_other_statuses_keep_their_number_and_their_text(shell, server, status, requests):
    failure = listing(shell, server, Reply(status, "<h1>try later</h1>", {"location": "/elsewhere"}))
    assert (failure.code, len(server.requests)) == (status, requests)
    assert "<h1>try later</h1>" in failure.message


@pytest.mark.parametrize(
    "answer",
    [
        reply({"branches": "b"}),
        reply({"branches": [1]}),
        reply([]),
        Reply(200),
        Reply(200, b"\xff{"),
        Reply(fault="reset"),
    ],
)
def test_a_reply_that_cannot_be_used_has_code_zero(shell, server, answer):
    failure = listing(shell, server, answer)
    assert failure.status != "ok"
    assert (failure.code, failure.type, failure.name) == (0, "", "")


def test_a_refused_connection_has_code_zero(shell):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        failure = shell("catalog", uri=f"http://127.0.0.1:{unheard.getsockname()[1]}", options={})
    assert failure.status != "ok"
    assert (failure.code, failure.type, failure.slept) == (0, "", [])


@pytest.mark.parametrize("status", [429, 503])
def test_a_listing_is_tried_again_when_the_server_is_busy(shell, server, status):
    assert listing(shell, server, [Reply(status), reply({"branches": ["b"]})]).result == ["b"]
    assert len(server.requests) == 2


def test_a_server_that_stays_busy_gets_six_requests(shell, server):
    failure = listing(shell, server, Reply(503))
    assert "unavailable" in failure.message
    assert (len(server.requests), failure.slept) == (6, [1000, 2000, 4000, 8000, 16000])


@pytest.mark.parametrize(
    ("header", "delay"),
    [
        ("5", 5),
        ("Wed, 16 Apr 2025 03:45:16 GMT", 30),
        ("0", 1),
        ("-3", 1),
        ("Wed, 16 Apr 2025 03:00:00 GMT", 1),
        ("soon", 1),
    ],
)
def test_retry_after_is_honoured_if_it_lies_ahead(shell, server, header, delay):
    assert listing(shell, server, [Reply(429, headers={"Retry-After": header})]).slept == [delay * 1000]


@pytest.mark.parametrize(
    ("op", "route"), [("create", "POST branches"), ("drop", "DELETE b"), ("forward", "POST forward")]
)
def test_a_change_is_sent_once(shell, server, op, route):
    busy = [Reply(status, headers={"Retry-After": "1"}) for status in (429, 503)]
    for answer in [*busy, Reply(fault="close"), Reply(fault="reset")]:
        server.script[route] = answer
        shell.connect(server)  # which leaves a connection to reuse
        failure = shell(op, name="b")
        assert len(server.requests) == 1
        assert (failure.status == "outcome unknown") == (answer.fault is not None)
        assert failure.status != "ok"


@pytest.mark.parametrize("options", [{"header.X-A": "1\r\nX-B: 2"}, {"header.X A": "1"}, {"token": "a\nb"}])
def test_a_bad_header_fails_before_anything_is_sent(shell, server, options):
    failure = shell("catalog", uri=server.url, options=options)
    assert (failure.status, server.requests) == ("invalid", [])
    assert "Invalid REST request headers" in failure.message


def test_the_time_outs_are_three_minutes_unless_set(shell, server):
    assert shell.ok("catalog", uri=server.url, options={})["timeouts"] == [180_000, 180_000]
    server.script["GET config"] = Reply(fault="stall")
    assert shell("catalog", uri=server.url, options={"rest.read-timeout": "50 ms"}).status != "ok"


def test_a_listing_follows_its_pages_and_ends_at_an_empty_one(client, server):
    pages = [(["b"], "a b/&"), (["a"], "next"), ([], "more")]
    server.script["GET databases"] = [reply({"databases": names, "nextPageToken": token}) for names, token in pages]
    assert client.rows("db", "list") == [{"database": "a"}, {"database": "b"}]
    assert [request.query.get("pageToken") for request in server.sent("GET databases")] == [None, "a b/&", "next"]
    server.script["GET databases"] = reply({"databases": ["a"], "nextPageToken": "same"})
    assert "circle" in client("db", "list", status=1).stderr


def test_any_request_can_be_sent(client, server):
    server.script["GET permissions"] = Reply(200, '{"permissions":[]}')
    assert client("rest", "get", "permissions?resourceType=TABLE&principal=a%20b").stdout == '{"permissions":[]}\n'
    assert server.requests[-1].target == "/v1/p/permissions?resourceType=TABLE&principal=a%20b"
    client("rest", "POST", "/v1/{prefix}/labels/upsert", '{"key": "é"}')
    assert (server.requests[-1].target, json.loads(server.requests[-1].body)) == ("/v1/p/labels/upsert", {"key": "é"})
    server.requests.clear()
    for arguments in (
        ["DELETE", "databases/db/tables/t/branches/%2e%2e"],
        ["GET", "a//b"],
        ["POST", "a", "{"],
        ["PUT", "a"],
    ):
        client("rest", *arguments, status=1)
    assert {request.path for request in server.requests} <= {"/v1/config"}


@pytest.mark.parametrize(
    "fields",
    [{"path": "here"}, {"path": None}, {"schema": None}, {"schema": {"fields": 3}}, {"schemaId": "x"}, {"id": []}],
)
def test_a_damaged_table_reply_is_an_error(client, server, fields):
    server.tables["t"] |= fields
    assert "reply about table db.t" in client("read", "db.t", status=1).stderr


@pytest.mark.parametrize("signer", [None, "default", "openapi", "openapi-v4"])
def test_no_secret_is_shown_even_if_the_server_echoes_it(client, server, signer):
    secrets = {"dlf.access-key-id": "id-4711", "dlf.access-key-secret": "secret-4711", "dlf.security-token": "sts-4711"}
    if signer:
        client.options = {"token.provider": "dlf", "dlf.signing-algorithm": signer, "dlf.region": "cn-x", **secrets}
    server.config["defaults"] |= {"fs.oss.accessKeySecret": "oss-4711", "data-token.enabled": "true"}
    server.token = lambda _: {"token": {"s3.secret-key": "data-4711"}, "expiresAtMillis": 2**60}
    client.write("db.t", [{"id": 1}])
    server.tables["t"]["schema"]["options"] |= {"fs.oss.securityToken": "table-4711", "s3.access-key": "id-4711"}
    shown = client("describe", "db.t", "--verbose")
    server.script["GET token"] = Reply(200, '{"token": {"s3.secret-key": "data-4711"')
    damaged = client("read", "db.t", "--verbose", status=1)
    server.script["GET t"] = lambda request: refusal(401, message=" ".join(reversed(request.headers.values())))
    echoed = client("read", "db.t", "--verbose", status=1)
    assert "****" in echoed.stderr
    everything = shown.stdout + shown.stderr + damaged.stderr + echoed.stderr
    proof = server.requests[-1].headers["authorization"][-15:]
    assert [secret for secret in ("-4711", TOKEN, proof) if secret in everything] == []
