"""Addressing, encryption and TLS options, as they show on the wire."""

import ssl
import time
from email.utils import formatdate

import pytest

from support.certificates import self_signed
from support.fake_bucket import error
from support.http_mock import MockServer, Reply
from support.object_stores import StoreError

METHOD, KEY_ID = "server-side-encryption", "server-side-encryption-key-id"
DATA, LEGACY = "server-side-data-encryption", "server-side-encryption-algorithm"


def oss(options):
    return {f"fs.oss.{name}": value for name, value in options.items()}


def encryption_headers(request):
    return {name[6:]: value for name, value in request.headers.items() if "-server-side-" in name}


@pytest.mark.parametrize(
    ("options", "headers"),
    [
        ({}, {}),
        ({METHOD: "aes256"}, {METHOD: "AES256"}),
        ({METHOD: " sm4 "}, {METHOD: "SM4"}),
        ({METHOD: "Kms"}, {METHOD: "KMS"}),
        ({METHOD: "KMS", KEY_ID: " key-1 "}, {METHOD: "KMS", KEY_ID: "key-1"}),
        ({METHOD: "KMS", DATA: "sm4"}, {METHOD: "KMS", DATA: "SM4"}),
        ({KEY_ID: "key-1"}, {METHOD: "KMS", KEY_ID: "key-1"}),
        ({DATA: "SM4"}, {METHOD: "KMS", DATA: "SM4"}),
        ({METHOD: "KMS", KEY_ID: "k", DATA: "SM4"}, {METHOD: "KMS", KEY_ID: "k", DATA: "SM4"}),
        ({LEGACY: "anything"}, {METHOD: "anything"}),
        ({LEGACY: ""}, {}),
        ({LEGACY: "AES256", METHOD: "SM4"}, {METHOD: "SM4"}),
        ({LEGACY: "AES256", KEY_ID: "k"}, {METHOD: "KMS", KEY_ID: "k"}),
    ],
)
def test_oss_encryption_headers(open_store, mock, options, headers):
    open_store("oss", oss(options))("create", "oss://lake/a", "x")
    assert [encryption_headers(request) for request in mock.requests] == [{}, headers]


@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        ({METHOD: "DES"}, METHOD),
        ({METHOD: "AES256;KMS"}, METHOD),
        ({METHOD: " "}, METHOD),
        ({METHOD: "", LEGACY: "AES256"}, METHOD),
        ({KEY_ID: ""}, KEY_ID),
        ({DATA: "\t"}, DATA),
        ({KEY_ID: "two words"}, KEY_ID),
        ({DATA: "AES256"}, DATA),
        ({METHOD: "AES256", KEY_ID: "k"}, KEY_ID),
        ({METHOD: "SM4", KEY_ID: "k"}, KEY_ID),
        ({METHOD: "AES256", DATA: "SM4"}, DATA),
        ({METHOD: "SM4", DATA: "SM4"}, DATA),
    ],
)
def test_invalid_oss_encryption_fails_before_any_request(open_store, mock, options, culprit):
    with pytest.raises(StoreError, match=f"^invalid.*option fs.oss.{culprit} "):
        open_store("oss", oss(options))("create", "oss://lake/a", "x")
    assert not mock.requests


@pytest.mark.parametrize(
    ("scheme", "options", "headers"),
    [
        ("oss", oss({KEY_ID: "k"}), {METHOD: "KMS", KEY_ID: "k"}),
        ("s3", {"s3.server-side-encryption-algorithm": "AES256"}, {METHOD: "AES256"}),
        ("s3", {"s3.sse.type": "kms", "s3.sse.key": "k"}, {METHOD: "aws:kms", f"{METHOD}-aws-kms-key-id": "k"}),
    ],
)
def test_every_new_object_is_encrypted_and_parts_inherit(open_store, mock, bucket, scheme, options, headers):
    bucket.versioning = error(403, "AccessDenied")
    store = open_store(scheme, options | {"store.multipart.size": "5mb"})
    for operation, content in (("put", "x"), ("create", "x"), ("stream", 10), ("stream", 6 << 20)):
        store(operation, f"{scheme}://lake/{operation}", content)
    store("copy", f"{scheme}://lake/put", f"{scheme}://lake/copy")
    for request in mock.requests:
        makes_object = request.method in ("PUT", "POST") and "uploadId" not in request.query
        assert encryption_headers(request) == (headers if makes_object else {})


@pytest.mark.parametrize(
    ("scheme", "options", "message"),
    [
        ("oss", {"fs.oss.endpoint": None}, "fs.oss.endpoint"),
        ("oss", {"fs.oss.accessKeySecret": None}, "fs.oss.accessKeySecret"),
        ("oss", {"fs.oss.accessKeyId": None, "fs.oss.accessKeySecret": None}, "fs.oss.accessKeyId"),
        ("oss", {"fs.oss.signature.version": "v4"}, "fs.oss.region"),
        ("s3", {"s3.access-key": None, "s3.secret-key": None}, "no S3 credentials"),
        ("s3", {"s3.secret-key": None}, "both an access key and its secret"),
        ("s3", {"s3.endpoint": "ftp://127.0.0.1"}, "s3.endpoint"),
        ("s3", {"s3.endpoint": "http://127.0.0.1:port"}, "s3.endpoint"),
        ("s3", {"s3.path.style.access": "maybe"}, "s3.path.style.access"),
        ("s3", {"s3.multipart.size": "1kb"}, "s3.multipart.size"),
        ("s3", {"s3.encryption.algorithm": "SSE-C"}, "s3.encryption.algorithm"),
        ("s3", {"s3.sse.type": "s3", "s3.sse.key": "k"}, "needs SSE-KMS"),
        ("s3", {"s3.session.token": "two\r\nlines: 2"}, "line break"),
        ("s3", {"store.scheme.s3": "tape"}, "no store named 'tape'"),
    ],
)
def test_bad_options_are_named_and_nothing_is_sent(open_store, mock, scheme, options, message):
    with pytest.raises(StoreError, match=message):
        open_store(scheme, options)("get", f"{scheme}://lake/a")
    assert not mock.requests


@pytest.mark.parametrize(
    ("scheme", "options", "host", "path"),
    [
        ("oss", {}, "localhost", "/lake/a%20b"),
        ("oss", {"fs.oss.sld.enabled": "false"}, "lake.localhost", "/a%20b"),
        ("s3", {}, "localhost", "/lake/a%20b"),
        ("s3", {"s3.path-style-access": "false"}, "lake.localhost", "/a%20b"),
    ],
)
def test_addressing(open_store, mock, scheme, options, host, path):
    mock.respond = lambda request: Reply()
    endpoint = {"s3.endpoint" if scheme == "s3" else "fs.oss.endpoint": f"http://localhost:{mock.port}"}
    open_store(scheme, endpoint | options)("get", f"{scheme}://lake/a b")
    assert (mock.requests[0].headers["host"], mock.requests[0].target) == (f"{host}:{mock.port}", path)


@pytest.mark.parametrize(
    ("scheme", "options", "start", "scope"),
    [
        ("oss", {}, "OSS cenote:", ""),
        ("oss", {"fs.oss.region": "oss-cn-hangzhou"}, "OSS4-HMAC-SHA256 Credential=cenote/", "/cn-hangzhou/oss/"),
        ("oss", {"fs.oss.region": "cn-hangzhou", "fs.oss.signature.version": "V1"}, "OSS cenote:", ""),
        ("oss", {"fs.oss.bucket.lake.ACCESSKEYID": "own", "fs.oss.bucket.other.accessKeyId": "no"}, "OSS own:", ""),
        ("oss", {"store.scheme.oss": "s3"}, "AWS4-HMAC-SHA256 Credential=cenote/", "/us-east-1/s3/"),
        ("s3", {"s3.region": None, "fs.s3a.endpoint.region": "eu-west-9"}, "AWS4", "/eu-west-9/s3/"),
        ("s3", {"s3.access-key": None, "s3a.access.key": "dotted"}, "AWS4-HMAC-SHA256 Credential=dotted/", ""),
    ],
)
def test_signature_options(open_store, mock, scheme, options, start, scope):
    open_store(scheme, options)("put", f"{scheme}://lake/a", "x")
    assert mock.requests[0].headers["authorization"].startswith(start)
    assert scope in mock.requests[0].headers["authorization"]


def test_anonymous_requests_are_not_signed(open_store, mock):
    open_store("s3", {"s3.anonymous": "true"})("put", "s3://lake/a", "x")
    assert "authorization" not in mock.requests[0].headers


def test_a_bucket_in_another_region_says_which(open_store, mock):
    mock.respond = lambda request: Reply(301, headers={"x-amz-bucket-region": "eu-west-9"})
    with pytest.raises(StoreError, match=r"s3\.region=eu-west-9"):
        open_store()("stat", "s3://lake/a")


def test_a_wrong_clock_is_corrected(open_store, mock, bucket):
    skewed = error(403, "RequestTimeTooSkewed")
    skewed.headers["Date"] = formatdate(time.mktime((2040, 6, 15, 12, 0, 0, 0, 0, 0)), usegmt=True)
    mock.respond = lambda request: bucket(request) if request.headers["x-amz-date"][:6] == "204006" else skewed
    open_store()("put", "s3://lake/a", "x")
    assert len(mock.requests) == 2


def test_tls_is_verified(open_store, bucket, tmp_path):
    certificate, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with MockServer(bucket, tls) as server:
        untrusted = {"s3.endpoint": f"127.0.0.1:{server.port}"}
        wrong_name = {"s3.endpoint": f"localhost:{server.port}", "store.ca-file": certificate}
        for options in (untrusted, wrong_name):
            with pytest.raises(StoreError, match="certificate"):
                open_store("s3", options)("put", "s3://lake/a", "x")
        assert not server.requests
        open_store("s3", untrusted | {"store.ca-file": certificate})("put", "s3://lake/a", "x")
        assert open_store("s3", untrusted, {"AWS_CA_BUNDLE": str(certificate)})("get", "s3://lake/a") == "x"
