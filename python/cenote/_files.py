"""Files outside any table."""

from __future__ import annotations

import os
from collections.abc import Sequence

from cenote import _access, _native
from cenote._rows import Rows


class File(Rows):
    """The rows of one or more files. `cenote.read_file` makes one."""

    def __init__(self, locations: list[str], threads: int | None, **arguments: object) -> None:
        self._locations = locations
        self._threads = threads
        self._arguments = arguments

    def _open(self, schema: object = None) -> _native.Handle:
        """Text is parsed as the types of `schema`, where that has the column."""
        context = _access.context(self._threads)
        return _native.file_read(context=context, locations=self._locations, schema=schema, **self._arguments)

    def __repr__(self) -> str:
        return f"<cenote.File {', '.join(self._locations)}>"


def read_file(
    location: _access.Location | Sequence[_access.Location],
    *,
    format: str | None = None,
    options: _access.Options | None = None,
    columns: Sequence[str] | None = None,
    where: str | None = None,
    limit: int | None = None,
    fill_missing: bool = False,
    threads: int | None = None,
) -> File:
    """The rows of a CSV, TSV, JSON, JSON Lines, Parquet, ORC or Avro file. It is opened when they are read.

    Args:
        location: A path or URI of a file or a directory, a glob, or a list of these.
        format: By default the content and the extension tell.
        options: Those of the format, such as "delimiter" or "types", and of the store.
        columns: Only these, in this order.
        where: A SQL condition.
        limit: At most this many rows.
        fill_missing: A column that only some files have is null in the others.
        threads: By default, the usable cores.
    """
    of_store, of_format = _access.split_options(options)
    selection = {"columns": columns, "where": where, "limit": limit, "fill_missing": fill_missing}
    locations = [location] if isinstance(location, str | os.PathLike) else location
    paths = [os.fspath(each) for each in locations]
    return File(paths, threads, format=format, format_options=of_format, storage_options=of_store, **selection)
