"""The three DLF signatures, checked by a second implementation and by known answers, and the loaders of their keys."""

import base64
import csv
import hashlib
import hmac
import json
import re
from urllib.parse import quote, quote_plus, unquote_plus

import pytest

from support import SHARED, optional
from support.http_mock import MockServer, Reply
from support.rest_catalog import HOUR, NOW, reply

KEYS = {"token.provider": "dlf", "dlf.region": "cn-x", "dlf.access-key-id": "id", "dlf.access-key-secret": "secret"}
SCOPE = "20250416/cn-x/DlfNext/aliyun_v4_request"
FIXED = {"signer": "openapi-v4", "access_key_id": "id", "access_key_secret": "secret", "region": "cn-x"}
FIXED |= {"host": "h", "nonce": "n", "time": "2025-04-16T03:44:46Z", "method": "GET", "path": "/v1/config"}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def sign_v4(opening, lines):
    key = b"aliyun_v4secret"
    for part in SCOPE.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return hmac.digest(key, "\n".join([*opening, sha256("\n".join(lines).encode())]).encode(), "sha256").hex()


def expected_authorization(signer, request):
    """From what arrived on the wire."""
    headers, path, query = request.headers, request.target.partition("?")[0], sorted(request.query.items())

    def names(pattern):
        return sorted(name for name in headers if re.fullmatch(pattern, name))

    def lines(pattern):
        return [f"{name}:{headers[name]}" for name in names(pattern)]

    def parameters(encode):
        return "&".join(f"{name}={encode(value)}" if value else name for name, value in query)

    if signer == "default":
        encoded = parameters(lambda value: quote_plus(value, safe="*").replace("~", "%7E"))
        canonical = [request.method, path, encoded, *lines("x-dlf-.*|content-(md5|type)"), "UNSIGNED-PAYLOAD"]
        signature = sign_v4(["DLF4-HMAC-SHA256", "20250416T034446Z", SCOPE], canonical)
        return f"DLF4-HMAC-SHA256 Credential=id/{SCOPE},Signature={signature}"
    if signer == "openapi":
        fixed = [headers.get(name, "") for name in ("accept", "content-md5", "content-type", "date")]
        resource = unquote_plus(path) + (f"?{parameters(str)}" if query else "")
        text = "\n".join([request.method, *fixed, *lines("x-acs-.*"), resource])
        return f"acs id:{base64.b64encode(hmac.digest(b'secret', text.encode(), 'sha1')).decode()}"
    covered = "x-acs-.*|host|content-type"
    encoded = "&".join(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in query)
    canonical = [request.method, path, encoded, *lines(covered), "", ";".join(names(covered)), sha256(request.body)]
    signature = sign_v4(["ACS4-HMAC-SHA256"], canonical)
    return f"ACS4-HMAC-SHA256 Credential=id/{SCOPE},SignedHeaders={';'.join(names(covered))},Signature={signature}"


@pytest.mark.parametrize("session", [{}, {"dlf.security-token": "sts"}])
@pytest.mark.parametrize("signer", ["default", "openapi", "openapi-v4"])
def test_what_arrives_is_what_was_signed(shell, server, signer, session):
    callers = {"header.AUTHORIZATION": "mine", "header.content-TYPE": "text/plain", "header.User-Agent": "tester"}
    shell.connect(server, KEYS | session | callers | {"dlf.signing-algorithm": signer}, table=None)
    shell.ok("request", method="GET", path="databases/a%20b/functions?z=&pageToken=a%2Bb%20%2F%25*~%E4%B8%80")
    shell.ok("request", method="POST", path="databases", body='{"name": "é字"}')
    shell.ok("request", method="DELETE", path="databases/x")
    for request in server.requests:
        headers = request.headers
        assert headers["authorization"] == expected_authorization(signer, request)
        assert headers.get("content-type") == ("application/json" if request.body else None)
        assert headers["user-agent"] == "tester"
        assert headers.get("x-dlf-security-token", headers.get("x-acs-security-token")) == session.get(
            "dlf.security-token"
        )
        if signer == "openapi-v4":
            assert headers["x-acs-content-sha256"] == sha256(request.body)
        elif request.body:
            assert base64.b64decode(headers["content-md5"]) == hashlib.md5(request.body).digest()
    if signer != "default":
        assert len({request.headers["x-acs-signature-nonce"] for request in server.requests}) == 3


def test_generated_headers_are_never_doubled(shell):
    seen = []

    class Recording(MockServer):
        def finish_request(self, connection, address):
            seen.append(connection.recv(65536, 2).lower())  # a peek
            super().finish_request(connection, address)

    callers = {"header.authorization": "mine", "header.CONTENT-TYPE": "text/plain", "header.X-DLF-Date": "never"}
    with Recording(lambda _: Reply()) as server:
        shell.connect(server, KEYS | callers | {"config_required": "false", "prefix": "p"}, table=None)
        shell.ok("request", method="POST", path="databases", body="{}")
    assert [seen[0].count(name) for name in (b"\nauthorization:", b"\ncontent-type:", b"\nx-dlf-date:")] == [1, 1, 1]
    assert not re.search(b"mine|text/plain|never", seen[0])


def test_a_signature_depends_on_the_session_and_the_region(shell):
    changes = [{}, {"security_token": "sts"}, {"region": "cn-y"}, {"nonce": "m"}]
    assert len({shell.ok("sign", **FIXED | change)["Authorization"][-64:] for change in changes}) == 4


@pytest.mark.parametrize(
    ("method", "path", "action"),
    [
        ("POST", "/v1/p/databases/db/tables", "CreateTable"),
        ("get", "/v1/rename/databases/tables", "GetDatabase"),
        ("DELETE", "/v1/p/databases/d/tables/rename/branches/a%2Fforward", "DropBranch"),
        ("GET", "/v1/p/databases/", None),
        ("GET", "/v1//databases", None),
        ("GET", "/v1/p/functions", None),
    ],
)
def test_the_action_is_found_by_position(shell, method, path, action):
    assert shell.ok("sign", **FIXED | {"method": method, "path": path}).get("x-acs-action") == action


@pytest.fixture(scope="module")
def vectors():
    optional((SHARED / "vectors" / "dlf-signatures.json").exists(), f"the known answers in {SHARED}")
    return json.loads((SHARED / "vectors" / "dlf-signatures.json").read_text())


def test_the_known_signatures_match(shell, vectors):
    for vector in vectors["signatures"]:
        headers = {name.lower(): value for name, value in shell.ok("sign", **vector).items()}
        assert headers.pop("authorization") == vector["authorization"], vector["name"]
        assert headers == {name.lower(): value for name, value in vector["headers"].items()}, vector["name"]


def test_the_known_actions_match(shell, vectors):
    with (SHARED / "vectors" / "rest-actions.tsv").open() as table:
        rows = [row | {"path": re.sub("{.*?}", "x", row["route"])} for row in csv.DictReader(table, delimiter="\t")]
    assert len(rows) == 61
    for row in rows + vectors["action_resolution"]:
        assert shell.ok("sign", **FIXED | row).get("x-acs-action") == row["action"], row


def test_the_known_encodings_delays_and_inferences_match(shell, server, vectors):
    for vector in vectors["region_from_uri"]:
        assert (shell.ok("infer", **vector)["region"] or None) == vector["region"], vector
    for vector in vectors["signer_from_uri"]:
        assert shell.ok("infer", **vector)["signer"] == vector["signer"], vector
    for vector in vectors["path_segment"]:
        shell.connect(server, {"config_required": "false", "prefix": vector["raw"]}, table=None)
        shell.ok("request", method="GET", path="databases")
        assert server.requests[0].target == f"/v1/{vector['encoded']}/databases"
    for vector in vectors["retry_delay"]:
        headers = {} if vector["retry_after"] is None else {"Retry-After": vector["retry_after"]}
        server.script["GET x"] = [Reply(429, headers=headers)] * (vector["attempt"] + 1)
        assert shell("request", method="GET", path="x").slept[-1] == vector["seconds"] * 1000, vector
    for vector in vectors["canonical_query_v4"]:
        headers = shell.ok("sign", **FIXED, query=vector["query"])
        signature = headers.pop("Authorization")[-64:]
        covered = sorted((name.lower(), value) for name, value in headers.items())
        canonical = ["GET", "/v1/config", vector["expected"], *map(":".join, covered), "", ";".join(dict(covered))]
        assert signature == sign_v4(["ACS4-HMAC-SHA256"], [*canonical, sha256(b"")])


def keys(number, expiration):
    return {
        "AccessKeyId": f"id{number}",
        "AccessKeySecret": "s",
        "SecurityToken": f"sts{number}",
        "Expiration": expiration,
    }


def sessions_over_time(shell, server, times):
    for now in times:
        shell.ok("request", method="GET", path="databases", now=now)
    return [request.headers["x-dlf-security-token"] for request in server.requests]


def test_keys_in_a_file_are_read_again_within_an_hour_of_their_end(shell, server, tmp_path):
    file = tmp_path / "keys.json"
    file.write_text(json.dumps(keys(1, "2025-04-16T05:44:46Z")))
    shell.connect(server, {"token.provider": "dlf", "dlf.region": "cn-x", "dlf.token-path": str(file)}, table=None)
    file.write_text(json.dumps(keys(2, None)))
    assert sessions_over_time(shell, server, [NOW + HOUR, NOW + HOUR + 1]) == ["sts1", "sts2"]
    file.unlink()
    assert sessions_over_time(shell, server, [NOW + 99 * HOUR])[-1] == "sts2"


def test_a_damaged_key_file_is_tried_five_times_and_never_quoted(shell, server, tmp_path):
    (tmp_path / "keys.json").write_text('{"AccessKeySecret": "hidden')
    failure = shell(
        "catalog", uri=server.url, options={"dlf.region": "cn-x", "dlf.token-path": f"{tmp_path}/keys.json"}
    )
    assert (failure.status, len(failure.slept), server.requests) == ("denied", 4, [])
    assert "hidden" not in str(failure)


def test_the_ecs_loader_remembers_its_role_and_renews_its_keys(shell, server):
    issued = [keys(1, "2025-04-16T05:44:46Z"), keys(2, "2025-04-17T00:00:00Z")]
    with MockServer(lambda request: Reply(200, "role\n") if request.path == "/ram/" else reply(issued.pop(0))) as ecs:
        loader = {"dlf.token-loader": "ecs", "dlf.token-ecs-metadata-url": f"{ecs.url}/ram/"}
        shell.connect(server, {"token.provider": "dlf", "dlf.region": "cn-x", **loader}, table=None)
        assert sessions_over_time(shell, server, [NOW, NOW + HOUR + 1, NOW + 2 * HOUR]) == ["sts1", "sts2", "sts2"]
    assert [request.path for request in ecs.requests] == ["/ram/", "/ram/role", "/ram/role"]


@pytest.mark.parametrize(
    "change",
    [{"dlf.region": ""}, {"dlf.access-key-secret": ""}, {"dlf.signing-algorithm": "md5"}, {"dlf.token-loader": "x"}],
)
def test_incomplete_settings_are_named(shell, server, change):
    failure = shell("catalog", uri=server.url, options=KEYS | change)
    assert (failure.status, server.requests) == ("invalid", [])
    assert next(iter(change)) in failure.message
