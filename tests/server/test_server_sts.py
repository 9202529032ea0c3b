"""Keys from an outside STS: MinIO's, and a mock of Alibaba's."""

import base64
import hmac
import json
from urllib.parse import parse_qsl, quote

import pytest

from support.gateway import Gateway
from support.http_mock import MockServer, Reply
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY, running_minio
from support.object_stores import Endpoint
from support.served import Served, route
from support.served_tables import create_table, keys_of, prefix_of, unique
from support.wire import Wire

ROWS = [{"id": 1, "day": "mon"}]
ROLE = "acs:ram::1:role/lake"


def serving(folder, endpoint, *flags):
    options = [part for key, value in endpoint.options.items() for part in ("-o", f"{key}={value}")]
    return Served(folder, *options, *flags, warehouse=endpoint.fresh_location())


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as port:
        yield Endpoint(port)


@pytest.fixture(scope="module")
def server(minio, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), minio) as served:
        yield served


def reach(keys, prefix):
    """The statuses of a read, a listing and a write in a table's directory."""
    listing = keys("GET", query=f"list-type=2&prefix={quote(prefix + '/', safe='')}")
    return [keys("GET", f"{prefix}/schema/schema-0").status, listing.status, keys("PUT", f"{prefix}/file").status]


@pytest.mark.parametrize("name", ["t", "*", "t*", "t?", 't","*', "t'", "t\\", "{aws:username}"])
def test_keys_reach_their_table_alone(server, db, user, name):
    for table in (name, "t2"):
        create_table(server, f"{db}.{table}")
    own, theirs = prefix_of(server, f"{db}.{name}"), prefix_of(server, f"{db}.t2")
    server.grant(user[0], "SELECT", f"{db}.*")
    assert reach(keys_of(server, f"{db}.{name}", user[1], BUCKET), own) == [200, 200, 403]
    keys = keys_of(server, f"{db}.{name}", bucket=BUCKET)
    assert reach(keys, own) == [200] * 3
    assert reach(keys, theirs) == [403] * 3
    assert keys.copy(f"{theirs}/schema/schema-0", f"{own}/copy").status == 403
    for prefix in ("", own):
        assert keys("GET", query=f"list-type=2&prefix={quote(prefix, safe='')}").status == 403


def test_a_policy_variable_is_no_name(server, db):
    create_table(server, f"{db}.${{aws:username}}", status=400)
    server("POST", "databases", {"name": "${aws:username}"}, status=400)


@pytest.mark.parametrize("name", ["*", "t?"])
def test_a_directory_that_others_named_with_a_wildcard_gets_no_keys(server, minio, db, name):
    create_table(server, f"{db}.t2")
    theirs = prefix_of(server, f"{db}.t2")
    root = Wire(minio)
    root.put(f"{theirs[:-2]}{name}/schema/schema-0", root.get(f"{theirs}/schema/schema-0"))
    server("GET", route(f"{db}.{name}"))
    assert "no policy can name" in server("GET", f"{route(f'{db}.{name}')}/token", status=501)["message"]


def test_a_writer_needs_only_a_token(server, db, user):
    create_table(server, f"{db}.t")
    server.grant(user[0], "UPDATE", f"{db}.t")
    server.cenote(user[1]).write(f"{db}.t", ROWS)
    assert server.cenote(user[1]).read(f"{db}.t") == ROWS


def test_keys_outlast_their_user_and_table_but_reach_no_later_table(server, db, user):
    create_table(server, f"{db}.t")
    server.grant(user[0], "UPDATE", f"{db}.t")
    old, keys = prefix_of(server, f"{db}.t"), keys_of(server, f"{db}.t", user[1], BUCKET)
    server("DELETE", f"cenote/users/{user[0]}")
    schema = keys.get(f"{old}/schema/schema-0")
    server("DELETE", route(f"{db}.t"))
    keys.put(f"{old}/schema/schema-0", schema)
    assert server("GET", f"databases/{db}/tables")["tables"] == []
    create_table(server, f"{db}.t")
    assert reach(keys, prefix_of(server, f"{db}.t")) == [403] * 3


@pytest.fixture(scope="module")
def alibaba(tmp_path_factory):
    """A server on an oss:// warehouse, the mock of its STS, and the store."""
    folder = tmp_path_factory.mktemp("oss")
    with Gateway(folder) as store, MockServer(lambda _: Reply(500)) as sts:
        flags = ("--role", ROLE, "--sts-endpoint", sts.url, "--credential-lifetime", "2h")
        with serving(folder, store.oss, *flags) as served:
            yield served, sts, store


@pytest.mark.parametrize("access", ["SELECT", "UPDATE"])
def test_alibabas_sts_gets_a_signed_request_for_one_directory(alibaba, access):
    (server, sts, store), name = alibaba, unique()
    table, token = f'default.{name}*"?', server.add_user(name)
    create_table(server, table)
    server.grant(name, access, table)
    prefix = prefix_of(server, table)
    assert not set(prefix) & set('*"?')
    minted = store.mint(prefix)
    keys = {"AccessKeyId": minted.access_key, "AccessKeySecret": minted.secret_key, "SecurityToken": minted.token}
    sts.requests.clear()
    sts.respond = lambda _: Reply(200, json.dumps({"Credentials": keys | {"Expiration": "2100-01-01T00:00:00Z"}}))
    assert server("GET", f"{route(table)}/token", token=token)["expiresAtMillis"] == 4102444800000
    if access == "UPDATE":
        server.cenote(token).write(table, ROWS)
    assert server.cenote(token).read(table) == (ROWS if access == "UPDATE" else [])

    (request,) = sts.requests
    fields = dict(parse_qsl(request.body.decode()))
    signature = fields.pop("Signature")
    text = "POST&%2F&" + quote("&".join(f"{key}={quote(fields[key], safe='')}" for key in sorted(fields)), safe="")
    assert base64.b64decode(signature) == hmac.digest(f"{SECRET_KEY}&".encode(), text.encode(), "sha1")
    asked = [fields[key] for key in ("Action", "AccessKeyId", "RoleArn", "DurationSeconds", "RoleSessionName")]
    assert asked == ["AssumeRole", ACCESS_KEY, ROLE, "7200", f"cenote-{name}"]
    objects, listing = json.loads(fields["Policy"])["Statement"]
    assert objects["Resource"] == [f"acs:oss:*:*:{BUCKET}/{prefix}/*"]
    assert (objects["Action"] == ["oss:GetObject"]) == (access == "SELECT")
    assert listing["Action"] == ["oss:ListObjects"]
    assert listing["Condition"] == {"StringLike": {"oss:Prefix": [f"{prefix}/*"]}}


@pytest.mark.parametrize(
    "reply",
    [Reply(403, '{"Code": "NoPermission"}'), Reply(200, "<html>"), Reply(200, '{"Credentials": {"AccessKeyId": "a"}}')],
)
def test_a_failing_sts_is_the_servers_failure(alibaba, reply):
    (server, sts, _), table = alibaba, f"default.{unique()}"
    create_table(server, table)
    sts.respond = lambda _: reply
    assert "STS gave no credentials" in server("GET", f"{route(table)}/token", status=500)["message"]
