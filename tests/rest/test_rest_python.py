"""The Python package on a REST catalog, and the steps that engines take there: splits and commit messages."""

import json

import pyarrow as pa
import pytest

import cenote as package
from support.rest_catalog import TOKEN, refusal, reply

SCHEMA = pa.schema({"id": pa.int32(), "p": pa.string()})


@pytest.fixture
def catalog(server):
    return package.connect(server.url, {"token": TOKEN})


def rows(*ids):
    return pa.table({"id": ids, "p": ["ab"[number % 2] for number in ids]}, SCHEMA)


def ids_by_split(scan):
    return [pa.table(scan.read_split(split))["id"].to_pylist() for split in scan.splits()]


def prepared(table, *ids):
    with table.writer() as writer:
        writer.write(rows(*ids))
        return writer.prepare()


@pytest.mark.parametrize("file_format", ["parquet", "json"])
def test_a_format_table_is_written_and_read_in_steps(catalog, server, file_format):
    options = {"type": "format-table", "file.format": file_format}
    table = catalog.create_table("db.f", SCHEMA, partition_by=["p"], options=options)
    first, second, unwanted = prepared(table, 1, 2), prepared(table, 4), prepared(table, 5)
    assert ids_by_split(table.scan()) == []
    table.commit([first, second])
    table.abort([unwanted, first])
    with pytest.raises(package.Error, match="committed or aborted"):
        table.commit([first], "overwrite")
    assert [sorted(ids) for ids in ids_by_split(table.scan())] == [[2, 4], [1]]
    assert list((server.folder / "f" / "_temporary").iterdir()) == []


def test_splits_obey_the_catalogs_rules(catalog, server):
    table = catalog.create_table("db.g", SCHEMA, partition_by=["p"], options={"query-auth.enabled": "true"})
    table.write(rows(1, 2, 3, 4))
    rule = {"kind": "LEAF", "transform": {"name": "FIELD_REF", "fieldRef": {"name": "id"}}}
    rule |= {"function": "LESS_THAN", "literals": [4]}
    server.script["POST auth"] = reply({"filter": [json.dumps(rule)], "columnMasking": {"id": '{"name": "NULL"}'}})
    assert sorted(ids_by_split(table.scan()), key=len) == [[None], [None, None]]


def test_requests_credentials_and_errors(catalog, server):
    server.token = lambda name: {"token": {"s3.access-key": name}, "expiresAtMillis": 7}
    credentials = catalog.credentials("db.t")
    assert (credentials.options, credentials.expires_ms) == ({"s3.access-key": "t"}, 7)
    assert catalog.request("GET", "databases/db/tables/t")["name"] == "t"
    server.script["GET t"] = refusal(403, "TABLE", "db.t")
    with pytest.raises(package.Error) as failure:
        catalog.table("db.t")
    assert (failure.value.code, failure.value.resource_type, failure.value.resource_name) == (403, "TABLE", "db.t")
