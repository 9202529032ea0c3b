"""Catalogs: databases of named tables."""

from __future__ import annotations

import os
from collections.abc import Sequence

from cenote import _access, _input, _native
from cenote._access import Identifier, Options
from cenote._handle import Origin
from cenote._rest import RestCatalog
from cenote._rows import Listing, values_of
from cenote._table import Table
from cenote.errors import NotFoundError


class Catalog(RestCatalog):
    """Databases of named tables. `cenote.connect` makes one.

    A table's name is "db.table", "table" in the database "default", or a (database, table) tuple, whose parts may hold
    dots. It may end in "$branch_NAME" or a system table such as "$snapshots". A catalog may be shared between threads,
    used after a fork, and pickled; its pickle holds the credentials among its options.
    """

    def _wrap(self, table: _native.Handle) -> Table:
        return Table(table, Origin(self._threads, _access.split_options(self._options)[0], self))

    def list_databases(self) -> list[str]:
        """Their names, in order."""
        return [row["database"] for row in values_of(_native.catalog_list_databases(catalog=self._handle))]

    def create_database(self, name: str, properties: Options | None = None, *, if_missing: bool = False) -> None:
        """Creates a database. With `if_missing`, one that exists is no error."""
        _native.catalog_create_database(
            catalog=self._handle, database=name, properties=properties, if_missing=if_missing
        )

    def drop_database(
        self, name: str, *, cascade: bool = False, if_exists: bool = False, dry_run: bool = False
    ) -> None:
        """Drops a database. One with tables needs `cascade`, which deletes them with their files."""
        _native.catalog_drop_database(
            catalog=self._handle, database=name, cascade=cascade, if_exists=if_exists, dry_run=dry_run
        )

    def list_tables(self, database: str = "default") -> list[str]:
        """The names of the database's tables, in order."""
        rows = values_of(_native.catalog_list_tables(catalog=self._handle, database=database))
        return [row["table"] for row in rows if row["table"] is not None]

    def table(self, identifier: Identifier) -> Table:
        """Opens a table."""
        return self._wrap(_native.catalog_open_table(**self._named(identifier)))

    def table_exists(self, identifier: Identifier) -> bool:
        """Whether `table` would find it."""
        try:
            _native.catalog_find_table(**self._named(identifier))
        except NotFoundError:
            return False
        return True

    def create_table(
        self,
        identifier: Identifier,
        schema: _input.Schema,
        *,
        primary_key: Sequence[str] = (),
        partition_by: Sequence[str] = (),
        options: Options | None = None,
        comment: str | None = None,
        if_missing: bool = False,
    ) -> Table:
        """Creates a table, and its database if that is missing.

        Args:
            identifier: Its name.
            schema: SQL such as "id BIGINT, name STRING", a pyarrow or Polars schema, or a frame to take it from.
            primary_key: The columns that identify a row.
            partition_by: The columns that divide the table into directories.
            options: Paimon's table options, such as "bucket".
            comment: What the table is for.
            if_missing: Open a table that exists, unless the other arguments contradict it.
        """
        table = _native.catalog_create_table(
            **self._named(identifier),
            **_input.definition_of(schema),
            primary_key=primary_key,
            partition_by=partition_by,
            options=options,
            comment=comment,
            if_missing=if_missing,
            with_database=True,
        )
        return self._wrap(table)

    def rename_table(self, identifier: Identifier, new_identifier: Identifier, *, dry_run: bool = False) -> None:
        """Renames a table. A new name that gives no database stays in the table's own."""
        database, name = _access.name_parts(new_identifier)
        _native.catalog_rename_table(**self._named(identifier), new_database=database, new_name=name, dry_run=dry_run)

    def drop_table(self, identifier: Identifier, *, if_exists: bool = False, dry_run: bool = False) -> None:
        """Deletes a table with all its branches and files."""
        _native.catalog_drop_table(**self._named(identifier), if_exists=if_exists, dry_run=dry_run)

    def doctor(self) -> Listing:
        """Checks that the warehouse can be reached and written, and that it creates files atomically."""
        return Listing._read(_native.catalog_doctor(catalog=self._handle))

    def __repr__(self) -> str:
        return f"<cenote.Catalog {self.warehouse}>"


def connect(warehouse: _access.Location, options: Options | None = None, *, threads: int | None = None) -> Catalog:
    """Opens a catalog. Nothing is created until a database or a table is.

    Args:
        warehouse: A directory, an s3:// or oss:// URI, or the http(s):// address of a REST catalog.
        options: Those of the catalog and the store, such as "metastore", "token" or "s3.endpoint".
        threads: How many do the work, counting the caller's. By default, the usable cores.
    """
    warehouse, given = os.fspath(warehouse), dict(options or {})
    if warehouse.startswith(("http://", "https://")):
        if (token := os.environ.get("CENOTE_TOKEN")) and "token" not in given:
            given = {"token.provider": "bear", "token": token, **given}
    elif warehouse and ":" not in warehouse.partition("/")[0]:
        warehouse = os.path.join(os.getcwd(), warehouse)  # another process may have another working directory
    return Catalog(warehouse, given, threads)
