"""What `Table` and `Catalog` build on: the handle, and how to open it again in another process."""

from __future__ import annotations

import copy
import os
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from cenote import _access, _native

TableT = TypeVar("TableT", bound="TableHandle")


class CatalogHandle:
    """A catalog's handle. After a fork or a pickle it is opened again on first use."""

    _process: int | None = None

    def __init__(self, warehouse: str, options: _access.Options, threads: int | None) -> None:
        self.warehouse = warehouse
        self._options = options
        self._threads = threads
        self._open()

    def _open(self) -> None:
        context = _access.context(self._threads)
        self._opened = _native.catalog_open(context=context, warehouse=self.warehouse, storage_options=self._options)
        self._process = os.getpid()

    @property
    def _handle(self) -> _native.Handle:
        if self._process != os.getpid():
            self._open()
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        return {"warehouse": self.warehouse, "_options": self._options, "_threads": self._threads}

    def _named(self, identifier: _access.Identifier) -> dict[str, object]:
        database, name = _access.name_parts(identifier)
        return {"catalog": self._handle, "database": database, "name": name}


class TableInfo(NamedTuple):
    location: str
    database: str | None
    name: str | None
    branch: str
    system_table: str | None
    schema_id: int
    columns: str
    primary_key: list[str]
    partition_by: list[str]
    options: dict[str, str]
    comment: str | None


@dataclass(frozen=True)
class Origin:
    """Where a table was opened from, and with which options."""

    threads: int | None
    storage_options: _access.Options = field(repr=False)
    catalog: CatalogHandle | None = None
    overrides: _access.Options = field(default_factory=dict)

    def open(self, info: TableInfo) -> _native.Handle:
        if self.catalog:
            table = _native.catalog_open_table(catalog=self.catalog._handle, database=info.database, name=info.name)
        else:
            context = _access.context(self.threads)
            table = _native.table_open(context=context, location=info.location, storage_options=self.storage_options)
        if info.branch != "main" or self.overrides:
            table = _native.table_reopen(table=table, branch=info.branch, options=self.overrides)
        return _native.table_open_system(table=table, name=info.system_table) if info.system_table else table


class TableHandle:
    """A table's handle. After a fork or a pickle it is opened again on first use."""

    _process: int | None = None

    def __init__(self, handle: _native.Handle, origin: Origin) -> None:
        self._origin = origin
        self._adopt(handle)

    def _adopt(self, handle: _native.Handle) -> None:
        self._info = TableInfo(*_native.table_info(table=handle))
        self._opened = handle
        self._process = os.getpid()

    def _open_here(self) -> None:
        if self._process != os.getpid():
            self._adopt(self._origin.open(self._info))

    @property
    def _handle(self) -> _native.Handle:
        self._open_here()
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        return {"_origin": self._origin, "_info": self._info}

    def _portable(self: TableT, threads: int) -> TableT:
        """A copy to send to another process, where it works on this many threads."""
        twin, catalog = copy.copy(self), copy.copy(self._origin.catalog)
        if catalog:
            catalog._threads = threads
        twin._origin = replace(self._origin, threads=threads, catalog=catalog)
        return twin

    @property
    def _title(self) -> str:
        info = self._info
        branch = "" if info.branch == "main" else f"$branch_{info.branch}"
        system = f"${info.system_table}" if info.system_table else ""
        return (f"{info.database}.{info.name}" if info.name else info.location) + branch + system

    def _reopened(self: TableT, branch: str | None, options: _access.Options | None = None) -> TableT:
        handle = _native.table_reopen(table=self._handle, branch=branch, options=options)
        return type(self)(handle, replace(self._origin, overrides={**self._origin.overrides, **(options or {})}))

    def refresh(self) -> None:
        """Takes up schema changes that others made. New rows need no refresh."""
        self._adopt(_native.table_reopen(table=self._handle))
