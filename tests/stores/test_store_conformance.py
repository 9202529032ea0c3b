"""The conformance suite of tests/unit/support/store_checks.c, and what else only a real server can show."""

import json

import boto3
import pytest

from support.minio import ACCESS_KEY, BUCKET, KMS_KEY, SECRET_KEY
from support.object_stores import StoreError, StoreShell


def test_conformance(endpoint):
    location = endpoint.fresh_location()
    with StoreShell(endpoint.options) as store:
        assert store("conformance", location) == 0, store.log
    assert "Uploads" not in endpoint.client().list_multipart_uploads(Bucket=BUCKET, Prefix=location.split("/", 3)[3])


def test_wrong_secret_is_denied_not_absent(endpoint):
    options = {key: "wrong" if "secret" in key.lower() else value for key, value in endpoint.options.items()}
    with StoreShell(options) as store:
        for operation in ("get", "stat", "list"):
            with pytest.raises(StoreError, match=r"^denied.*403"):
                store(operation, endpoint.fresh_location())


def test_missing_bucket_is_not_an_empty_one(endpoint):
    with StoreShell(endpoint.options) as store:
        for operation in ("get", "list"):
            with pytest.raises(StoreError, match=r"^invalid.*NoSuchBucket"):
                store(operation, f"{endpoint.scheme}://no-such-bucket/a")


def test_virtual_host_style(minio):
    location = minio.fresh_location()
    options = {"s3.endpoint": f"http://localhost:{minio.port}", "s3.path.style.access": "false"}
    with StoreShell(minio.options | options) as store:
        assert store("create", location.replace("s3:", "s3a:") + "/a b", "x") == "protected"
        assert store("list", location) == minio.names(location) == ["a b"]


@pytest.mark.parametrize(
    ("options", "method"),
    [({"s3.sse.type": "s3"}, "AES256"), ({"fs.s3a.encryption.algorithm": "SSE-KMS", "s3.sse.key": KMS_KEY}, "aws:kms")],
)
def test_minio_encrypts_every_kind_of_write(minio, options, method):
    location = minio.fresh_location()
    with StoreShell(minio.options | options | {"s3.multipart.size": "5mb"}) as store:
        store("create", f"{location}/created", "x")
        store("stream", f"{location}/streamed", 6 << 20)
        store("copy", f"{location}/created", f"{location}/copied")
        store("ranges", f"{location}/streamed", -1, [], [[5 << 20, 1000]])
    client = minio.client()
    for name in ("created", "streamed", "copied"):
        assert (
            client.head_object(Bucket=BUCKET, Key=f"{location.split('/', 3)[3]}/{name}")["ServerSideEncryption"]
            == method
        )


def test_keys_limited_to_one_prefix_still_create_atomically(minio):
    location = minio.fresh_location()
    allowed = {"Effect": "Allow", "Action": ["s3:*"], "Resource": [f"arn:aws:s3:::{location[5:]}/t1/*"]}
    root = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": SECRET_KEY}
    sts = boto3.client("sts", endpoint_url=minio.url, region_name="us-east-1", **root)
    policy = json.dumps({"Version": "2012-10-17", "Statement": [allowed]})
    keys = sts.assume_role(RoleArn="arn:aws:iam::0:role/table", RoleSessionName="test", Policy=policy)["Credentials"]
    names = {"s3.access-key": "AccessKeyId", "s3.secret-key": "SecretAccessKey", "s3.session.token": "SessionToken"}
    with StoreShell(minio.options | {option: keys[name] for option, name in names.items()}) as store:
        assert store("create", f"{location}/t1/a", "x") == "protected"
        with pytest.raises(StoreError, match=r"^denied.*AccessDenied"):
            store("create", f"{location}/t10/a", "x")


def test_a_role_is_assumed_at_minio(minio):
    with StoreShell(minio.options | {"s3.assumed.role.arn": "arn:aws:iam::0:role/table"}) as store:
        assert store("create", f"{minio.fresh_location()}/a", "x") == "protected"
