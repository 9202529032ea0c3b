"""Turns what a caller hands to `write` into Arrow streams. The library matches and converts the columns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from cenote import _access, _native
from cenote._files import File, read_file
from cenote._optional import is_instance, require
from cenote._rows import Rows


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


def _with_index(frame: Any) -> Any:
    """Levels of a pandas index that have a name become columns, unless a column has that name."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _from_columns(columns: Iterable[tuple[object, Any]], target: Any, purpose: str) -> Any:
    require("pyarrow", purpose)
    from cenote._objects import table_of

    return table_of(columns, target.schema if target else ())


def _from_polars(frame: Any, target: Any) -> Any:
    """Polars would export a column of Python objects as their addresses."""
    if any(str(kind) == "Object" for kind in frame.dtypes):
        return _from_columns(frame.to_dict().items(), target, "writing Python objects")
    return frame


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
        part = _from_columns(_with_index(part).items(), target, "writing a pandas frame")
    elif is_instance(part, "polars", "LazyFrame"):
        part = _from_polars(part.collect(), target)
    elif is_instance(part, "polars", "DataFrame"):
        part = _from_polars(part, target)
    elif is_instance(part, "pyarrow.dataset", "Dataset"):
        part = part.scanner().to_reader()
    elif is_instance(part, "pyarrow.dataset", "Scanner"):
        part = part.to_reader()
    elif isinstance(part, Mapping):
        part = _from_columns(part.items(), target, "writing Python values")
    elif not hasattr(part, "__arrow_c_stream__") and hasattr(part, "__arrow_c_array__"):
        part = require("pyarrow", "writing an Arrow array").record_batch(part)
    if not hasattr(part, "__arrow_c_stream__"):
        raise TypeError(f"expected a frame, an Arrow stream, a file's path or dicts, not {type(part).__name__}")
    return part.__arrow_c_stream__()


def definition_of(schema: Schema | None) -> dict[str, object]:
    """The arguments that give a new table its columns."""
    if schema is None or isinstance(schema, str):
        return {"columns": schema}
    if is_instance(schema, "polars", "Schema"):  # not every version exports one
        schema = require("polars", "a Polars schema").DataFrame(schema=schema)
    if hasattr(type(schema), "__arrow_c_schema__"):
        return {"schema": schema.__arrow_c_schema__()}  # type: ignore[union-attr]
    if isinstance(schema, Mapping) or not _is_single(schema):
        raise TypeError(f"a schema is SQL text, an Arrow schema or a frame, not {type(schema).__name__}")
    return {"schema": _native.stream_schema(rows=open_stream(schema, None, {}, None))}
