"""Fixtures of the REST client's tests: a scripted catalog, and Java Paimon's own test server."""

import subprocess
import uuid
from types import SimpleNamespace

import pytest

from support import LOOPBACK_ONLY, ROOT, need
from support.command import Cenote
from support.rest_catalog import TOKEN, RestShell, ScriptedCatalog

SERVER_ARGUMENTS = ROOT / "build" / "java-rest" / "driver.args"


@pytest.fixture
def server(tmp_path):
    """A scripted catalog that has the table db.t."""
    with ScriptedCatalog(tmp_path / "tables") as catalog:
        catalog.add()
        yield catalog


@pytest.fixture
def shell():
    shell = RestShell()
    yield shell
    shell.close()


@pytest.fixture
def client(server, tmp_path):
    """The command, on the scripted catalog."""
    return Cenote(tmp_path, server.url, environment={"CENOTE_TOKEN": TOKEN})


@pytest.fixture(scope="session")
def java_servers(tmp_path_factory):
    need(SERVER_ARGUMENTS.exists(), "Paimon's REST test server: run ./dev setup java")
    need(subprocess.run([LOOPBACK_ONLY, "true"]).returncode == 0, "network namespaces")
    folder = tmp_path_factory.mktemp("java-rest")
    command = [LOOPBACK_ONLY, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"@{SERVER_ARGUMENTS}", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        bearer, signed = process.stdout.readline().split()
        yield SimpleNamespace(bearer=bearer, signed=signed, folder=folder / "bearer")


@pytest.fixture
def hosted(java_servers, peers, tmp_path):
    """The command and the peers on Paimon's server, and a fresh database `db` there, in the directory `folder`."""
    access = {"token.provider": "bear", "token": "sesame"}
    catalog = {"metastore": "rest", "uri": java_servers.bearer, **access}
    database = f"d{uuid.uuid4().hex[:8]}"
    ours = Cenote(tmp_path, java_servers.bearer, {"warehouse": "lake", **access})
    ours("db", "create", database)
    others = {name: peer.on("lake", catalog) for name, peer in peers.items()}
    return SimpleNamespace(cenote=ours, db=database, folder=java_servers.folder / f"{database}.db", **others)
