"""Bodies and short cuts for requests to a served catalog."""

import uuid
from typing import Any
from urllib.parse import quote, urlsplit

from support.object_stores import Endpoint
from support.served import ADMIN_TOKEN, Served, route
from support.wire import Wire

FIELDS = [{"id": 0, "name": "id", "type": "INT"}, {"id": 1, "name": "day", "type": "STRING"}]
VIEW = {"fields": FIELDS, "query": "SELECT 1", "dialects": {}, "options": {}}
FUNCTION = {"inputParams": FIELDS, "returnParams": FIELDS[:1], "deterministic": True, "definitions": {}, "options": {}}
FORMAT_TABLE = {"type": "format-table", "file.format": "parquet"}
MANAGED = {"metastore.partitioned-table": "true"}


def unique() -> str:
    return f"n{uuid.uuid4().hex[:10]}"


def identifier(name: str) -> dict[str, str]:
    database, inner = name.split(".", 1)
    return {"database": database, "object": inner}


def renaming(source: str, destination: str) -> dict[str, Any]:
    return {"source": identifier(source), "destination": identifier(destination)}


def schema(options: dict[str, str] | None = None, partitioned: bool = False) -> dict[str, Any]:
    keys = {"partitionKeys": ["day"] if partitioned else [], "primaryKeys": []}
    return {"fields": FIELDS, "options": options or {}, **keys}


def set_option(key: str, value: str) -> dict[str, Any]:
    return {"changes": [{"action": "setOption", "key": key, "value": value}]}


def create_table(
    server: Served, name: str, options: dict[str, str] | None = None, partitioned: bool = False, **expected: Any
) -> Any:
    """The columns are `id` and `day`. `expected` holds a token or a status."""
    __tracebackhide__ = True
    body = {"identifier": identifier(name), "schema": schema(options, partitioned)}
    return server("POST", f"databases/{identifier(name)['database']}/tables", body, **expected)


def create(server: Served, kind: str, name: str, **expected: Any) -> Any:
    """A table, view or function."""
    __tracebackhide__ = True
    database, inner = name.split(".", 1)
    body = {"identifier": identifier(name), "schema": VIEW if kind == "view" else schema()}
    body = {"name": inner, **FUNCTION} if kind == "function" else body
    return server("POST", f"databases/{database}/{kind}s", body, **expected)


def latest(server: Served, table: str) -> Any:
    return server("GET", f"{route(table)}/snapshots/LATEST")["snapshot"]


def next_snapshot(parent: dict[str, Any], **fields: object) -> dict[str, Any]:
    """One that names the same manifests."""
    return parent | {"id": parent["id"] + 1, "uuid": str(uuid.uuid4()), "commitUser": unique(), **fields}


def pages(server: Served, path: str, field: str, size: int, token: str = ADMIN_TOKEN) -> list[list[Any]]:
    """Every page of a listing."""
    found, after = [], ""
    while after is not None:
        query = f"{'&' if '?' in path else '?'}maxResults={size}&pageToken={quote(after, safe='')}"
        page = server("GET", path + query, token=token)
        found.append(page[field])
        after = page["nextPageToken"]
    return found


def prefix_of(server: Served, table: str) -> str:
    """The key of the table's directory in its bucket."""
    return str(server("GET", route(table))["path"].split("/", 3)[3])


def keys_of(server: Served, table: str, token: str = ADMIN_TOKEN, bucket: str = "warehouse") -> Wire:
    """Speaks S3 under the keys that the catalog gives this user for this table."""
    keys = server("GET", f"{route(table)}/token", token=token)["token"]
    port = int(urlsplit(keys["s3.endpoint"]).port)
    return Wire(Endpoint(port, "s3", keys["s3.access-key"], keys["s3.secret-key"], keys["s3.session.token"]), bucket)
