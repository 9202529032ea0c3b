"""Writing in steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cenote import _commit, _input, _native
from cenote._commit import Commit

if TYPE_CHECKING:
    from cenote._table import Table


class Writer:
    """Turns rows into files that no reader sees until they are committed. `Table.writer` makes one.

    Use it in a `with` block, on one thread at a time. Leaving it without `commit` or `prepare` deletes the files.
    """

    def __init__(self, table: Table, mode: _commit.Mode, options: _commit.WriteOptions) -> None:
        self._table = table
        self._handle = _native.writer_open(table=table._handle, **_commit.arguments(options, mode))

    def write(self, data: _input.Data) -> None:
        """Adds rows, in any form that `Table.write` takes. A failure closes the writer."""
        origin = self._table._origin
        try:
            for part in _input.parts_of(data):
                rows = _input.open_stream(part, self._table, origin.storage_options, origin.threads)
                _native.writer_write(writer=self._handle, rows=rows)
        except BaseException:
            self.close()  # it holds a part of `data`, which must never be committed
            raise

    def commit(self) -> Commit:
        """Commits all the rows as one snapshot."""
        return _native.writer_commit(writer=self._handle)

    def prepare(self) -> bytes:
        """Finishes the files, and returns the message that `Table.commit` takes in any process."""
        return _native.writer_prepare(writer=self._handle)

    def close(self) -> None:
        """Deletes the files that were neither committed nor prepared."""
        _native.close(handle=self._handle)

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cenote.Writer of {self._table._title}>"
