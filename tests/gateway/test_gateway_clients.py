"""Other people's clients, unchanged, against the gateway."""

import contextlib
import io
import os
import random
import shutil
import subprocess

import oss2
import pyarrow
import pyarrow.fs
import pyarrow.parquet
import pytest
from boto3.s3.transfer import TransferConfig

from support import need, optional
from support.command import Cenote
from support.gateway import Gateway
from support.layout import file_names, snapshot_ids
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY
from support.peers import Driver, Peer
from support.rows import assert_same_rows, records
from support.store_checks import at_once

COMMITS = int(os.environ.get("RACE_COMMITS", "2"))
LARGE = random.Random(5).randbytes(11 << 20)


@pytest.fixture(autouse=True)
def no_route_out():
    need(os.environ.get("CENOTE_LOOPBACK_ONLY"), "to be run through loopback-only")


def test_boto3(gateway, key):
    client, parts = gateway.s3.client(), TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)
    client.put_object(Bucket=BUCKET, Key=f"{key}/small", Body=b"small", IfNoneMatch="*")
    client.upload_fileobj(io.BytesIO(LARGE), BUCKET, f"{key}/large", Config=parts)
    client.copy({"Bucket": BUCKET, "Key": f"{key}/large"}, BUCKET, f"{key}/copy", Config=parts)
    client.download_fileobj(BUCKET, f"{key}/copy", copy := io.BytesIO(), Config=parts)
    assert copy.getvalue() == LARGE
    assert gateway.s3.names(f"s3://{BUCKET}/{key}") == ["copy", "large", "small"]
    client.delete_objects(Bucket=BUCKET, Delete={"Objects": [{"Key": f"{key}/{name}"} for name in ("copy", "large")]})
    assert file_names(gateway.bucket / key) == ["small"]


def test_the_bucket_may_be_in_the_host(gateway, key, tmp_path):
    options = {"s3.endpoint": f"http://localhost:{gateway.port}", "s3.path.style.access": "false"}
    cenote = Cenote(tmp_path, f"s3://{BUCKET}/{key}", gateway.s3.options | options)
    cenote.create("t", "n INT")
    assert (gateway.bucket / key / "default.db" / "t" / "schema" / "schema-0").exists()


@pytest.mark.parametrize("is_limited", [False, True])
def test_pyarrow(gateway, key, is_limited):
    at, folder = gateway.mint(f"{key}/db/t1") if is_limited else gateway.s3, f"{BUCKET}/{key}/db/t1"
    keys = {"access_key": at.access_key, "secret_key": at.secret_key, "session_token": at.token}
    files = pyarrow.fs.S3FileSystem(**keys, endpoint_override=at.url, region="us-east-1")
    files.create_dir(f"{folder}/a/b")
    table = pyarrow.table({"n": range(1000), "p": ["x", "y"] * 500})
    pyarrow.parquet.write_to_dataset(table, f"{folder}/set", partition_cols=["p"], filesystem=files)
    assert sorted(pyarrow.parquet.read_table(f"{folder}/set", filesystem=files)["n"].to_pylist()) == list(range(1000))
    with files.open_output_stream(f"{folder}/large") as stream:
        stream.write(LARGE)
    files.move(f"{folder}/large", f"{folder}/a/moved")
    with files.open_input_file(f"{folder}/a/moved") as file:
        assert file.read() == LARGE
    files.delete_dir(f"{folder}/set")
    found = files.get_file_info(pyarrow.fs.FileSelector(folder, recursive=True))
    assert {info.path.removeprefix(folder): info.is_file for info in found} == {
        "/a": False,
        "/a/b": False,
        "/a/moved": True,
    }


@pytest.mark.parametrize("version", [1, 4])
@pytest.mark.parametrize("is_limited", [False, True])
def test_oss2(gateway, key, tmp_path, version, is_limited):
    at = gateway.mint(key) if is_limited else gateway.oss
    keys = oss2.credentials.StaticCredentialsProvider(at.access_key, at.secret_key, at.token or "")
    auth = (oss2.ProviderAuth if version == 1 else oss2.ProviderAuthV4)(keys)
    bucket, name = oss2.Bucket(auth, at.url, BUCKET, region="cn-hangzhou"), f"{key}/a b+é"
    assert bucket.get_bucket_versioning().status is None
    assert bucket.put_object(name, iter([b"sm", b"all"])).crc == crc64(b"small")
    with pytest.raises(oss2.exceptions.ServerError, match="FileAlreadyExists"):
        bucket.put_object(name, b"other", {"x-oss-forbid-overwrite": "true"})
    assert bucket.get_object(name, byte_range=(1, 3)).read() == b"mal"
    (tmp_path / "large").write_bytes(LARGE[:350_000])
    sizes = {"multipart_threshold": 100 << 10, "part_size": 100 << 10}
    oss2.resumable_upload(
        bucket, f"{key}/d/large", str(tmp_path / "large"), oss2.ResumableStore(str(tmp_path)), **sizes
    )
    bucket.copy_object(BUCKET, f"{key}/d/large", f"{key}/copy")
    copy = bucket.get_object(f"{key}/copy")
    assert (copy.read(), copy.server_crc) == (LARGE[:350_000], crc64(LARGE[:350_000]))
    for iterator in (oss2.ObjectIterator, oss2.ObjectIteratorV2):
        assert [item.key for item in iterator(bucket, f"{key}/", "/", max_keys=1)] == [name, f"{key}/copy", f"{key}/d/"]
    assert bucket.batch_delete_objects([name, f"{key}/copy"]).deleted_keys == [name, f"{key}/copy"]
    assert not bucket.object_exists(name)


def crc64(data):
    crc = oss2.utils.Crc64()
    crc.update(data)
    return crc.crc


def test_rclone(gateway, key, tmp_path):
    need(shutil.which("rclone"), "rclone")
    settings = {"TYPE": "s3", "PROVIDER": "Other", "ENDPOINT": gateway.s3.url, "UPLOAD_CUTOFF": "5M"}
    settings |= {"ACCESS_KEY_ID": ACCESS_KEY, "SECRET_ACCESS_KEY": SECRET_KEY}
    environment = {f"RCLONE_CONFIG_G_{name}": value for name, value in settings.items()}
    environment |= {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}

    def rclone(*arguments):
        subprocess.run(["rclone", "--retries=1", "--low-level-retries=1", *arguments], env=environment, check=True)

    source, remote = tmp_path / "source", f"g:{BUCKET}/{key}"
    contents = {"a b+.txt": b"text", "d/e/large": LARGE, "empty": b""}
    for name, content in contents.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(content)
    rclone("sync", source, remote)
    rclone("check", source, remote)
    rclone("move", remote, f"{remote}.moved")
    rclone("copy", f"{remote}.moved", tmp_path / "back")
    assert {name: (tmp_path / "back" / name).read_bytes() for name in file_names(tmp_path / "back")} == contents
    rclone("purge", f"{remote}.moved")
    assert not list(gateway.bucket.glob(f"{key}*"))


class DriverWithHosts(Driver):
    """Sees a hosts file of its own, since glibc does not resolve names below localhost."""

    def __init__(self, name, hosts):
        super().__init__(name)
        self.hosts = hosts

    def command(self):
        script = 'mount --bind "$0" /etc/hosts && exec "$@"'
        return ["unshare", "--mount", "sh", "-c", script, self.hosts, *super().command()]


@pytest.mark.parametrize("name", ["pypaimon", "rust"])
def test_paimon_peers_write_and_read_tables_in_both_dialects(gateway, key, tmp_path, name):
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost {BUCKET}.localhost\n")
    # On OSS both always put the bucket in the host.
    options = gateway.s3.options | gateway.oss.options
    options |= {"fs.oss.endpoint": f"http://localhost:{gateway.port}", "fs.oss.region": "any"}
    with contextlib.closing(DriverWithHosts(name, tmp_path / "hosts")) as driver:
        for scheme in ("s3", "oss"):
            peer = Peer(driver, f"{scheme}://{BUCKET}/{key}/{scheme}", options)
            local = Cenote(tmp_path, gateway.bucket / key / scheme)
            creator = local if name == "rust" else peer  # pypaimon-rust cannot create a table
            creator.create("t", "id INT, p STRING, v STRING", ["id", "p"], ["p"], {"bucket": "2"})
            peer.write("t", records("id p v", (1, "a", "old"), (2, "b", "theirs")))
            local.write("t", records("id p v", (3, "a", "ours")))
            peer.write("t", records("id p v", (1, "a", "new")))
            expected = records("id p v", (1, "a", "new"), (2, "b", "theirs"), (3, "a", "ours"))
            assert_same_rows(peer.read("t"), expected)
            assert_same_rows(local.read("t"), expected)


def race_pypaimon(gateway, key, folder):
    """Eight processes commit COMMITS rows each. Gives the command, on their warehouse."""
    with contextlib.ExitStack() as stack:
        drivers = [stack.enter_context(contextlib.closing(Driver("pypaimon"))) for _ in range(8)]
        writers = [Peer(driver, f"s3://{BUCKET}/{key}", gateway.s3.options) for driver in drivers]
        patience = {"commit.max-retries": 200, "commit.max-retry-wait": "200ms"}
        writers[0].create("t", "writer INT, n INT", options=patience)
        at_once(lambda w: writers[w].read("t"), 8)
        at_once(lambda w: [writers[w].write("t", [{"writer": w, "n": n}]) for n in range(COMMITS)], 8)
    return Cenote(folder, gateway.bucket / key)


def test_racing_pypaimon_processes_lose_no_commit(gateway, key, tmp_path):
    """PyPaimon tests a snapshot's name and then copies onto it. Only the gateway's guard makes that safe."""
    local = race_pypaimon(gateway, key, tmp_path)
    assert snapshot_ids(file_names(local.table_path("t"))) == list(range(1, 8 * COMMITS + 1))
    assert_same_rows(local.read("t"), [{"writer": w, "n": n} for w in range(8) for n in range(COMMITS)])


def test_control_racing_pypaimon_processes_lose_commits_without_the_guard(key, tmp_path):
    optional(COMMITS >= 10, "the long race of ./dev race")
    with Gateway(tmp_path) as gateway:
        visible = race_pypaimon(gateway, key, tmp_path).count("t")
    print(f"without the guard, {visible} of {8 * COMMITS} acknowledged commits are visible")
    assert visible < 8 * COMMITS
