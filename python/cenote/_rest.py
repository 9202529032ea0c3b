"""What only a REST catalog has. Other catalogs raise UnsupportedError, unless a method says otherwise."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cenote import _access, _native
from cenote._access import Identifier, Options
from cenote._commit import partition_text
from cenote._handle import CatalogHandle, TableHandle
from cenote._rows import Listing, values_of
from cenote.errors import CorruptError


@dataclass(frozen=True)
class Credentials:
    """Temporary keys to one table's files.

    Attributes:
        options: Of the store, such as "s3.access-key".
        expires_ms: Milliseconds since 1970.
    """

    options: dict[str, str] = field(repr=False)
    expires_ms: int


def _parsed(reply: str) -> Any:
    try:
        return json.loads(reply) if reply.strip() else None
    except (ValueError, RecursionError) as error:
        raise CorruptError(f"the catalog's reply is not JSON: {error}") from None


class RestCatalog(CatalogHandle):
    def request(self, method: str, path: str, body: object = None) -> Any:
        """Sends a signed request to a REST catalog, and returns its reply as Python values.

        Args:
            method: "GET", "POST" or "DELETE".
            path: Percent-encoded, and relative to "/v1/PREFIX/" unless it starts with "/".
            body: Python values, sent as JSON.
        """
        text = None if body is None else json.dumps(body)
        return _parsed(_native.catalog_request(catalog=self._handle, method=method, path=path, body=text))

    def credentials(self, identifier: Identifier) -> Credentials:
        """Asks a REST catalog for keys to a table's files, for another library. Cenote fetches its own."""
        return Credentials(*_native.catalog_credentials(**self._named(identifier)))

    def describe_database(self, name: str) -> dict[str, str]:
        """The database's properties, in a REST catalog."""
        rows = values_of(_native.catalog_describe_database(catalog=self._handle, database=name))
        return {row["key"]: row["value"] for row in rows}

    def alter_database(self, name: str, properties: Options) -> None:
        """Sets properties, in a REST catalog. None removes its key."""
        _native.catalog_alter_database(catalog=self._handle, database=name, properties=properties)

    def list_views(self, database: str = "default") -> list[str]:
        """The names of the database's views, in a REST catalog."""
        return [row["view"] for row in values_of(_native.catalog_list_views(catalog=self._handle, database=database))]

    def create_view(
        self,
        identifier: Identifier,
        schema: str,
        query: str,
        *,
        dialects: Mapping[str, str] | None = None,
        options: Options | None = None,
        comment: str | None = None,
        if_missing: bool = False,
    ) -> None:
        """Saves a query for engines, which Cenote does not run. `dialects` has other spellings of it, by engine."""
        view = {"columns": schema, "query": query, "dialects": dialects, "options": options, "comment": comment}
        _native.catalog_create_view(**self._named(identifier), **view, if_missing=if_missing)

    def describe_view(self, identifier: Identifier) -> Any:
        """The view, in the form of Paimon's REST protocol."""
        return _parsed(_native.catalog_describe_view(**self._named(identifier)))

    def alter_view(self, identifier: Identifier, changes: Sequence[Mapping[str, Any]]) -> None:
        """Applies changes such as {"action": "dropDialect", "dialect": "spark"}."""
        _native.catalog_alter_view(**self._named(identifier), changes=json.dumps(changes))

    def rename_view(self, identifier: Identifier, new_identifier: Identifier, *, dry_run: bool = False) -> None:
        """Renames a view. A new name that gives no database stays in the view's own."""
        database, name = _access.name_parts(new_identifier)
        _native.catalog_rename_view(**self._named(identifier), new_database=database, new_name=name, dry_run=dry_run)

    def drop_view(self, identifier: Identifier, *, if_exists: bool = False, dry_run: bool = False) -> None:
        """Deletes a view."""
        _native.catalog_drop_view(**self._named(identifier), if_exists=if_exists, dry_run=dry_run)

    def list_functions(self, database: str = "default") -> list[str]:
        """The names of the database's functions, in a REST catalog."""
        rows = values_of(_native.catalog_list_functions(catalog=self._handle, database=database))
        return [row["function"] for row in rows]

    def create_function(
        self, identifier: Identifier, definition: Mapping[str, Any], *, if_missing: bool = False
    ) -> None:
        """Saves a function for engines. `definition` has "definitions", and the protocol's other fields."""
        _native.catalog_create_function(
            **self._named(identifier), definition=json.dumps(definition), if_missing=if_missing
        )

    def describe_function(self, identifier: Identifier) -> Any:
        """The function, in the form of Paimon's REST protocol."""
        return _parsed(_native.catalog_describe_function(**self._named(identifier)))

    def alter_function(self, identifier: Identifier, changes: Sequence[Mapping[str, Any]]) -> None:
        """Applies changes such as {"action": "dropDefinition", "name": "flink"}."""
        _native.catalog_alter_function(**self._named(identifier), changes=json.dumps(changes))

    def drop_function(self, identifier: Identifier, *, if_exists: bool = False, dry_run: bool = False) -> None:
        """Deletes a function."""
        _native.catalog_drop_function(**self._named(identifier), if_exists=if_exists, dry_run=dry_run)


class Partitions(TableHandle):
    def list_partitions(self) -> Listing:
        """Those that the catalog has registered. Where it keeps none, those that have files."""
        return Listing._read(_native.table_list_partitions(table=self._handle))

    def register_partition(self, partition: Mapping[str, object], *, if_missing: bool = False) -> None:
        """Adds a partition to a REST catalog's list. No file changes."""
        _native.table_register_partition(table=self._handle, partition=partition_text(partition), if_missing=if_missing)

    def unregister_partition(self, partition: Mapping[str, object], *, if_exists: bool = False) -> None:
        """Takes a partition off a REST catalog's list. No file changes."""
        _native.table_unregister_partition(table=self._handle, partition=partition_text(partition), if_exists=if_exists)

    def mark_partition_done(self, partition: Mapping[str, object]) -> None:
        """Tells a REST catalog that a partition is complete."""
        _native.table_mark_partition_done(table=self._handle, partition=partition_text(partition))
