"""An Apache Ozone cluster of the test's own: its two managers, one data node and the S3 gateway, on loopback.

It takes Ozone's usual ports, which are free in the network namespace that it needs.
"""

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from support import LOOPBACK_ONLY, need, optional
from support.minio import BUCKET
from support.object_stores import Endpoint

JARS = os.environ.get("OZONE_JARS")
S3_PORT = 9878
CONTAINER_MANAGER = "org.apache.hadoop.hdds.scm.server.StorageContainerManagerStarter"
KEY_MANAGER = "org.apache.hadoop.ozone.om.OzoneManagerStarter"
DATA_NODE = "org.apache.hadoop.ozone.HddsDatanodeService"
S3_GATEWAY = "org.apache.hadoop.ozone.s3.Gateway"
OPENED_PACKAGES = ("java.lang", "java.nio", "java.util", "java.util.concurrent", "sun.nio.ch")


def configure(folder: Path) -> list[str]:
    """Writes the cluster's settings, and gives the start of the command line of each of its programs."""
    settings = {
        "ozone.metadata.dirs": folder / "metadata",
        "hdds.datanode.dir": folder / "data",
        "hadoop.tmp.dir": folder / "tmp",
        "ozone.scm.names": "localhost",
        "ozone.scm.client.address": "localhost",
        "ozone.om.address": "localhost",
        "hdds.datanode.hostname": "localhost",
        "ozone.replication": 1,
        "ozone.server.default.replication": 1,
        "ozone.server.default.replication.type": "RATIS",
        "hdds.scm.safemode.min.datanode": 1,
        "hdds.scm.wait.time.after.safemode.exit": "1s",
        "hdds.heartbeat.interval": "2s",
        "ozone.scm.pipeline.creation.interval": "2s",
        "ozone.scm.container.size": "1GB",
        "ozone.scm.block.size": "1MB",
        "hdds.datanode.volume.min.free.space": "100MB",
        "ozone.scm.datanode.ratis.volume.free-space.min": "10MB",
        "ozone.om.http.enabled": "false",
        "ozone.scm.http.enabled": "false",
        "hdds.datanode.http.enabled": "false",
    }
    entries = "".join(
        f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items()
    )
    (folder / "ozone-site.xml").write_text(f"<configuration>{entries}</configuration>")
    (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    (folder / "log4j.properties").write_text(
        "log4j.rootLogger=WARN,out\n"
        "log4j.appender.out=org.apache.log4j.ConsoleAppender\n"
        "log4j.appender.out.layout=org.apache.log4j.SimpleLayout\n"
    )
    return [
        *("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1500m", "-cp", f"{folder}:{JARS}/*"),
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
        f"-Djdk.net.hosts.file={folder / 'hosts'}",
        f"-Djava.io.tmpdir={folder}",
    ]


def takes_writes(endpoint: Endpoint) -> bool:
    client = endpoint.client(config=Config(retries={"total_max_attempts": 1}))
    try:
        with contextlib.suppress(client.exceptions.BucketAlreadyExists, client.exceptions.BucketAlreadyOwnedByYou):
            client.create_bucket(Bucket=BUCKET)
        client.put_object(Bucket=BUCKET, Key="ready", Body=b"x")
    except (BotoCoreError, ClientError):
        return False
    return True


@contextlib.contextmanager
def running_ozone(folder: Path) -> Iterator[Endpoint]:
    """Serves the bucket BUCKET. Without Kerberos, Ozone accepts any keys."""
    optional(JARS, "Apache Ozone: run ./dev ozone")
    need([name for _, name in socket.if_nameindex()] == ["lo"], f"to be run through {LOOPBACK_ONLY.name}")
    java, servers = configure(folder), []
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for program in (CONTAINER_MANAGER, DATA_NODE, KEY_MANAGER, S3_GATEWAY):
            if program in (CONTAINER_MANAGER, KEY_MANAGER):
                subprocess.run([*java, program, "--init"], cwd=folder, stdout=log, stderr=log, check=True, timeout=600)
            servers.append(stack.enter_context(subprocess.Popen([*java, program], cwd=folder, stdout=log, stderr=log)))
            stack.callback(servers[-1].kill)
        endpoint, deadline = Endpoint(S3_PORT), time.monotonic() + 600
        while not takes_writes(endpoint):
            if any(server.poll() is not None for server in servers) or time.monotonic() > deadline:
                raise RuntimeError(f"Ozone did not start: see {folder / 'log'}")
            time.sleep(1)
        yield endpoint
