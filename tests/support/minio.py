"""A MinIO server of the test's own, on loopback."""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from support import CACHE, LOOPBACK_ONLY, need

ACCESS_KEY = "cenote"
SECRET_KEY = "cenote-secret"
BUCKET = "lake"
KMS_KEY = "test-key"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_ready(port: int) -> bool:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        try:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        except OSError:
            return False


@contextlib.contextmanager
def running_minio(folder: Path) -> Iterator[int]:
    """Serves the bucket BUCKET from `folder`, and yields the port."""
    program = shutil.which("minio", path=f"{os.environ['PATH']}:{CACHE / 'minio' / 'bin'}")
    need(program, "MinIO: run ./dev setup minio")
    need([name for _, name in socket.if_nameindex()] == ["lo"], f"to be run through {LOOPBACK_ONLY.name}")
    (folder / "data" / BUCKET).mkdir(parents=True)
    port = free_port()
    environment = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{'A' * 43}=",
        "MINIO_DOMAIN": "localhost",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    command = [str(program), "server", "--quiet", "--address", f"127.0.0.1:{port}", str(folder / "data")]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"MinIO did not start:\n{(folder / 'log').read_text()}")
                time.sleep(0.05)
            yield port
        finally:
            server.kill()
