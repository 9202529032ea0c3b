"""Tables that are known by their location, with no catalog."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cenote import _access, _commit, _input, _native
from cenote._access import Location, Options
from cenote._commit import Commit, Mode, WriteOptions
from cenote._handle import Origin
from cenote._table import Table
from cenote.errors import InvalidError, NotFoundError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _located(location: Location, origin: Origin) -> dict[str, object]:
    context = _access.context(origin.threads)
    return {"context": context, "location": os.fspath(location), "storage_options": origin.storage_options}


def open(
    location: Location, options: Options | None = None, *, branch: str | None = None, threads: int | None = None
) -> Table:
    """Opens the table in a directory.

    Args:
        location: A path or a URI. It may end in "$branch_NAME" or a system table such as "$snapshots".
        options: Those of the store, such as "s3.endpoint", and table options that override the stored ones.
        branch: By default, main.
        threads: How many do the work, counting the caller's. By default, the usable cores.
    """
    of_store, overrides = _access.split_options(options)
    origin = Origin(threads, of_store)
    table = Table(_native.table_open(**_located(location, origin)), origin)
    return table._reopened(branch, overrides) if overrides or branch is not None else table


def create(
    location: Location,
    schema: _input.Schema,
    *,
    primary_key: Sequence[str] = (),
    partition_by: Sequence[str] = (),
    options: Options | None = None,
    comment: str | None = None,
    if_missing: bool = False,
    threads: int | None = None,
) -> Table:
    """Creates a table in a directory. The arguments are those of `open` and `Catalog.create_table`."""
    of_store, of_table = _access.split_options(options)
    origin = Origin(threads, of_store)
    keys = {"primary_key": primary_key, "partition_by": partition_by}
    definition = {**_input.definition_of(schema), **keys, "options": of_table, "comment": comment}
    return Table(_native.table_create(**_located(location, origin), **definition, if_missing=if_missing), origin)


def drop(location: Location, options: Options | None = None, *, if_exists: bool = False, dry_run: bool = False) -> None:
    """Deletes the table in a directory, with all its branches and files. A directory that is no table stays."""
    _native.table_drop(**_located(location, Origin(None, options or {})), if_exists=if_exists, dry_run=dry_run)


def write(
    location: Location,
    data: _input.Data,
    mode: Mode = "append",
    *,
    create: bool = False,
    schema: _input.Schema | None = None,
    primary_key: Sequence[str] = (),
    partition_by: Sequence[str] = (),
    options: Options | None = None,
    threads: int | None = None,
    **write_options: Unpack[WriteOptions],
) -> Commit:
    """Writes rows to the table in a directory, as one commit. See `Table.write`.

    Args:
        location: A path or a URI.
        data: The rows.
        mode: "append", "overwrite" or "overwrite_dynamic".
        create: Make the table if it is missing. A write that fails leaves none behind.
        schema: For `create`. By default the rows' own.
        primary_key: For `create`. An existing table must agree.
        partition_by: For `create`. An existing table must agree.
        options: Those of the store, and table options: stored with `create`, and otherwise for this write only.
        threads: How many do the work, counting the caller's. By default, the usable cores.
        **write_options: See `WriteOptions` and `CommitOptions`.
    """
    _commit.check_keywords(write_options, WriteOptions, also=write.__kwdefaults__ or ())
    if not create:
        if schema is not None or primary_key or partition_by:
            raise InvalidError("schema, primary_key and partition_by need create=True")
        return open(location, options, threads=threads).write(data, mode, **write_options)

    of_store, of_table = _access.split_options(options)
    origin = Origin(threads, of_store)
    keys = {"primary_key": primary_key, "partition_by": partition_by}
    request = {**_located(location, origin), **keys, "options": of_table, "if_missing": True, "on_commit": True}
    try:
        handle = _native.table_create(**request, **_input.definition_of(schema))
    except NotFoundError:
        if schema is not None:
            raise
    else:
        return Table(handle, origin).write(data, mode, **write_options)

    parts = _input.parts_of(data)
    if (first := next(parts, None)) is None:
        raise InvalidError("there are no rows to take the new table's columns from: give a schema")
    rows = _input.OpenStream(_input.open_stream(first, None, of_store, threads))
    columns = _native.stream_schema(rows=rows.stream)
    handle = _native.table_create(**request, schema=columns, row_kind_column=write_options.get("row_kind_column"))
    return Table(handle, origin).write(itertools.chain([rows], parts), mode, **write_options)
