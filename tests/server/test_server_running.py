"""Starting, watching and stopping the server, its state, and its background work."""

import json
import os
import re
import socket
import sqlite3
import ssl
from contextlib import closing

import pytest

from support import need
from support.certificates import self_signed
from support.command import Cenote
from support.gateway import wait_until
from support.served import ADMIN_TOKEN, API, Served, route
from support.served_tables import FORMAT_TABLE, create, create_table, keys_of, renaming
from support.wire import Exchange

STATE = "warehouse/.cenote/catalog"
ROWS = [{"id": 1, "day": "mon"}]


def test_a_killed_server_keeps_its_state_and_no_token(tmp_path):
    with Served(tmp_path) as server:
        token = server.add_user("ann")
        create_table(server, "default.t")
        create(server, "view", "default.v")
        server.grant("ann", "SELECT", "default.*")
        server("POST", "tables/rename", renaming("default.t", "default.u"))
        paths = [route("default.u"), "databases/default/views/v", "databases/default/tables", "permissions"]
        before = [server("GET", path, token=token) for path in paths]
        server.kill()
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"cenote_users" in stored
    assert token.encode() not in stored
    assert ADMIN_TOKEN.encode() not in stored
    with Served(tmp_path) as server:
        assert [server("GET", path, token=token) for path in paths] == before


def test_a_new_admin_token_is_private_and_shown_once(tmp_path):
    with Served(tmp_path, admin_token=None) as server:
        token = (tmp_path / STATE / "admin-token").read_text().strip()
        shown = server.output_file.read_text()
        assert (shown + server.log).count(token) == 1
        assert shown.count(server.url) == 4
        assert all(client in shown for client in ("Cenote", "PyPaimon", "Spark", "Flink"))
        assert {path.stat().st_mode & 0o777 for path in (tmp_path / STATE).glob("[ac]*")} == {0o600}
    with Served(tmp_path, admin_token=None) as server:
        assert token not in server.output_file.read_text() + server.log
        server("GET", "cenote/users", token=token)
    with Served(tmp_path) as server:
        server("GET", "cenote/users")
        server("GET", "cenote/users", token=token, status=401)


def test_a_state_in_use_or_of_a_newer_version_is_refused(cenote, tmp_path):
    command = ("serve", cenote.warehouse, "--listen", "127.0.0.1:0")
    with Served(tmp_path):
        assert "another server uses" in cenote(*command, status=1).stderr
    with closing(sqlite3.connect(tmp_path / STATE / "catalog.sqlite")) as state, state:
        state.execute("INSERT INTO cenote_version VALUES (99)")
    assert "its version is 99" in cenote(*command, status=1).stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--allow-root", "warehouse/inside"], 1, "overlaps the warehouse"),
        (["--allow-root", "."], 1, "overlaps the warehouse"),
        (["--state", "warehouse/default.db/t"], 1, "must lie outside"),
        (["--state", "outside/state", "--allow-root", "outside"], 1, "must lie outside"),
        (["--name", "a/b"], 1, "only letters"),
        (["--database", "mysql://"], 1, "jdbc:postgresql"),
        (["--credential-lifetime", "8d"], 2, "from 1s to 7d"),
        (["--role", "any"], 2, "for an object store"),
    ],
)
def test_bad_settings(cenote, flags, status, message):
    assert message in cenote("serve", "warehouse", "--listen", "127.0.0.1:0", *flags, status=status).stderr


def test_a_catalog_of_another_name(tmp_path):
    with Served(tmp_path, "--name", "lake") as server:
        assert server("GET", "/v1/config?warehouse=lake")["defaults"]["prefix"] == "lake"
        assert "lake" in server("GET", "/v1/config?warehouse=default", status=400)["message"]
        server("GET", "databases", status=404)
        assert server("GET", "/v1/lake/databases")["databases"] == ["default"]


def test_tls_covers_the_gateway_too(tmp_path):
    certificate, key = self_signed(tmp_path)
    with Served(tmp_path, "--tls-cert", certificate, "--tls-key", key) as server:
        server.tls = ssl.create_default_context(cafile=certificate)
        create_table(server, "default.t")
        endpoint = server("GET", f"{route('default.t')}/token")["token"]["s3.endpoint"]
        assert endpoint == server.gateway_url
        keys = keys_of(server, "default.t").endpoint.client(endpoint_url=endpoint, verify=str(certificate))
        assert json.load(keys.get_object(Bucket="warehouse", Key="default.db/t/schema/schema-0")["Body"])["id"] == 0
        assert server.url[:6] == endpoint[:6] == "https:"


def test_plain_http_beyond_loopback_is_warned_of(server, tmp_path):
    need(os.environ.get("CENOTE_LOOPBACK_ONLY"), "to be run through loopback-only")
    need([name for _, name in socket.if_nameindex()] == ["lo"], "a network that is only loopback")
    assert "plain HTTP" not in server.log
    with Served(tmp_path, "--listen", "0.0.0.0:0") as exposed:
        assert "plain HTTP" in exposed.log
        create_table(exposed, "default.t")
        assert exposed("GET", f"{route('default.t')}/token")["token"]["s3.endpoint"].startswith("http://127.0.0.1:")


def test_health_metrics_and_the_log(tmp_path):
    with Served(tmp_path) as server:
        assert server.request("GET", "/healthz", token=None).content == b"ok\n"
        server("GET", "databases")
        server("GET", "databases", token="wrong", status=401)
        server("GET", "databases/a%0Ab", status=400)
        wait_until(lambda: server.log.count(API) == 3)
        metrics = server.request("GET", "/metrics", token=None).content.decode().splitlines()
    assert all(re.fullmatch(r"# .*|cenote_\w+(\{.*\})? [\d.]+", line) for line in metrics)
    assert 'cenote_requests_total{method="GET",route="/v1/{prefix}/databases",status="2xx"} 1' in metrics
    assert "cenote_request_duration_seconds_count 3" in metrics
    lines = re.findall(r"^\d{4}-\S+Z (.*) [\d.]+ms$", server.log, re.MULTILINE)
    path = f"GET {API}/databases"
    assert sorted(lines) == [f"- {path} 401", f"admin {path} 200", f"admin {path}/a%0Ab 400"]


def test_a_stop_lets_a_request_finish(tmp_path):
    body = b'{"name": "late"}'
    head = f"POST {API}/databases HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\n"
    with Served(tmp_path) as server:
        exchange = Exchange(server.port, f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert exchange.is_told_to_continue()
        server.process.terminate()
        wait_until(lambda: server.request("GET", "/healthz").status == 503)
        assert exchange.finish(body).status == 200
        assert server.process.wait(60) == 0
    assert (tmp_path / "warehouse/late.db").is_dir()


def test_upkeep_compacts_and_expires_but_leaves_format_tables_alone(tmp_path):
    direct = Cenote(tmp_path)
    direct.create("t", "id INT, day STRING", primary_key=["id"], options={"bucket": "1"})
    for number in range(3):
        direct.write("t", [{"id": 1, "day": str(number)}])
    settings = ["num-sorted-run.compaction-trigger=2", "snapshot.num-retained.min=1", "snapshot.num-retained.max=1"]
    direct("alter", "t", "set", *settings)
    with Served(tmp_path) as server:
        create_table(server, "default.f", FORMAT_TABLE)
        server.cenote().write("f", ROWS)
    (plain,) = direct.table_path("f").iterdir()
    os.utime(plain, (0, 0))
    with Served(tmp_path, "--upkeep-every", "100ms") as server:
        wait_until(lambda: re.search(rb"\ncenote_upkeep_runs_total [2-9]", server.request("GET", "/metrics").content))
    assert "upkeep default.t compacted 3 files" in server.log
    assert "default.f" not in server.log
    assert [path.name for path in direct.table_path("t").glob("snapshot/snapshot-*")] == ["snapshot-4"]
    assert direct.read("t") == [{"id": 1, "day": "2"}]
    assert list(direct.table_path("f").iterdir()) == [plain]
