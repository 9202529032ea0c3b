"""What survives: kills, restarts and a full disk. And what does not: abandoned uploads."""

import contextlib
import http.client
import itertools
import os
import random
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import need
from support.gateway import Gateway, wait_until
from support.layout import file_names
from support.wire import Wire

WRITERS = 6


def content(writer, version):
    """Its first bytes tell the version, from which all the rest follows."""
    choose = random.Random(f"{writer} {version}")
    return b"%08d" % version + choose.randbytes(choose.choice([0, 1000, 300_000]))


def write_until_killed(wire, writer, acknowledged):
    """Makes a new object with each version, and replaces one other, by each kind of write in turn."""
    with contextlib.suppress(OSError, http.client.HTTPException):
        for version in itertools.count(acknowledged[writer] + 1):
            body, key = content(writer, version), f"{writer}/latest"
            wire.put(f"{writer}/all/{version}", body)
            if version % 3 == 0:
                answer = wire.put(key, body)
            elif version % 3 == 1:
                answer = wire.copy(f"{writer}/all/{version}", key)
            else:
                parts, query = wire.upload(key, body)
                answer = wire("POST", key, parts, query=query)
            assert answer.status == 200
            acknowledged[writer] = version


def test_sigkill_leaves_acknowledged_objects_whole_and_no_partial_one(tmp_path):
    acknowledged = [0] * WRITERS
    for turn in range(int(os.environ.get("RACE_KILLS", "4"))):
        with Gateway(tmp_path) as gateway, ThreadPoolExecutor(WRITERS) as pool:
            wire, goal = Wire(gateway.s3), [version + 1 + turn % 3 for version in acknowledged]
            with contextlib.ExitStack() as stack:
                stack.callback(gateway.kill)
                finish = wire.hold("PUT", "never", bytes(100_000))
                writers = [pool.submit(write_until_killed, wire, writer, acknowledged) for writer in range(WRITERS)]
                wait_until(lambda goal=goal: all(map(int.__ge__, acknowledged, goal)))
            for writer in writers:
                writer.result()
            with pytest.raises(ConnectionError):
                finish()
        with Gateway(tmp_path) as gateway:
            wire, names = Wire(gateway.s3), set(file_names(gateway.bucket))
            assert not list((gateway.state / "drafts").iterdir())
            for writer, last in enumerate(acknowledged):
                assert wire.get(f"{writer}/latest") in (content(writer, last), content(writer, last + 1))
                assert wire.get(f"{writer}/all/{last + 1}") in (None, content(writer, last + 1))
                for version in range(1, last + 1):
                    assert (gateway.bucket / f"{writer}/all/{version}").read_bytes() == content(writer, version)
                names -= {f"{writer}/latest", *(f"{writer}/all/{version}" for version in range(1, last + 2))}
            assert not names


def test_the_bytes_and_then_the_name_are_synced_before_each_reply(tmp_path):
    """A kill leaves the page cache, so only the order of system calls shows that a power cut would lose nothing."""
    need(shutil.which("strace"), "strace")
    trace = tmp_path / "trace"
    calls = "trace=fsync,fdatasync,renameat,renameat2,mkdirat,sendto,sendmsg"
    with Gateway(tmp_path, wrapper=[shutil.which("strace"), "-D", "-f", "-y", "-o", trace, "-e", calls]) as gateway:
        wire = Wire(gateway.s3)
        wire.put("new/key")
        wire.copy("new/key", "new/copy")
        for size in (1, 1 << 20):
            parts, query = wire.upload("new/parts", bytes(size))
            wire("POST", "new/parts", parts, query=query)
        wait_until(lambda: trace.read_text().count("HTTP/1.1 200") == 8)
        gateway.kill()

    def synced(name):
        return rf"fsync\(\d+<\S*/{name}>"

    draft, assembly, upload = synced(r"drafts/\d+"), synced("assembly"), synced(r"uploads/\w+")
    start, part = [upload, synced("uploads")], [draft, r'rename.*"part-1"', upload]
    published = [r"rename.*/lake/new>", synced("lake/new")]
    put = [draft, r'mkdirat\(.*"new"', synced("lake"), *published]
    requests = [
        put,
        [draft, *published],
        start,
        part,
        [draft, *published],
        start,
        [assembly, *part],
        [assembly, *published],
    ]
    for steps, calls_made in zip(requests, trace.read_text().split("HTTP/1.1 200")[:-1], strict=True):
        assert re.search("(?s)" + ".*".join(steps), calls_made), calls_made


def gateway_on(folder, *file_system):
    """A gateway whose directory is an empty file system that only it sees."""
    own_mounts, mount = (
        ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])],
        ["mount", *file_system, "none"],
    )
    need(subprocess.run([*own_mounts, *mount, folder]).returncode == 0, "mount namespaces")
    script = f'{" ".join(mount)} "$0" && exec "$@"'
    path = [shutil.which("env"), f"PATH={os.environ['PATH']}"]
    return Gateway(folder, wrapper=[*path, *own_mounts, "sh", "-c", script, folder / "data"])


def test_conditions_and_uploads_work_without_extended_attributes(tmp_path):
    with gateway_on(tmp_path, "-t", "ramfs") as gateway:
        wire, pieces = Wire(gateway.oss), [bytes([n]) * (1 << 20) for n in range(2)]
        wire("PUT")
        first = {"x-cenote-expected-generation": wire.put("a/key").generation}
        parts, query = wire.upload("a/key", *pieces)
        assert wire("POST", "a/key", parts, first, query).status == 200
        assert wire("PUT", "a/key", b"x", first).status == 409
        assert wire.get("a/key") == b"".join(pieces)
    assert "no extended attributes" in gateway.log


def test_a_full_disk_is_an_error_that_leaves_the_old_object(tmp_path):
    with gateway_on(tmp_path, "-t", "tmpfs", "-o", "size=1m") as gateway:
        wire, old = Wire(gateway.s3), random.Random(6).randbytes(400_000)
        wire("PUT")
        wire.put("key", old)
        parts, query = wire.upload("key", bytes(400_000))
        refused = [wire("PUT", "key", bytes(2 << 20)), wire.copy("key", "key"), wire("POST", "key", parts, query=query)]
        assert [answer.outcome for answer in refused] == ["507 InsufficientStorage"] * 3
        assert wire.get("key") == old
        wire("DELETE", "key", query=query)
        wait_until(lambda: wire("PUT", "other", bytes(500_000)).status == 200)


def test_only_idle_uploads_are_collected(tmp_path):
    with Gateway(tmp_path) as gateway:
        (_, idle), (_, active) = (Wire(gateway.s3).upload("key", b"part") for _ in range(2))
    os.utime(gateway.state / "uploads" / idle.partition("=")[2], (1e9, 1e9))
    with Gateway(tmp_path) as gateway:
        wait_until(lambda: len(list((gateway.state / "uploads").iterdir())) == 1)
        assert [Wire(gateway.s3)("GET", "key", query=query).status for query in (idle, active)] == [404, 200]
    with Gateway(tmp_path, "--upload-expiry", "1s") as gateway:
        Wire(gateway.s3)("POST", "key", query="uploads")
        wait_until(lambda: not list((gateway.state / "uploads").iterdir()))


def test_a_stop_lets_a_write_in_progress_end(tmp_path):
    with Gateway(tmp_path) as gateway:
        wire = Wire(gateway.s3)
        finish = wire.hold("PUT", "key", b"whole")
        gateway.process.send_signal(signal.SIGTERM)
        wait_until(lambda: wire("GET", "key").status == 503)
        assert finish().status == 200
        assert gateway.process.wait(60) == 0
    assert (gateway.bucket / "key").read_bytes() == b"whole"


def test_requests_leave_no_descriptor_open(tmp_path):
    with Gateway(tmp_path) as gateway:
        wire, descriptors = Wire(gateway.s3), Path(f"/proc/{gateway.process.pid}/fd")
        before = len(list(descriptors.iterdir()))
        for n in range(10):
            wire.put(f"a/{n}", bytes(100_000))
            parts, query = wire.upload("b/c", b"x")
            wire("POST", "b/c", parts, {"If-None-Match": "*"}, query)
            wire("GET", f"a/{n}", headers={"Range": f"bytes={n * 20_000}-"})
            wire("GET")
            wire.copy(f"a/{n}", "a")
            wire.delete_all(f"a/{n}")
        wait_until(lambda: len(list(descriptors.iterdir())) == before)
