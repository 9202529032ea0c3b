"""A read of one snapshot of a table."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cenote import _native
from cenote._handle import TableHandle
from cenote._optional import require
from cenote._rows import Listing, Rows
from cenote.errors import ConflictError

if TYPE_CHECKING:
    import polars


@dataclass(frozen=True)
class Split:
    """A part of a scan that another process can read with `Scan.read_split`.

    Attributes:
        rows: In its files, before merging and filtering.
        size_bytes: Of its files.
    """

    data: bytes = field(repr=False)
    rows: int
    size_bytes: int


class Scan(Rows):
    """Some rows and columns of one snapshot, which was chosen when `Table.scan` made it.

    No data is read until the rows are asked for, and each read gives the same rows. A scan can be pickled, and
    used after a fork, until the table is altered.
    """

    def __init__(self, table: TableHandle, selection: dict[str, Any], version: dict[str, Any]) -> None:
        self._table = table
        self._threads = table._origin.threads
        self._selection = selection
        self._version = version
        self._opened = _native.scan_open(table=table._handle, **selection, **version)
        self._process: int | None = os.getpid()
        self._schema_id = table._info.schema_id
        self._snapshot_id = _native.scan_snapshot_id(scan=self._opened)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_opened": None, "_process": None}

    def _open_again(self) -> _native.Handle:
        """The same snapshot and schema, after a fork or a pickle."""
        table, version = self._table._handle, self._version
        if self._snapshot_id and version["tag"] is None:
            is_latest = not any(version.values()) and not any(
                key.startswith("scan.") for key in self._table._info.options
            )
            version = {"snapshot": self._snapshot_id, "use_table_schema": is_latest}
        scan = _native.scan_open(table=table, **self._selection, **version)
        if self._table._info.schema_id != self._schema_id or _native.scan_snapshot_id(scan=scan) != self._snapshot_id:
            raise ConflictError("the table has changed since this scan was made", self._table._info.location)
        return scan

    def _fresh(self, **changes: object) -> _native.Handle:
        """A handle for one read, so that an interrupt ends that read alone."""
        if self._process != os.getpid():
            self._opened = self._open_again()
            self._process = os.getpid()
        return _native.scan_reopen(scan=self._opened, **{**self._selection, **changes})

    def _open(self, **changes: object) -> _native.Handle:
        return _native.scan_read(scan=self._fresh(**changes))

    def _open_preview(self, count: int) -> _native.Handle:
        limit = self._selection["limit"]
        return self._open(limit=count if limit is None else min(count, limit))

    def __arrow_c_schema__(self) -> object:
        return _native.scan_schema(scan=self._fresh())

    @property
    def snapshot_id(self) -> int | None:
        """None if the table had no snapshot, and for a system table."""
        return self._snapshot_id or None

    def count(self) -> int:
        """The number of rows. No data file is opened where the manifests can tell."""
        return _native.scan_count(scan=self._fresh())

    def explain(self) -> Listing:
        """What a read would touch and skip."""
        return Listing._read(_native.scan_explain(scan=self._fresh()))

    def to_polars_lazy(self) -> polars.LazyFrame:
        """The rows as a lazy Polars frame. Its projection, filter and limit narrow what the scan reads."""
        require("polars", "to_polars_lazy()")
        from cenote._polars import lazy_frame

        return lazy_frame(self)

    def splits(self) -> list[Split]:
        """Divides the scan into parts that can be read on their own."""
        return [Split(*fields) for fields in _native.scan_splits(scan=self._fresh())]

    def read_split(self, split: Split) -> Rows:
        """The rows of one of this scan's splits. A limit applies to each split on its own."""
        return _SplitRows(self, split)

    def __repr__(self) -> str:
        details = {"snapshot": self.snapshot_id, **self._selection}
        shown = "".join(f", {name}={value!r}" for name, value in details.items() if value is not None)
        return f"<cenote.Scan of {self._table._title}{shown}>"


class _SplitRows(Rows):
    def __init__(self, scan: Scan, split: Split) -> None:
        self._scan = scan
        self._split = split
        self._threads = scan._threads

    def _open(self) -> _native.Handle:
        return _native.scan_read_split(scan=self._scan._fresh(), split=self._split.data)

    def __repr__(self) -> str:
        return f"<{self._split!r} of {self._scan!r}>"
