"""Rows that can be read any number of times, into any Arrow library or into plain values."""

from __future__ import annotations

import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cenote import _access, _display, _native
from cenote._optional import require
from cenote.errors import InvalidError

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_PREVIEW_ROWS = 10


class Capsule:
    """Offers an Arrow stream or schema that is already in a capsule."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule

    def __arrow_c_schema__(self) -> object:
        return self._capsule


def pull_all(stream: _native.Handle) -> Capsule:
    return Capsule(_native.stream_pull(rows=stream)[0])


def pull_each(stream: _native.Handle, batches: int = 1) -> Iterator[Capsule]:
    """The stream, cut into streams of at most this many batches."""
    while (pulled := _native.stream_pull(rows=stream, batches=batches))[1]:
        yield Capsule(pulled[0])


def batches_of(stream: _native.Handle) -> Iterator[pyarrow.RecordBatch]:
    reader = require("pyarrow", "reading batches").RecordBatchReader
    return (reader.from_stream(batch).read_next_batch() for batch in pull_each(stream))


def values_of(stream: _native.Handle) -> Iterator[dict[str, Any]]:
    while (batch := _native.stream_values(rows=stream)) is not None:
        yield from batch


def names_of(stream: _native.Handle) -> list[str]:
    return _native.schema_names(schema=_native.stream_schema(rows=stream))


class Listing(list[dict[str, Any]]):
    """A list of rows, each a dict, that prints as a table."""

    @classmethod
    def _read(cls, stream: _native.Handle) -> Listing:
        return cls(values_of(stream))

    def __repr__(self) -> str:
        return _display.as_text(list(self[0]), self) if self else "[]"

    def _repr_html_(self) -> str | None:
        return _display.as_html("", list(self[0]), self) if self else None


class Rows(ABC):
    """Rows that are read only when asked for, and anew each time.

    Any library that takes an Arrow stream takes them: `pyarrow.table(rows)`, `duckdb.sql("select * from rows")`.
    """

    _threads: int | None = None

    @abstractmethod
    def _open(self) -> _native.Handle:
        """A new stream of the rows."""

    def _open_preview(self, count: int) -> _native.Handle:
        """A stream that starts with the same `count` rows."""
        return self._open()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.stream_export(rows=self._open())

    def __arrow_c_schema__(self) -> object:
        return _native.stream_schema(rows=self._open())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row as a dict of plain Python values."""
        return values_of(self._open())

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return _native.schema_names(schema=self.__arrow_c_schema__())

    @property
    def schema(self) -> pyarrow.Schema:
        """The columns, as a pyarrow schema."""
        return require("pyarrow", "schema").schema(self)

    def to_pylist(self) -> list[dict[str, Any]]:
        """All rows, as dicts of plain Python values. This needs no other library."""
        return list(self)

    def to_arrow(self) -> pyarrow.Table:
        """All rows, as a pyarrow table that shares the decoded buffers."""
        return require("pyarrow", "to_arrow()").RecordBatchReader.from_stream(pull_all(self._open())).read_all()

    def to_batches(self) -> Iterator[pyarrow.RecordBatch]:
        """The rows as pyarrow batches, read as they are asked for."""
        return batches_of(self._open())

    def to_polars(self) -> polars.DataFrame:
        """All rows, as a Polars frame."""
        frame: polars.DataFrame = require("polars", "to_polars()").DataFrame(pull_all(self._open()))
        return frame

    def to_pandas(self, *, arrow_dtypes: bool = False) -> pandas.DataFrame:
        """All rows, as a pandas frame.

        Args:
            arrow_dtypes: Give `pandas.ArrowDtype` columns, which share the decoded buffers. Otherwise columns have
                pandas' usual types, except that integers with nulls stay integers (`Int64`) and so stay exact.
        """
        pandas, pyarrow = require("pandas", "to_pandas()"), require("pyarrow", "to_pandas()")
        table = self.to_arrow()
        if arrow_dtypes:
            return table.to_pandas(types_mapper=pandas.ArrowDtype)
        exact = [
            i for i, column in enumerate(table.columns) if column.null_count and pyarrow.types.is_integer(column.type)
        ]
        frame = table.select([i for i in range(table.num_columns) if i not in exact]).to_pandas(
            integer_object_nulls=True
        )
        for index in exact:
            dtype = pandas.api.types.pandas_dtype(str(table.field(index).type).capitalize())
            frame.insert(index, table.field(index).name, dtype.__from_arrow__(table.column(index)))
        return frame

    def to_file(
        self, location: _access.Location, *, format: str | None = None, options: _access.Options | None = None
    ) -> int:
        """Writes the rows as one file, and returns their number.

        Args:
            location: A path or a URI. A file that is there is replaced, unless the write fails.
            format: "csv", "tsv", "json", "jsonl", "parquet", "orc" or "avro". By default the extension tells.
            options: Those of the format, such as "delimiter", and of the store.
        """
        of_store, of_format = _access.split_options(options)
        return _native.file_write(
            context=_access.context(self._threads),
            location=os.fspath(location),
            rows=self._open(),
            format=format,
            format_options=of_format,
            storage_options=of_store,
        )

    def _repr_html_(self) -> str | None:
        return self._preview(repr(self))

    def _preview(self, caption: str) -> str | None:
        stream = self._open_preview(_PREVIEW_ROWS + 1)
        try:
            rows = list(itertools.islice(values_of(stream), _PREVIEW_ROWS + 1))
        except InvalidError:  # a value that Python cannot hold; the notebook shows the repr
            return None
        more = f"<p>The first {_PREVIEW_ROWS} rows.</p>" if len(rows) > _PREVIEW_ROWS else ""
        return _display.as_html(caption, names_of(stream), rows[:_PREVIEW_ROWS]) + more
