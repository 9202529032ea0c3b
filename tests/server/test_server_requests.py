"""Who a request is from, and the answers to those that are too large or malformed."""

import json
import re
from contextlib import ExitStack, closing
from resource import RLIMIT_NOFILE, getrlimit, setrlimit

import pytest

from support.command import Cenote
from support.gateway import wait_until
from support.http_mock import MockServer, forward_to
from support.served import ADMIN_TOKEN, API, Served, resource, route
from support.served_tables import (
    FUNCTION,
    MANAGED,
    VIEW,
    create,
    create_table,
    identifier,
    latest,
    next_snapshot,
    renaming,
    schema,
    set_option,
)
from support.wire import Exchange

SIGNED_IN = f"Host: x\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\n"


@pytest.mark.parametrize("signer", ["default", "openapi", "openapi-v4"])
def test_an_access_key_signs_one_request_and_no_other(server, db, signer):
    key = server("POST", "cenote/users", {"name": db, "accessKey": True})
    server.grant(db, "ALL", db)
    options = {"token.provider": "dlf", "dlf.region": "cn-x", "dlf.signing-algorithm": signer}
    options |= {"dlf.access-key-id": key["accessKeyId"], "dlf.access-key-secret": key["accessKeySecret"]}
    forward = forward_to(server.port)
    with MockServer(forward) as proxy:
        cenote = Cenote(server.folder, proxy.url, options)
        cenote.create(f"{db}.é 字+", "id INT")
        cenote.write(f"{db}.é 字+", [{"id": 1}])
        Cenote(server.folder, proxy.url, options | {"dlf.access-key-secret": "wrong"})("db", "list", status=1)
    assert server("GET", route(f"{db}.é 字+"))["owner"] == db
    sent = next(request for request in proxy.requests if request.method == "POST" and request.path.endswith("tables"))
    assert forward(sent).status == 409
    undated = {
        name: re.sub(r"20\d\d", "2001", value, count=1) for name, value in sent.headers.items() if "date" in name
    }
    for change in (
        {"body": sent.body.replace(b'"id"', b'"di"')},
        {"target": sent.target.replace("/tables", "/views")},
        {"target": f"{sent.target}?a=b"},
        {"headers": sent.headers | undated},
    ):
        assert forward(type(sent)(**vars(sent) | change)).status == 401, change
    server("DELETE", f"cenote/users/{db}")
    assert forward(sent).status == 401


@pytest.mark.parametrize(
    "authorization",
    ["", "Bearer", "Bearer  ", f"Basic {ADMIN_TOKEN}", f"Bearer {ADMIN_TOKEN[:-1]}", "Bearer \xff", "acs ", "acs :"]
    + [
        f"{scheme}4-HMAC-SHA256 Credential={rest}" for scheme in ("DLF", "ACS") for rest in ("", "a/b/c,SignedHeaders=")
    ],
)
def test_a_broken_authorization(server, authorization):
    head = f"GET {API}/databases HTTP/1.1\r\nHost: x\r\nAuthorization: {authorization}\r\n\r\n"
    answer = Exchange(server.port, head.encode("latin-1")).finish()
    assert answer.status in (400, 401)
    assert json.loads(answer.body)["code"] == answer.status


@pytest.mark.parametrize(
    ("line", "headers", "status"),
    [
        (f"POST {API}/databases", f"Content-Length: {(8 << 20) + 1}\r\nExpect: 100-continue\r\n", 413),
        (f"GET {API}/databases?a={'x' * 17000}", "", 414),
        (f"GET {API}/databases", f"X-Long: {'x' * 33000}\r\n", 431),
        (f"GET {API}/databases/%zz", "", 400),
        (f"GET {API}/databases/a%00b", "", 400),
        (f"GET {API}/databases/%FF", "", 400),
        (f"GET {API}/databases?pageToken=%FF", "", 400),
        (f"GET {API}/databases/..", "", 400),
        (f"GET {API}/databases/{'%E5%AD%97' * 60}", "", 404),
        (f"GET {API}/databases/{'%E5%AD%97' * 1000}", "", 400),
        (f"GET {API}/databases/default/tables/x{'%E5%AD%97' * 1000}", "", 400),
        (f"GET {API}/databases/default/tables/t%24snapshots", "", 400),
        (f"GET {API}/nothing", "", 404),
        (f"PATCH {API}/databases", "", 404),
        ("GET /", "", 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_head(server, line, headers, status):
    answer = Exchange(server.port, f"{line} HTTP/1.1\r\n{SIGNED_IN}{headers}\r\n".encode()).finish()
    assert answer.status == json.loads(answer.body)["code"] == status, answer


@pytest.mark.parametrize("body", [b"{", b"[]", b"null", b"\xff", b'{"name": "\xe5"}', b'{"name": "a\\u0000b"}', b""])
def test_a_body_that_is_not_an_object_of_text(server, body):
    assert server("POST", "databases", body, status=400)["code"] == 400


def test_the_limits_of_a_body(server, db):
    def nested(depth):
        return b'{"x":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    server("POST", f"databases/{db}", nested(256))
    assert "256" in server("POST", f"databases/{db}", nested(257), status=400)["message"]
    server("POST", f"databases/{db}", b"{}".ljust(8 << 20))
    assert server("POST", f"databases/{db}", b"{}".ljust((8 << 20) + 1), status=413)["code"] == 413


def test_a_connection_past_the_limit_is_refused_until_another_ends(tmp_path):
    most = getrlimit(RLIMIT_NOFILE)[1]
    setrlimit(RLIMIT_NOFILE, (most, most))
    with Served(tmp_path) as server, ExitStack() as stack:
        held = [stack.enter_context(closing(server.connect())) for _ in range(1024)]
        for connection in held:
            connection.connect()
        held[-1].request("GET", "/healthz")
        assert held[-1].getresponse().status == 200
        assert server("POST", "databases", {"name": "x"}, status=429)["code"] == 429
        held[0].close()
        wait_until(lambda: server.request("GET", "databases").status == 200)


def test_bytes_that_are_not_http(server):
    assert Exchange(server.port, b"GET / HTTP/1.1\r\nX: ".ljust(128 << 10, b"x")).finish().status == 431
    assert Exchange(server.port, b"GET / NONSENSE/9\r\n\r\n").finish().status in range(400, 500)


def spoiled(value):
    """Copies of a JSON value, each with one part left out or of another shape."""
    yield from (None, -1, "", "字" * 400, [[]], {"x": []})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in spoiled(value[key]):
            copy = value.copy()
            copy[key] = part
            yield copy


def test_no_body_of_the_wrong_shape_is_the_servers_failure(server, db):
    path, day = route(f"{db}.t"), [{"day": "mon"}]
    create_table(server, f"{db}.t", MANAGED, partitioned=True)
    server.cenote().write(f"{db}.t", [{"id": 1, "day": "mon"}])
    create(server, "view", f"{db}.v")
    snapshot, new = next_snapshot(latest(server, f"{db}.t")), identifier(f"{db}.new")
    column = {
        "action": "addColumn",
        "fieldNames": ["x"],
        "dataType": "INT",
        "move": {"fieldName": "x", "type": "FIRST"},
    }
    bodies = {
        "databases": {"name": db, "options": {}},
        f"databases/{db}": {"removals": ["a"], "updates": {"a": "b"}},
        f"databases/{db}/tables": {"identifier": new, "schema": schema({"bucket": "-1"}, partitioned=True)},
        f"databases/{db}/register": {"identifier": new, "path": "/nowhere"},
        f"databases/{db}/views": {"identifier": new, "schema": VIEW | {"fields": []}},
        f"databases/{db}/views/v": set_option("k", "v"),
        f"databases/{db}/functions": FUNCTION | {"name": "f", "inputParams": []},
        "tables/rename": renaming(f"{db}.new", f"{db}.t"),
        "permissions/grant": {"principal": "x", "access": "ALL", "resource": resource(f"{db}.t"), "expireTime": None},
        "cenote/users": {"name": "admin"},
        path: {"changes": [column]},
        f"{path}/partitions": {
            "partitionSpecs": day,
            "ignoreIfExists": True,
            "partitionStatistics": [{"spec": day[0]}],
        },
        f"{path}/partitions/mark": {"specs": day},
        f"{path}/partitions/list-by-filter": {"maxResults": 1, "pageToken": "", "partitionNamePattern": ""},
        f"{path}/tags": {"tagName": "x", "snapshotId": 1, "timeRetained": "1 d"},
        f"{path}/branches": {"branch": "b", "fromTag": "x"},
        f"{path}/branches/b/rename": {"toBranch": "b"},
        f"{path}/consumers/reset": {"consumerId": "c", "nextSnapshotId": 1},
        f"{path}/rollback": {"instant": {"snapshotId": 1, "tagName": None}},
        f"{path}/rollback-schema": {"schemaId": 0},
        f"{path}/commit": {"snapshot": snapshot},
    }
    failures = []
    for target, body in bodies.items():
        for given in spoiled(body):
            answer = server.request("POST", target, json.dumps(given).encode())
            if answer.status >= 500 or (answer.status != 200 and answer.json["code"] != answer.status):
                failures.append((target, str(given).replace("字" * 400, "LONG"), answer.content[-120:]))
    assert not failures, "\n".join(map(str, failures))
