"""Request signatures, held against what the vendors' own SDKs send, and against published cases."""

import contextlib
import json
import re
import subprocess

import oss2
import pytest

from support import BUILD, SHARED, optional
from support.http_mock import Reply
from support.minio import SECRET_KEY
from support.object_stores import Endpoint

KEYS = ["plain", "a b+c/p=a%2Fb/é€/~*'()!&=?#"]
METADATA = {"Spaced": "a   b", "z": "1", "z-a": "2"}


def signature(**case):
    done = subprocess.run([BUILD / "tools" / "sign_request"], input=json.dumps(case), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def assert_signed_alike(request):
    """Signs a recorded request again, and compares with its Authorization header."""
    headers, given = request.headers, request.headers["authorization"]
    case = {"secret": SECRET_KEY, "method": request.method, "path": request.path}
    case |= {"query": list(request.query.items()), "headers": list(headers.items())}
    if given.startswith("OSS "):
        assert signature(version="v1", time=headers["date"], **case) == given.partition(":")[2]
        return
    fields = dict(re.findall(r"(\w+)=([^, ]*)", given))
    version, prefix = ("aws", "x-amz") if given.startswith("AWS") else ("v4", "x-oss")
    case |= {"time": headers[f"{prefix}-date"], "payload_hash": headers[f"{prefix}-content-sha256"]}
    case |= {"region": fields["Credential"].split("/")[2], "header_names": fields.get("SignedHeaders")}
    assert signature(version=version, **case) == fields["Signature"]


@pytest.mark.parametrize("key", KEYS)
def test_sigv4_equals_boto3(mock, key):
    mock.respond = lambda request: Reply(body="<Result/>")
    client = Endpoint(mock.port).client()
    client.put_object(Bucket="lake", Key=key, Body=b"x", Metadata=METADATA, IfNoneMatch="*")
    client.create_multipart_upload(Bucket="lake", Key=key)
    client.list_objects_v2(Bucket="lake", Prefix=key, Delimiter="/", ContinuationToken="a+/=")
    assert len(mock.requests) == 3
    for request in mock.requests:
        assert_signed_alike(request)


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("version", [oss2.StsAuth, oss2.AuthV4])
def test_oss_signatures_equal_oss2(mock, version, key):
    mock.respond = lambda request: Reply(403)
    keys = version("id", SECRET_KEY, "token") if version is oss2.StsAuth else version("id", SECRET_KEY)
    client = oss2.Bucket(keys, mock.url, "lake", region="cn-hangzhou")
    headers = {f"x-oss-meta-{name}": value for name, value in METADATA.items()}
    calls = [
        lambda: client.put_object(key, b"x", headers | {"x-oss-forbid-overwrite": "true"}),
        lambda: client.upload_part(key, "u+/=", 2, b"x"),
        lambda: client.list_objects_v2(key, "/", "a+/="),
        client.get_bucket_versioning,
    ]
    for call in calls:
        with contextlib.suppress(oss2.exceptions.ServerError):
            call()
    assert len(mock.requests) == len(calls)
    for request in mock.requests:
        assert_signed_alike(request)


@pytest.mark.parametrize("options", [{}, {"fs.oss.region": "cn-hangzhou"}], ids=["v1", "v4"])
def test_what_the_oss_store_sends_is_what_it_signed(open_store, mock, options):
    store = open_store("oss", options | {"fs.oss.securityToken": "token", "store.multipart.size": "5mb"})
    store("create", f"oss://lake/t/{KEYS[1]}", "x")
    store("stream", "oss://lake/t/large", 6 << 20)
    store("delete_tree", "oss://lake/t")
    for request in mock.requests:
        assert request.headers["x-oss-security-token"] == "token"
        assert_signed_alike(request)


def test_published_oss_cases():
    path = SHARED / "vectors" / "oss-signatures.json"
    optional(path.exists(), path)
    cases = json.loads(path.read_text())["cases"]
    assert cases
    for case in cases:
        fields = {name.lower(): value for name, value in [*case["headers"].items(), *case["query"]]}
        got = signature(
            **{name: case.get(name) for name in ("version", "method", "query", "region")},
            secret=case["access_key_secret"],
            path=f"/{case['bucket']}/{case['key']}" if case["bucket"] else "/",
            headers=list(case["headers"].items()),
            time=fields.get("expires") or fields.get("x-oss-date") or fields["date"],
            header_names=";".join(case.get("additional_headers", [])),
            payload_hash="UNSIGNED-PAYLOAD",
        )
        assert got == case["expected"]["signature"], case["name"]
