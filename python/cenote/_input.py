"""Turns what a caller hands to `write` into Arrow streams. The library matches and converts the columns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from cenote import _access, _native
from cenote._files import File, read_file
from cenote._optional import is_instance, require
from cenote._rows import Capsule, Rows
from cenote.errors import InvalidError


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


Data: TypeAlias = ArrowStream | _access.Location | Mapping[str, Any] | Iterable[Any]
Schema: TypeAlias = str | ArrowSchema | ArrowStream

_END = object()


@dataclass(frozen=True)
class OpenStream:
    """A part that `open_stream` has already opened, since some can be opened only once."""

    stream: object


def _is_single(data: object) -> bool:
    return (
        isinstance(data, str | os.PathLike | Mapping)
        or hasattr(type(data), "__arrow_c_stream__")
        or hasattr(type(data), "__arrow_c_array__")
        or is_instance(data, "pandas", "DataFrame")
        or not isinstance(data, Iterable)
        or isinstance(data, bytes)
    )


def parts_of(data: Data) -> Iterator[object]:
    """The frames or files that `data` is made of. Dicts in a list are rows, and make one part."""
    if _is_single(data):
        yield data
        return
    items = iter(data)  # type: ignore[arg-type]
    first = next(items, _END)
    if isinstance(first, Mapping):
        yield _as_columns([first, *items])
    elif first is not _END:
        yield first
        yield from items


def _as_columns(records: list[Any]) -> dict[str, list[Any]]:
    if not all(isinstance(record, Mapping) for record in records):
        raise TypeError("a list that starts with a dict must hold only dicts")
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _from_pandas(frame: Any) -> Any:
    """Levels of the index that have a name become columns, unless a column has that name."""
    pyarrow = require("pyarrow", "writing a pandas frame")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    try:
        return pyarrow.Table.from_pandas(frame, preserve_index=False)
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        raise InvalidError(": ".join(map(str, reversed(error.args)))) from error


def _from_columns(columns: Mapping[str, Any], target: object) -> Any:
    pyarrow = require("pyarrow", "writing Python values")
    # Nothing tells a map from a struct but the table's type.
    fields = pyarrow.schema(Capsule(target)) if target else ()
    map_types = {field.name: field.type for field in fields if pyarrow.types.is_map(field.type)}
    arrays = {}
    for name, values in columns.items():
        try:
            if isinstance(values, str | bytes):
                raise TypeError("expected a list of values")
            arrays[name] = _as_maps(pyarrow, values) if name in map_types else pyarrow.array(values)
        except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
            raise InvalidError(str(error), f"column '{name}'") from error
    return pyarrow.table(arrays)


def _as_maps(pyarrow: Any, values: Any) -> Any:
    """Keys and values get the types that they have, so that the library's cast can refuse a loss."""
    if not isinstance(values, list | tuple):
        return pyarrow.array(values)
    maps = [list(value.items()) if isinstance(value, Mapping) else value for value in values]
    entries = [entry for value in maps for entry in value or ()]
    if not entries:
        return pyarrow.array(maps, pyarrow.map_(pyarrow.string(), pyarrow.null()))
    keys, items = zip(*entries, strict=True)
    return pyarrow.array(maps, pyarrow.map_(pyarrow.array(keys).type, pyarrow.array(items).type))


def open_stream(part: Any, target: Any, storage_options: _access.Options, threads: int | None) -> object:
    """A stream of one part. `target` is the table that it is meant for, or None."""
    if isinstance(part, OpenStream):
        return part.stream
    if isinstance(part, str | os.PathLike):
        part = read_file(part, options=storage_options, threads=threads)
    if isinstance(part, File):
        return part._open(target and target.__arrow_c_schema__())
    if isinstance(part, Rows):
        return part._open()
    if is_instance(part, "pandas", "DataFrame"):
        part = _from_pandas(part)
    elif is_instance(part, "polars", "LazyFrame"):
        part = part.collect()
    elif is_instance(part, "pyarrow.dataset", "Dataset"):
        part = part.scanner().to_reader()
    elif is_instance(part, "pyarrow.dataset", "Scanner"):
        part = part.to_reader()
    elif isinstance(part, Mapping):
        part = _from_columns(part, target and target.__arrow_c_schema__())
    elif not hasattr(part, "__arrow_c_stream__") and hasattr(part, "__arrow_c_array__"):
        part = require("pyarrow", "writing an Arrow array").record_batch(part)
    if not hasattr(part, "__arrow_c_stream__"):
        raise TypeError(f"expected a frame, an Arrow stream, a file's path or dicts, not {type(part).__name__}")
    return part.__arrow_c_stream__()


def definition_of(schema: Schema | None) -> dict[str, object]:
    """The arguments that give a new table its columns."""
    if schema is None or isinstance(schema, str):
        return {"columns": schema}
    if hasattr(type(schema), "__arrow_c_schema__"):
        return {"schema": schema.__arrow_c_schema__()}  # type: ignore[union-attr]
    if isinstance(schema, Mapping) or not _is_single(schema):
        raise TypeError(f"a schema is SQL text, an Arrow schema or a frame, not {type(schema).__name__}")
    return {"schema": _native.stream_schema(rows=open_stream(schema, None, {}, None))}
