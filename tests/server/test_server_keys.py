"""What the keys of one table reach through the server's own gateway, and when they end."""

from urllib.parse import quote

import pytest
from botocore.exceptions import ClientError

from support.gateway import wait_until
from support.served import Served, route
from support.served_tables import create_table, keys_of, prefix_of, renaming

DENIED = "403 AccessDenied"


@pytest.fixture
def writer(server, db, user):
    """The keys of a writer of `t`, which holds the file `own`."""
    create_table(server, f"{db}.t")
    server.grant(user[0], "UPDATE", f"{db}.t")
    keys = keys_of(server, f"{db}.t", user[1])
    keys.put(f"{db}.db/t/own", b"own")
    return keys


def listed(keys, prefix, more=""):
    return keys("GET", query=f"list-type=2&prefix={quote(prefix, safe='')}{more}")


@pytest.mark.parametrize("other", ["other", "t2", "t-1", "t.x", "t x", "T"])
def test_keys_reach_no_other_table(server, db, writer, other):
    create_table(server, f"{db}.{other}")
    own, theirs = f"{db}.db/t/own", f"{prefix_of(server, f'{db}.{other}')}/secret"
    keys_of(server, f"{db}.{other}").put(theirs, b"secret")
    assert writer.get(own) == b"own"
    assert writer.copy(own, f"{own}2").status == 200
    assert writer("HEAD", theirs).status == 403
    for method, query in [("GET", ""), ("PUT", ""), ("DELETE", ""), ("POST", "uploads")]:
        assert writer(method, theirs, query=query).outcome == DENIED
    assert writer.copy(theirs, own).outcome == writer.copy(own, theirs).outcome == DENIED
    upload = writer("POST", own, query="uploads").texts("UploadId")[0]
    source = {"x-amz-copy-source": writer.target(theirs)}
    assert writer("PUT", own, headers=source, query=f"partNumber=1&uploadId={upload}").outcome == DENIED
    assert writer.delete_all(theirs).texts("Code") == ["AccessDenied"]
    for prefix in ("", f"{db}.db/", f"{db}.db/t", theirs):
        for more in ("", "&delimiter=%2F"):
            answer = listed(writer, prefix, more)
            shown = set(answer.texts("Key") + answer.texts("Prefix")) - {prefix}
            assert all(name.startswith(f"{db}.db/t/") or name == f"{db}.db/" for name in shown), answer
    for path in (f"{db}.db/t/../{other}/secret", f"{db}.db/t//../../{other}/secret"):
        assert writer("GET", path).status in (400, 403)
        assert writer.copy(path, own).status in (400, 403)
    assert (server.warehouse / theirs).read_bytes() == b"secret"
    assert writer.get(own) == b"own"


def test_a_readers_keys_cannot_write(server, db, writer):
    token, own = server.add_user(db), f"{db}.db/t/own"
    server.grant(db, "SELECT", f"{db}.t")
    reader = keys_of(server, f"{db}.t", token)
    assert own in listed(reader, f"{db}.db/t/").texts("Key")
    for method, query in [("PUT", ""), ("DELETE", ""), ("POST", "uploads")]:
        assert reader(method, own, query=query).outcome == DENIED
    assert reader.copy(own, f"{own}2").outcome == DENIED
    assert reader.delete_all(own).texts("Code") == ["AccessDenied"]
    assert reader.get(own) == b"own"
    refused = server.cenote(token).write(f"{db}.t", [{"id": 1, "day": "mon"}], status=1)
    assert "denied" in refused.stderr.lower()


def test_keys_cannot_be_traded_for_wider_ones(writer):
    with pytest.raises(ClientError, match="AccessDenied"):
        writer.endpoint.client("sts").assume_role(RoleArn="arn:aws:iam::0:role/any", RoleSessionName="test")


def test_the_state_is_out_of_reach_even_of_an_admins_keys(server, db, writer):
    state = ".cenote/catalog/catalog.sqlite"
    assert (server.warehouse / state).exists()
    keys = keys_of(server, f"{db}.t")
    for path in (state, f"{db}.db/t/../../{state}"):
        assert keys("GET", path).status in (400, 403)
        assert keys.copy(path, f"{db}.db/t/own").status in (400, 403)
    for prefix in ("", ".cenote/"):
        assert b"catalog" not in listed(keys, prefix).body
    create_table(server, f"{db}..cenote")
    keys_of(server, f"{db}..cenote").put(f"{prefix_of(server, f'{db}..cenote')}/file")


@pytest.mark.parametrize("end", ["user", "rotation", "grant", "table", "database"])
def test_access_ends_at_once(server, db, user, writer, end):
    name, token = user
    if end == "grant":
        server.revoke(name, "UPDATE", f"{db}.t")
    elif end == "rotation":
        server("POST", f"cenote/users/{name}/rotate")
    else:
        server("DELETE", {"user": f"cenote/users/{name}", "table": route(f"{db}.t")}.get(end, f"databases/{db}"))
    if end == "database":
        server("POST", "databases", {"name": db})
    if end in ("table", "database"):
        create_table(server, f"{db}.t")
    server("GET", f"{route(f'{db}.t')}/token", token=token, status=401 if end in ("user", "rotation") else 403)
    answers = [writer("GET", f"{db}.db/t/own"), writer("PUT", f"{db}.db/t/new"), listed(writer, f"{db}.db/t/")]
    assert [answer.status for answer in answers] == [403] * 3


def test_access_ends_for_requests_that_have_begun(server, db, user, writer):
    own = f"{db}.db/t/own"
    parts, upload = writer.upload(own, b"parts")
    held = [
        writer.hold("POST", "", f"<Delete><Object><Key>{own}</Key></Object></Delete>".encode(), query="delete"),
        writer.hold("POST", own, parts, query=upload),
        *(writer.hold(method, own, b"body") for method in ("PUT", "DELETE", "GET")),
    ]
    server.revoke(user[0], "UPDATE", f"{db}.t")
    assert [finish().outcome for finish in held] == [DENIED] * len(held)
    assert (server.warehouse / own).read_bytes() == b"own"


def test_no_keys_overwrite_a_snapshot(server, db, writer):
    server.cenote().write(f"{db}.t", [{"id": 1, "day": "mon"}])
    snapshot = f"{db}.db/t/snapshot/snapshot-1"
    before = writer.get(snapshot)
    for keys in (writer, keys_of(server, f"{db}.t")):
        assert keys("PUT", snapshot, b"{}").status == keys.copy(f"{db}.db/t/own", snapshot).status == 412
    assert (server.warehouse / snapshot).read_bytes() == before


def test_a_writer_who_becomes_a_reader_stops_writing(server, db, user, writer):
    server.grant(user[0], "SELECT", f"{db}.t")
    server.revoke(user[0], "UPDATE", f"{db}.t")
    for keys in (writer, keys_of(server, f"{db}.t", user[1])):
        assert keys("PUT", f"{db}.db/t/own").status == 403
    assert keys.get(f"{db}.db/t/own") == b"own"


def test_keys_follow_a_rename_and_miss_the_next_table_of_that_name(server, db, writer):
    server("POST", "tables/rename", renaming(f"{db}.t", f"{db}.u"))
    create_table(server, f"{db}.t")
    assert writer.get(f"{prefix_of(server, f'{db}.u')}/own") == b"own"
    assert writer("GET", f"{prefix_of(server, f'{db}.t')}/schema/schema-0").outcome == DENIED


def test_the_same_keys_are_given_until_renewal(server, db, writer):
    assert server("GET", f"{route(f'{db}.t')}/token") == server("GET", f"{route(f'{db}.t')}/token")


def test_keys_expire_and_are_renewed(tmp_path):
    with Served(tmp_path, "--credential-lifetime", "1s") as server:
        create_table(server, "default.t")
        old, path = keys_of(server, "default.t"), "default.db/t/schema/schema-0"
        wait_until(lambda: old("GET", path).outcome.endswith("ExpiredToken"))
        wait_until(lambda: keys_of(server, "default.t")("GET", path).status == 200)


def test_a_server_can_hand_out_no_keys(tmp_path):
    with Served(tmp_path, "--no-credentials") as server:
        create_table(server, "default.t")
        assert not server.gateway_url
        assert server("GET", "/v1/config")["defaults"]["data-token.enabled"] == "false"
        assert server("GET", route("default.t"))["path"] == f"{server.warehouse}/default.db/t"
        server("GET", f"{route('default.t')}/token", status=501)
