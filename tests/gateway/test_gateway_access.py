"""Who may do what: signatures, clocks and temporary credentials."""

import datetime
import json
import time
import urllib.error
import urllib.request
from dataclasses import replace

import botocore.auth
import oss2
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from support.gateway import Gateway, wait_until
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY
from support.wire import Wire

DENIED = "403 AccessDenied"


def fetch(url, method="GET", body=None, headers=None):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, headers or {}, method=method)) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.status, b""


@pytest.mark.parametrize("method", ["GET", "HEAD", "PUT", "POST", "DELETE"])
def test_there_is_no_anonymous_access(gateway, s3, key, method):
    s3.put(key)
    for path in ("/", f"/{BUCKET}", f"/{BUCKET}/{key}", f"/{BUCKET}/missing"):
        assert fetch(gateway.s3.url + path, method)[0] == 403
    assert s3.get(key) == b"x"


def test_wrong_keys(wire, key):
    assert Wire(replace(wire.endpoint, secret_key="other"))("PUT", key).outcome == "403 SignatureDoesNotMatch"
    assert Wire(replace(wire.endpoint, access_key="other"))("PUT", key).outcome == "403 InvalidAccessKeyId"
    assert Wire(replace(wire.endpoint, token="made-up"))("PUT", key).outcome == "403 SignatureDoesNotMatch"
    assert wire.get(key) is None


def test_oss_v4_is_verified(gateway, key):
    def bucket(secret):
        return oss2.Bucket(oss2.AuthV4(ACCESS_KEY, secret), gateway.s3.url, BUCKET, region="any")

    with pytest.raises(oss2.exceptions.SignatureDoesNotMatch):
        bucket("other").put_object(key, b"x")
    assert not bucket(SECRET_KEY).object_exists(key)


def test_a_signature_covers_the_method_the_key_and_own_headers(wire, key):
    wire.put(key)
    signed = wire.signed("GET", key)
    assert wire.start("GET", wire.target(key), signed).finish().status == 200
    assert wire.start("DELETE", wire.target(key), signed).finish().status == 403
    assert wire.start("GET", wire.target(key + "2"), signed).finish().status == 403
    assert wire.start("GET", wire.target(key), signed | {f"{wire.own}meta-a": "b"}).finish().status == 403


@pytest.mark.parametrize(("minutes", "status"), [(-16, 403), (-14, 200), (14, 200), (16, 403)])
def test_clock_skew_is_bounded(wire, key, monkeypatch, minutes, status):
    then = time.time() + minutes * 60
    date = oss2.utils.http_date(then)
    monkeypatch.setattr(oss2.utils, "http_date", lambda: date)
    monkeypatch.setattr(
        botocore.auth, "get_current_datetime", lambda: datetime.datetime.fromtimestamp(then, datetime.timezone.utc)
    )
    assert wire("PUT", key).outcome == {200: "200", 403: "403 RequestTimeTooSkewed"}[status]


@pytest.mark.parametrize(
    "header",
    [
        "",
        "Basic abc",
        "OSS ",
        "OSS :",
        "OSS a:b:c",
        "AWS4-HMAC-SHA256 ",
        "AWS4-HMAC-SHA256 Credential=,Signature=",
        "AWS4-HMAC-SHA256 Credential=cenote/1/r/s3/aws4_request,Signature=0",
        "AWS4-HMAC-SHA256 Credential=cenote////,SignedHeaders=;;,Signature=0",
        "AWS4-HMAC-SHA256 Credential=cenote/1/r/s3/x,SignedHeaders=host;x-amz-date;x-oss-date;absent,Signature=0",
        "OSS4-HMAC-SHA256 Credential=cenote/1/r/oss/x,AdditionalHeaders=absent;;,Signature=",
    ],
)
@pytest.mark.parametrize("date", ["", "2", "99999999T999999Z", None])
def test_a_malformed_signature_is_refused(s3, header, date):
    date = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()) if date is None else date
    headers = {"Host": "h", "Authorization": header, "x-amz-date": date, "x-oss-date": date}
    assert s3.start("GET", f"/{BUCKET}", headers).finish().status in (400, 403)


@pytest.mark.parametrize("kind", ["sigv4", "v1", "v4"])
def test_presigned_addresses(gateway, s3, key, kind):
    def presign(seconds):
        if kind == "sigv4":
            client = gateway.s3.client(config=Config(signature_version="s3v4"))
            return client.generate_presigned_url("get_object", {"Bucket": BUCKET, "Key": key}, seconds)
        auth = (oss2.Auth if kind == "v1" else oss2.AuthV4)(ACCESS_KEY, SECRET_KEY)
        return oss2.Bucket(auth, gateway.s3.url, BUCKET, region="any").sign_url("GET", key, seconds)

    s3.put(key, b"shared")
    url = presign(600)
    assert fetch(url) == (200, b"shared")
    assert fetch(url.replace(key, "other"))[0] == fetch(url, "DELETE")[0] == fetch(presign(0))[0] == 403


@pytest.fixture
def tables(wire, key):
    for table in ("t1", "t10", "t2"):
        wire.put(f"{key}/{table}/file", table.encode())


@pytest.fixture
def limited(gateway, wire, key, tables):
    """May read and write under KEY/t1."""
    return Wire(gateway.mint(f"{key}/t1", scheme=wire.endpoint.scheme))


def test_temporary_credentials_do_everything_under_their_prefix(limited, key):
    limited.put(f"{key}/t1/a/b", b"new")
    assert limited.copy(f"{key}/t1/file", f"{key}/t1/copy").outcome == "200"
    parts, query = limited.upload(f"{key}/t1/parts", b"part")
    assert limited("POST", f"{key}/t1/parts", parts, query=query).outcome == "200"
    assert limited.delete_all(f"{key}/t1/file").texts("Key") == [f"{key}/t1/file"]
    listed = limited("GET", query=f"list-type=2&prefix={key}%2Ft1%2F").texts("Key")
    assert {name.split("/", 2)[2]: limited.get(name) for name in listed} == {
        "a/b": b"new",
        "copy": b"t1",
        "parts": b"part",
    }


@pytest.mark.parametrize("other", ["t10/file", "t2/file", "t1file", "t1"])
def test_temporary_credentials_reach_nothing_else(wire, limited, key, other):
    outside, inside = f"{key}/{other}", f"{key}/t1/file"
    before = wire("GET", query=f"prefix={key}").body
    for method in ("GET", "PUT", "DELETE"):
        assert limited(method, outside).outcome == DENIED
    assert limited("POST", outside, query="uploads").outcome == DENIED
    assert limited.copy(outside, inside).outcome == limited.copy(inside, outside).outcome == DENIED
    _, query = limited.upload(inside)
    source = {f"{wire.own}copy-source": wire.target(outside)}
    assert limited("PUT", inside, headers=source, query=f"partNumber=1&{query}").outcome == DENIED
    assert limited.delete_all(outside).texts("Code") == ["AccessDenied"]
    assert wire("GET", query=f"prefix={key}").body == before


def test_temporary_credentials_list_only_their_prefix(limited, key):
    for prefix in ("", key, f"{key}%2F", f"{key}%2Ft1", f"{key}%2Ft10%2F"):
        for kind in ("list-type=2&", "", "uploads&"):
            assert limited("GET", query=f"{kind}prefix={prefix}").outcome == DENIED
    assert limited("GET", query=f"prefix={key}%2Ft1%2F..%2F").texts("Key") == []
    assert limited("GET", f"{key}/t1/../t2/file").outcome == "400 InvalidObjectName"
    assert limited("HEAD", f"{key}/t10/file").status == limited("HEAD", f"{key}/missing").status == 403
    assert Wire(limited.endpoint, "")("GET").outcome == limited("DELETE").outcome == DENIED
    assert Wire(limited.endpoint, "other")("PUT").outcome == DENIED


def test_an_upload_cannot_be_reached_under_another_key(wire, limited, key):
    parts, query = wire.upload(f"{key}/t2/theirs", b"private")
    assert limited("POST", f"{key}/t1/ours", parts, query=query).outcome == "404 NoSuchUpload"


def test_read_only_credentials(gateway, wire, key, tables):
    reader, name = Wire(gateway.mint(f"{key}/t1", False, scheme=wire.endpoint.scheme)), f"{key}/t1/file"
    refused = [
        reader("PUT", name),
        reader("DELETE", name),
        reader("POST", name, query="uploads"),
        reader("PUT", f"{key}/"),
    ]
    assert [answer.outcome for answer in (*refused, reader.copy(name, name + "2"))] == [DENIED] * 5
    assert reader.delete_all(name).texts("Code") == ["AccessDenied"]
    assert reader.get(name) == b"t1"


def test_a_token_holds_only_with_its_own_keys(gateway, key):
    narrow, wide = gateway.mint(f"{key}/t1"), gateway.mint(key)
    assert Wire(replace(narrow, token=wide.token))("PUT", f"{key}/t2/a").outcome == "403 SignatureDoesNotMatch"
    assert Wire(replace(narrow, token=None))("PUT", f"{key}/t1/a").outcome == "403 InvalidAccessKeyId"
    with pytest.raises(ClientError, match="AccessDenied"):
        gateway.assume_role(narrow)


def test_temporary_credentials_expire(gateway, key):
    keys = gateway.mint(key, seconds=1)
    wait_until(lambda: Wire(keys)("GET", f"{key}/a").outcome == "400 ExpiredToken")
    assert Wire(replace(keys, scheme="oss"))("GET", f"{key}/a").outcome == "403 SecurityTokenExpired"


def test_temporary_credentials_outlast_a_restart_but_not_a_new_root_secret(tmp_path):
    with Gateway(tmp_path) as gateway:
        keys = gateway.mint("t")
    with Gateway(tmp_path) as gateway:
        assert Wire(keys.through(gateway.port))("PUT", "t/a").status == 200
    with Gateway(tmp_path, keys={"CENOTE_ACCESS_KEY": ACCESS_KEY, "CENOTE_SECRET_KEY": "new"}) as gateway:
        assert Wire(keys.through(gateway.port))("PUT", "t/a").status == 403


ALLOW = {"Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::lake/t/*"}


@pytest.mark.parametrize(
    "statements",
    [
        [],
        [7],
        [ALLOW, ALLOW | {"Effect": "Deny"}],
        [ALLOW, ALLOW | {"Resource": "arn:aws:s3:::lake/u/*"}],
        [ALLOW | {"Resource": "arn:aws:s3:::lake/t*"}],
        [ALLOW | {"Resource": "arn:aws:s3:::/*"}],
        [ALLOW | {"Resource": "*"}],
        [ALLOW | {"Action": ["s3:GetObject", "s3:PutObject"]}],
        [ALLOW | {"Condition": {"Bool": {"aws:SecureTransport": "true"}}}],
    ],
)
def test_a_policy_that_a_grant_cannot_express_is_refused(gateway, statements):
    with pytest.raises(ClientError, match="MalformedPolicyDocument"):
        gateway.assume_role(Policy=json.dumps({"Statement": statements}))


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_deleting_the_last_key_leaves_the_folders_above_the_prefix(gateway, s3, key, in_a_batch):
    last = f"{key}/t/data/last"
    s3.put(last)
    keys = Wire(gateway.mint(f"{key}/t"))
    assert (keys.delete_all(last) if in_a_batch else keys("DELETE", last)).status < 300
    assert list((gateway.bucket / key).iterdir()) == []
