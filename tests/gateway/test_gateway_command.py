"""`cenote gateway` as an operator meets it: keys, addresses, TLS and mistakes."""

import stat
from dataclasses import replace

import pytest

from support.certificates import self_signed
from support.command import Cenote
from support.gateway import ROOT_KEYS, Gateway
from support.minio import BUCKET
from support.wire import Wire


def test_keys_are_made_once_kept_private_and_never_printed(tmp_path):
    for wording in ("made root keys in", "the root keys are in"):
        with Gateway(tmp_path, keys={}) as gateway:
            file = gateway.state / "keys"
            if wording.startswith("made"):
                access_key, secret_key = (line.partition("=")[2] for line in file.read_text().splitlines())
            assert Wire(replace(gateway.s3, access_key=access_key, secret_key=secret_key))("PUT", "a").status == 200
            assert Wire(gateway.s3)("PUT", "a").status == 403
        assert f"{wording} {file}" in gateway.log
        assert secret_key not in gateway.log
        assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_tls(tmp_path):
    certificate, private_key = self_signed(tmp_path)
    with Gateway(tmp_path, "--tls-cert", certificate, "--tls-key", private_key) as gateway:
        url = f"https://127.0.0.1:{gateway.port}"
        # Over HTTPS, boto3 sends aws-chunked bodies with a trailing checksum.
        gateway.s3.client(endpoint_url=url, verify=str(certificate)).put_object(Bucket=BUCKET, Key="a", Body=b"boto3")
        options = gateway.s3.options | {"s3.endpoint": url}
        assert "certificate" in Cenote(tmp_path, "s3://lake/w", options)("ls", status=1).stderr
        Cenote(tmp_path, "s3://lake/w", options | {"store.ca-file": certificate}).create("t", "n INT")
    assert (gateway.bucket / "a").read_bytes() == b"boto3"
    assert (gateway.bucket / "w" / "default.db" / "t").is_dir()


@pytest.mark.parametrize(
    ("flags", "environment", "status", "message"),
    [
        (["--listen", "9000"], {}, 1, "HOST:PORT"),
        (["--listen", ":70000"], {}, 1, "HOST:PORT"),
        (["--tls-cert", "file"], {}, 2, "--tls-key"),
        (["--tls-cert", "missing", "--tls-key", "missing"], {}, 1, "missing"),
        (["--tls-cert", "file", "--tls-key", "file", "--listen", ":0"], {}, 1, "must hold a certificate"),
        (["--bucket", "a/b"], {}, 1, "a bucket's name"),
        (["--upload-expiry", "0"], {}, 2, "at least 1"),
        ([], {"CENOTE_ACCESS_KEY": "a"}, 2, "CENOTE_SECRET_KEY"),
        ([], {"CENOTE_ACCESS_KEY": "a/b", "CENOTE_SECRET_KEY": "c"}, 1, "cannot hold"),
    ],
)
def test_mistakes_are_named(cenote, tmp_path, flags, environment, status, message):
    (tmp_path / "file").write_text("-----BEGIN nonsense")
    assert message in cenote("gateway", "data", *flags, environment=environment, status=status).stderr


def test_a_directory_or_a_port_in_use(gateway, cenote):
    second = cenote("gateway", gateway.directory, "--listen", ":0", environment=ROOT_KEYS, status=1)
    assert "another gateway already serves" in second.stderr
    assert "in use" in cenote("gateway", "data", "--listen", f":{gateway.port}", status=1).stderr
