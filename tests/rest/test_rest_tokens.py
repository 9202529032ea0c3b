"""Data tokens: a table's own temporary credentials, here the gateway's."""

import subprocess
import time

import pytest

from support import BUILD
from support.command import Cenote
from support.gateway import Gateway
from support.minio import BUCKET
from support.rest_catalog import HOUR, NOW, TOKEN, ScriptedCatalog, refusal, reply

NEW_BACKEND = "opened a store for a new data token"


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    with Gateway(tmp_path_factory.mktemp("gateway")) as gateway:
        yield gateway


@pytest.fixture
def scheme():
    return "s3"


@pytest.fixture
def catalog(storage, scheme):
    """A catalog with data tokens on, whose tables only their tokens can reach. db.t has the file `catalog.file`."""
    location = storage.s3.fresh_location().replace("s3", scheme, 1)
    folder = location.rpartition("/")[2]
    with ScriptedCatalog(storage.bucket / folder, location) as server:
        server.config["defaults"]["data-token.enabled"] = "true"
        server.mint = lambda name, **limits: storage.mint(f"{folder}/{name}", scheme=scheme, **limits).options
        server.token = lambda name: {"token": server.mint(name), "expiresAtMillis": 2**60}
        server.add()
        server.file = f"{location}/t/file"
        storage.s3.client().put_object(Bucket=BUCKET, Key=f"{folder}/t/file", Body=b"0123456789")
        yield server


@pytest.fixture
def keyless(catalog, tmp_path):
    return Cenote(tmp_path, catalog.url, {"token": TOKEN})


def expire_at(catalog, *times):
    catalog.script["GET token"] = [reply({"token": catalog.mint("t"), "expiresAtMillis": time}) for time in times]


def fetches(catalog):
    return len(catalog.sent("GET token"))


def test_tokens_are_off_by_default(keyless, catalog, storage):
    del catalog.config["defaults"]["data-token.enabled"]
    catalog.config["defaults"] |= storage.s3.options
    keyless.write("db.t", [{"id": 1}])
    assert (keyless.read("db.t"), fetches(catalog)) == ([{"id": 1}], 0)


@pytest.mark.parametrize("scheme", ["s3", "oss"])
def test_a_name_is_enough_to_write_plan_read_and_list(keyless, catalog):
    keyless.create("db.k", "id INT, v STRING", primary_key=["id"], options={"bucket": 2})
    assert fetches(catalog) == 0
    keyless.write("db.k", [{"id": 1, "v": "old"}, {"id": 2, "v": "old"}])
    keyless.write("db.k", [{"id": 1, "v": "new"}])
    assert sorted(row["v"] for row in keyless.read("db.k")) == ["new", "old"]
    assert sum(row["record_count"] for row in keyless.read("db.k$files")) == 3
    assert {row["item"]: row["total"] for row in keyless.rows("explain", "db.k")}["rows"] == 3
    assert [request.path for request in catalog.sent("GET token")] == ["/v1/p/databases/db/tables/k/token"] * 5


@pytest.mark.parametrize("scheme", ["s3", "oss"])
def test_a_backend_from_a_token_keeps_conditional_create(shell, catalog):
    shell.connect(catalog)
    assert shell.ok("put", path=f"{catalog.file}2", content="first") is True
    assert shell("put", path=f"{catalog.file}2", content="second").status == "already exists"


def test_a_token_is_replaced_within_an_hour_of_its_end(shell, catalog):
    expire_at(catalog, NOW + 2 * HOUR, NOW + 9 * HOUR)
    shell.connect(catalog)
    counts = []
    for now in (NOW, NOW + HOUR, NOW + HOUR + 1, NOW + 3 * HOUR):
        shell.ok("stat", path=catalog.file, now=now)
        counts.append(fetches(catalog))
    assert counts == [1, 1, 2, 2]


def test_an_open_file_outlives_its_token_in_the_cache(shell, catalog):
    shell.connect(catalog)
    options = catalog.mint("t")
    catalog.token = lambda _: {"token": options | {"serial": str(fetches(catalog))}}
    shell.ok("open", path=catalog.file)
    for _ in range(3):
        assert NEW_BACKEND in shell("stat", path=catalog.file).log
    assert shell.ok("read", offset=3, size=4) == "3456"


def test_a_token_without_an_expiry_is_fetched_each_time_but_builds_one_backend(shell, catalog):
    catalog.script["GET token"] = reply({"token": catalog.mint("t")})
    shell.connect(catalog)
    log = shell("credentials", name="db.t").log
    assert (fetches(catalog), NEW_BACKEND in log) == (1, False)
    for _ in range(3):
        shell.ok("table", name="db.t")
        answer = shell("stat", path=catalog.file)
        assert answer.status == "ok"
        log += answer.log
    assert (fetches(catalog), log.count(NEW_BACKEND)) == (4, 1)


def test_threads_that_start_together_cause_one_fetch(shell, catalog):
    catalog.script["GET token"] = lambda request: time.sleep(0.1) or catalog.plainly(request)
    shell.connect(catalog)
    shell.ok("together", path=catalog.file)
    assert fetches(catalog) == 1


@pytest.mark.parametrize(
    ("answer", "status", "code"),
    [
        (reply({}), "corrupt", 0),
        (reply({"token": None}), "corrupt", 0),
        (refusal(403), "denied", 403),
        (refusal(404), "denied", 404),
    ],
)
def test_without_a_token_the_catalogs_own_keys_are_not_used(shell, catalog, storage, answer, status, code):
    catalog.script["GET token"] = [answer]
    shell.connect(catalog, storage.s3.options)
    failure = shell("stat", path=catalog.file)
    assert (failure.status, failure.code) == (status, code)
    shell.ok("stat", path=catalog.file)


def test_a_token_displaces_every_spelling_of_stale_keys(shell, catalog):
    stale = {
        "fs.s3.accessKeyId": "stale",
        "fs.s3a.bucket.my.bucket.secret.key": "stale",
        f"s3.bucket.{BUCKET}.secret-key": "stale",
        f"fs.s3a.bucket.{BUCKET}.endpoint": "http://127.0.0.1:1",
        "fs.s3.securityToken": "stale",
    }
    kept = {"fs.oss.accessKeyId": "another store's", "s3.retries": "2"}
    token = catalog.mint("t")
    catalog.script["GET token"] = reply({"token": token, "expiresAtMillis": 2**60})
    shell.connect(catalog, stale | kept | {"token": TOKEN})
    shell.ok("stat", path=catalog.file)
    assert shell.ok("credentials", name="db.t") == token
    assert shell.ok("credentials", base=stale | kept) == token | kept


def test_the_other_name_of_an_oss_session_token_is_removed(shell, catalog):
    catalog.script["GET token"] = reply({"token": {"fs.oss.securityToken": "new"}})
    shell.connect(catalog)
    stale = {"fs.oss.sessionToken": "stale", "fs.oss.bucket.b.securityToken": "stale"}
    assert shell.ok("credentials", name="db.t", base=stale) == {"fs.oss.securityToken": "new"}


@pytest.mark.parametrize("scheme", ["oss"])
@pytest.mark.parametrize("overridden", [True, False])
def test_dlf_oss_endpoint_beats_the_tokens_unless_it_is_empty(shell, catalog, storage, overridden):
    wrong = {"fs.oss.endpoint": "http://127.0.0.1:1"} if overridden else {}
    catalog.script["GET token"] = reply({"token": catalog.mint("t") | wrong})
    shell.connect(catalog, {"dlf.oss-endpoint": storage.oss.url if overridden else ""})
    shell.ok("stat", path=catalog.file)


def test_the_scheme_map_holds_in_every_backend(shell, catalog):
    expire_at(catalog, 0, 1)
    shell.connect(catalog, {"store.scheme.lake": "s3"})
    for _ in range(2):
        answer = shell("stat", path=catalog.file.replace("s3://", "lake://"))
        assert (answer.status, NEW_BACKEND in answer.log) == ("ok", True)


def test_a_callers_store_is_used_as_it_is(shell, catalog, tmp_path):
    (tmp_path / "file").write_text("x")
    shell.connect(catalog, own_store=1)
    shell.ok("stat", path=f"{tmp_path}/file")
    assert fetches(catalog) == 0


@pytest.mark.parametrize("kind", [{}, {"type": "format-table"}])
def test_an_external_table_never_asks_for_a_token(keyless, catalog, storage, kind):
    catalog.script["GET token"] = refusal(403)
    keyless.options |= storage.s3.options
    keyless.create("db.outside", "id INT", options={"path": storage.s3.fresh_location(), **kind})
    keyless.write("db.outside", [{"id": 1}])
    assert keyless.read("db.outside") == [{"id": 1}]
    assert (fetches(catalog), catalog.sent("POST commit"), catalog.sent("GET snapshot")) == (0, [], [])


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_an_internal_format_table_uses_its_token(keyless, catalog, file_format):
    options = {"type": "format-table", "file.format": file_format}
    keyless.create("db.f", "id INT, p STRING", partition_by=["p"], options=options)
    keyless.write("db.f", [{"id": 1, "p": "a"}, {"id": 2, "p": "b"}])
    keyless.write("db.f", [{"id": 3, "p": "a"}], overwrite="dynamic")
    assert keyless.read("db.f") == [{"id": 3, "p": "a"}, {"id": 2, "p": "b"}]
    catalog.tables["f"]["schema"]["options"]["format-table.implementation"] = "engine"
    assert "implementation=engine" in keyless("read", "db.f", status=1).stderr


def test_one_write_goes_on_while_short_lived_keys_expire(keyless, catalog):
    issued = []

    def rotate(name):
        if not issued or time.time() > issued[-1][0] + 0.4:
            issued.append((time.time(), catalog.mint(name, seconds=3)))
        return {"token": issued[-1][1], "expiresAtMillis": int(issued[-1][0] * 1000) + 3000}

    catalog.token = rotate
    keyless.create("db.r", "id INT, v STRING", primary_key=["id"], options={"bucket": 1, "write-buffer-size": "256 kb"})
    rounds, step = 9, 20000
    with keyless.start("write", "db.r", "-", "--input-format", "jsonl", stdin=subprocess.PIPE) as writer:
        for start in range(0, rounds * step, step):
            writer.stdin.write("".join(f'{{"id":{n},"v":"{n:060}"}}\n' for n in range(start, start + step)).encode())
            time.sleep(0.5)
    assert writer.returncode == 0
    assert issued[-1][0] > issued[0][0] + 3
    assert keyless.count("db.r") == rounds * step
    assert keyless.read("db.r", where="id = 7") == [{"id": 7, "v": f"{7:060}"}]
    catalog.script["GET token"] = reply({"token": issued[0][1]})
    assert "expired" in keyless("read", "db.r", status=1).stderr.lower()


def test_the_example_feeds_its_own_store_by_a_named_provider_and_by_a_token(client, server, tmp_path):
    client.write("db.t", [{"id": 1}, {"id": 2}])
    server.tables["t"]["path"] = "vault://t"
    server.script["GET token"] = reply({"token": {"vault.folder": str(server.folder)}, "expiresAtMillis": 2**60})

    def run(*arguments, **environment):
        done = subprocess.run(
            [BUILD / "tools" / "own_store", *arguments], capture_output=True, text=True, env=environment
        )
        return done.stdout + done.stderr

    assert run("vault://t", VAULT_FOLDER=str(server.folder)) == "2 rows\n"
    assert "VAULT_FOLDER: denied" in run("vault://t")
    assert (run("db.t", server.url), fetches(server)) == ("2 rows\n", 1)
