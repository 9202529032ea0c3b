"""Where keys come from, and how they are renewed. Every service here is a mock on loopback."""

import json
import re
import time
from urllib.parse import parse_qsl

import pytest

from support.fake_bucket import error
from support.http_mock import MockServer, Reply
from support.object_stores import StoreError

NO_KEYS = {"s3.access-key": None, "s3.secret-key": None}
LATER, PAST = "2999-01-01T00:00:00Z", "2001-01-01T00:00:00Z"


def identity(store, mock):
    """The key id and token that sign the next request."""
    store("put", "s3://lake/a", "x")
    headers = mock.requests[-1].headers
    return re.search("Credential=([^/]*)", headers["authorization"])[1], headers.get("x-amz-security-token")


def json_keys(name, expiry=LATER):
    return Reply(body=json.dumps({"AccessKeyId": name, "SecretAccessKey": "s", "Token": "t", "Expiration": expiry}))


def sts(request, expiry=LATER):
    form = dict(parse_qsl(request.body.decode()))
    keys = f"<AccessKeyId>{form.get('WebIdentityToken', 'assumed')}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
    keys += f"<SessionToken>{form['RoleArn']}</SessionToken><Expiration>{expiry}</Expiration>"
    return Reply(
        body="<{0}Response><{0}Result><Credentials>{1}</Credentials></{0}Result></{0}Response>".format(
            form["Action"], keys
        )
    )


@pytest.fixture
def service(stack):
    return stack.enter_context(MockServer(lambda request: Reply(500)))


@pytest.fixture
def home(tmp_path, mock):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws" / "credentials").write_text(
        "[default]\naws_access_key_id = usual\naws_secret_access_key = s\n\n"
        "[work]\r\n# aws_access_key_id = old\r\naws_access_key_id=work\r\n"
        "aws_secret_access_key=s\r\naws_session_token=a=b\r\n"
    )
    (tmp_path / ".aws" / "config").write_text(
        f"[profile work]\nregion = eu-west-9\ns3 =\n  region = nested\nendpoint_url = {mock.url}\n"
        "[profile admin]\nrole_arn = arn:admin\nsource_profile = work\n[profile sso]\nsso_session = x\n"
    )
    return {"HOME": str(tmp_path)}


def test_options_come_before_variables_and_variables_before_profiles(open_store, mock, home):
    variables = {"AWS_ACCESS_KEY_ID": "variable", "AWS_SECRET_ACCESS_KEY": "s", "AWS_SESSION_TOKEN": "t"}
    assert identity(open_store("s3", {}, home | variables), mock) == ("cenote", None)
    assert identity(open_store("s3", NO_KEYS, home | variables), mock) == ("variable", "t")
    assert identity(open_store("s3", NO_KEYS, home), mock) == ("usual", None)
    assert identity(open_store("s3", NO_KEYS | {"s3.profile": "work"}, home | variables), mock) == ("work", "a=b")


def test_region_and_endpoint_from_a_profile_or_variables(open_store, mock, home):
    bare = NO_KEYS | {"s3.endpoint": None, "s3.region": None}
    identity(open_store("s3", bare, home | {"AWS_PROFILE": "work"}), mock)
    identity(open_store("s3", bare, home | {"AWS_REGION": "ap-east-7", "AWS_ENDPOINT_URL": mock.url}), mock)
    assert [request.headers["authorization"].split("/")[2] for request in mock.requests] == ["eu-west-9", "ap-east-7"]


@pytest.mark.parametrize(("profile", "message"), [("absent", "profile named 'absent'"), ("sso", "sso_session")])
def test_an_unusable_profile_is_not_replaced_by_another(open_store, home, profile, message):
    with pytest.raises(StoreError, match=message):
        open_store("s3", NO_KEYS, home | {"AWS_PROFILE": profile})("get", "s3://lake/a")


def test_a_profile_assumes_its_role(open_store, mock, home, service):
    service.respond = sts
    store = open_store("s3", NO_KEYS, home | {"AWS_PROFILE": "admin", "AWS_ENDPOINT_URL_STS": service.url})
    assert identity(store, mock) == identity(store, mock) == ("assumed", "arn:admin")
    [request] = service.requests
    assert re.search("Credential=work/.*/sts/", request.headers["authorization"])


def test_a_web_identity_is_read_anew_for_each_renewal(open_store, mock, service, tmp_path):
    service.respond = lambda request: sts(request, PAST)
    token = tmp_path / "token"
    variables = {
        "AWS_WEB_IDENTITY_TOKEN_FILE": str(token),
        "AWS_ROLE_ARN": "arn:r",
        "AWS_ENDPOINT_URL_STS": service.url,
    }
    store = open_store("s3", NO_KEYS, variables)
    with pytest.raises(StoreError, match=r"^denied.*identity token"):
        store("get", "s3://lake/a")
    for text in ("first+", "second"):
        token.write_text(f"{text}\n")
        assert identity(store, mock) == (text, "arn:r")
    assert "authorization" not in service.requests[0].headers


def metadata_variables(service):
    return {
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{service.url}/keys",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pod",
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": service.url,
    }


def test_metadata_services_are_not_asked_unless_an_option_names_one(open_store, service):
    with pytest.raises(StoreError, match="no S3 credentials"):
        open_store("s3", NO_KEYS, metadata_variables(service))("get", "s3://lake/a")
    assert not service.requests


def test_container_credentials(open_store, mock, service):
    service.respond = lambda request: json_keys(request.headers["authorization"] + request.path.replace("/", "-"))
    store = open_store("s3", {"s3.credentials": "container"}, metadata_variables(service))
    assert identity(store, mock) == ("pod-keys", "t")


def test_instance_credentials(open_store, mock, service):
    roles = "/latest/meta-data/iam/security-credentials/"
    replies = {
        ("PUT", "/latest/api/token", None): Reply(body="session"),
        ("GET", roles, "session"): Reply(body="role\n"),
        ("GET", f"{roles}role", "session"): json_keys("instance"),
    }
    service.respond = lambda request: replies[
        request.method, request.path, request.headers.get("x-aws-ec2-metadata-token")
    ]
    store = open_store("s3", {"s3.credentials": "instance"}, metadata_variables(service))
    assert identity(store, mock) == ("instance", "t")


@pytest.mark.parametrize("reply", [Reply(404), Reply(500), Reply(body="[1"), Reply(body="{}"), json_keys("k", "soon")])
def test_a_bad_reply_from_a_key_service_is_a_denial(open_store, mock, service, reply):
    service.respond = lambda request: reply
    with pytest.raises(StoreError, match=r"^denied.*container"):
        open_store("s3", {"s3.credentials": "container"}, metadata_variables(service))("get", "s3://lake/a")
    assert not mock.requests


def issue(path, token, expires_ms, **more):
    keys = {"fs.oss.accessKeyId": "STS.id", "fs.oss.accessKeySecret": "s", "fs.oss.securityToken": token}
    path.write_text(json.dumps(keys | {"expires-ms": expires_ms} | more))


def test_a_refreshed_sts_token_reaches_the_conditional_put(open_store, mock, tmp_path):
    issue(tmp_path / "keys", "first", 1, **{"fs.oss.endpoint": mock.url})
    store = open_store("oss", {"keys-file": tmp_path / "keys", "fs.oss.endpoint": "http://127.0.0.1:1"})
    store("create", "oss://lake/1", "x")
    issue(tmp_path / "keys", "second", int(time.time() + 3600) * 1000)
    store("create", "oss://lake/2", "x")
    (tmp_path / "keys").unlink()
    store("create", "oss://lake/3", "x")
    sent = [(r.headers["x-oss-security-token"], r.headers["x-oss-forbid-overwrite"]) for r in mock.requests[1:]]
    assert sent == [("first", "true"), ("second", "true"), ("second", "true")]


@pytest.mark.parametrize("operation", ["get", "stat"])
def test_a_token_that_the_server_calls_expired_is_renewed_once(open_store, mock, bucket, tmp_path, operation):
    issue(tmp_path / "keys", "revoked-token", 2**50)
    store = open_store("oss", {"keys-file": tmp_path / "keys"})
    store("put", "oss://lake/a", "x")
    refusal = error(403, "SecurityTokenExpired", "revoked-token has expired")
    mock.respond = lambda request: bucket(request) if request.headers["x-oss-security-token"] == "new" else refusal
    with pytest.raises(StoreError, match=r"^denied") as raised:
        store(operation, "oss://lake/a")
    assert len(mock.requests) == 3
    assert "revoked-token" not in str(raised.value)
    issue(tmp_path / "keys", "new", 2**50)
    assert store(operation, "oss://lake/a") in ("x", 1)
