"""No path in a request, an option or a manifest makes the server read or delete what is not the table's."""

import os
import re
import shutil
import time

import fastavro
import pytest

from support.command import Cenote
from support.gateway import wait_until
from support.served import Served, route
from support.served_tables import (
    FORMAT_TABLE,
    MANAGED,
    create_table,
    identifier,
    latest,
    next_snapshot,
    set_option,
)

ROWS = [{"id": 1, "day": "mon"}]
PLAIN = {"manifest.compression": "null"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def point_manifests_at(table, file):
    """Makes every data file of the table's manifests an external one, as a writer's keys could."""
    for path in (table / "manifest").glob("manifest-*"):
        with path.open("rb") as source:
            reader = fastavro.reader(source)
            schema, records = reader.writer_schema, list(reader)
        for record in records:
            if "_FILE" in record:
                record["_FILE"] |= {"_FILE_NAME": file.name, "_EXTERNAL_PATH": f"file:{file}"}
        if any("_FILE" in record for record in records):
            with path.open("wb") as target:
                fastavro.writer(target, schema, records)


def test_an_external_table_must_lie_alone_under_an_allowed_root(server, db, outside, tmp_path):
    create_table(server, f"{db}.inner")
    create_table(server, f"{db}.first", {"path": f"{outside}/{db}/first"})
    places = [tmp_path, f"{outside}-2/t", f"{outside}/../t", f"file://{tmp_path}", "relative"]
    places += [server.warehouse / f"{db}.db/inner", server.warehouse / ".cenote/catalog"]
    places += [f"{outside}/{db}{rest}" for rest in ("", "/first", "/first/", "//first", "/./first", "/first/inside")]
    for place in map(str, places):
        status = 400 if place == "relative" else 403
        create_table(server, f"{db}.t", {"path": place}, status=status)
        create_table(server, f"{db}.t", {"path": place, **FORMAT_TABLE}, status=status)
        server("POST", f"databases/{db}/register", {"identifier": identifier(f"{db}.t"), "path": place}, status=status)
    assert not contents(tmp_path)
    server("POST", route(f"{db}.inner"), set_option("path", str(tmp_path)), status=400)


@pytest.mark.parametrize(
    "extra",
    [
        {"partitionOptions": [{"path": "/elsewhere"}]},
        {"partitionStatistics": [{"spec": {"day": "mon"}, "options": {"path": "/elsewhere"}}]},
    ],
)
def test_a_partition_cannot_have_a_path(server, db, extra):
    create_table(server, f"{db}.f", FORMAT_TABLE | MANAGED, partitioned=True)
    path = f"{route(f'{db}.f')}/partitions"
    assert "path" in server("POST", path, {"partitionSpecs": [{"day": "mon"}], **extra}, status=501)["message"]
    assert server("GET", path)["partitions"] == []


def test_names_cannot_climb(server, db):
    for name in "tu":
        create_table(server, f"{db}.{name}")
        server.cenote().write(f"{db}.{name}", ROWS)
    path, before = route(f"{db}.t"), contents(server.warehouse / f"{db}.db")
    climbing = "x/../../../u/snapshot/snapshot-1"
    for rest, body in [
        ("tags", {"tagName": climbing}),
        ("branches", {"branch": climbing}),
        ("branches", {"branch": "b", "fromTag": climbing}),
        ("consumers/reset", {"consumerId": climbing}),
        ("rollback", {"instant": {"type": "tag", "tagName": climbing}}),
    ]:
        server("POST", f"{path}/{rest}", body, status=400)
    for method, rest in [("GET", "tags"), ("DELETE", "tags"), ("DELETE", "branches"), ("GET", "snapshots")]:
        server(method, f"{path}/{rest}/{climbing.replace('/', '%2F')}", status=400)
    server("GET", route(f"{db}.t$branch_{climbing}"), status=400)
    create_table(server, f"{db}.../escaped", status=400)
    assert contents(server.warehouse / f"{db}.db") == before


def test_a_snapshot_cannot_borrow_another_tables_manifests(server, db):
    for name in "tu":
        create_table(server, f"{db}.{name}", partitioned=True)
        server.cenote().write(f"{db}.{name}", [{"id": 1, "day": f"day-of-{name}"}])
    theirs = latest(server, f"{db}.u")
    lists = {key: f"../../u/manifest/{theirs[key]}" for key in ("baseManifestList", "deltaManifestList")}
    server("POST", f"{route(f'{db}.t')}/commit", {"snapshot": next_snapshot(theirs, **lists)})
    answer = server.request("GET", f"{route(f'{db}.t')}/partitions")
    assert answer.status >= 400
    assert b"day-of-u" not in answer.content
    assert server("GET", f"{route(f'{db}.t')}/snapshot")["snapshot"]["fileCount"] == -1


@pytest.mark.parametrize("place", ["warehouse", "external", "allowed", "own"])
def test_dropping_a_tag_deletes_no_file_outside_the_table(server, db, outside, place):
    """The file in the table's own directory shows that the server does try."""
    direct, table = Cenote(server.folder), f"{db}.t"
    create_table(server, table, PLAIN)
    inside = {"warehouse": server.warehouse / f"{db}.db/victim", "own": direct.table_path(table) / "far"}
    victim = inside.get(place, outside / db)
    if place in ("warehouse", "external"):
        create_table(server, f"{db}.victim", {"path": str(victim)} if place == "external" else {})
    file = victim / "bucket-0/data-theirs-0.parquet"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"theirs")
    direct.write(table, ROWS)
    server("POST", f"{route(table)}/tags", {"tagName": "old"})
    direct.write(table, [], overwrite="all")
    (direct.table_path(table) / "snapshot/snapshot-1").unlink()
    point_manifests_at(direct.table_path(table), file)
    server("POST", route(table), set_option("data-file.external-paths", f"file:{victim}"))
    server.request("DELETE", f"{route(table)}/tags/old")
    server("DELETE", route(table))
    assert file.exists() == (place != "own")


@pytest.mark.parametrize("place", ["warehouse", "allowed"])
def test_upkeep_neither_copies_nor_vacuums_the_files_of_others(tmp_path, place):
    direct, outside = Cenote(tmp_path), tmp_path / "outside"
    direct.create("victim", "id INT, day STRING", primary_key=["id"], options={"bucket": "1"})
    direct.write("victim", [{"id": 1, "day": "secret"}])
    (file,) = direct.table_path("victim").glob("bucket-0/*")
    shutil.copytree(file.parent, outside / "shared/bucket-0")
    long_ago = time.time() - 10 * 86400
    for path in (file, *outside.glob("shared/bucket-0/*")):
        os.utime(path, (long_ago, long_ago))
    direct.create("copier", "id INT, day STRING", primary_key=["id"], options={"bucket": "1", **PLAIN})
    direct.write("copier", ROWS)
    point_manifests_at(
        direct.table_path("copier"), file if place == "warehouse" else outside / "shared/bucket-0" / file.name
    )
    for _ in range(2):
        direct.write("copier", ROWS)
    direct("alter", "copier", "set", "num-sorted-run.compaction-trigger=2")
    for name, folder in {"sweeper": direct.table_path("victim"), "sharer": outside / "shared"}.items():
        direct.create(name, "id INT, day STRING")
        direct.write(name, ROWS)
        direct("alter", name, "set", f"data-file.external-paths=file:{folder}")
    before = contents(direct.warehouse / "default.db"), contents(outside)
    with Served(tmp_path, "--upkeep-every", "100ms", "--allow-root", outside) as server:
        wait_until(lambda: server.log.count("upkeep default.copier failed") >= 2)
    assert re.search("upkeep default.copier failed: .* outside the table's directory", server.log)
    assert "upkeep default.sharer failed: it keeps files outside" in server.log
    assert (contents(direct.warehouse / "default.db"), contents(outside)) == before
