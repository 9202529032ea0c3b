"""Writing in steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cenote import _commit, _input, _native
from cenote._commit import Commit

if TYPE_CHECKING:
    from typing_extensions import Self

    from cenote._table import Table


class _Writing:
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

    def close(self) -> None:
        """Deletes the files that were neither committed nor prepared."""
        _native.close(handle=self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cenote.{type(self).__name__} of {self._table._title}>"


class Writer(_Writing):
    """Turns rows into files that no reader sees until they are committed. `Table.writer` makes one.

    Use it in a `with` block, on one thread at a time. Leaving it without `commit` or `prepare` deletes the files.
    """

    def commit(self) -> Commit:
        """Commits all the rows as one snapshot."""
        return _native.writer_commit(writer=self._handle)

    def prepare(self) -> bytes:
        """Finishes the files, and returns the message that `Table.commit` takes in any process."""
        return _native.writer_prepare(writer=self._handle)


class StreamWriter(_Writing):
    """A writer that commits many times. `Table.stream_writer` makes one.

    Use it in a `with` block, on one thread at a time. Leaving it drops the rows since the last checkpoint.
    """

    def checkpoint(self, commit_id: int) -> Commit:
        """Commits the rows since the last checkpoint, unless this id has landed already. Ids must rise."""
        if commit_id is None:
            raise TypeError("commit_id: expected an integer, not None")
        return _native.writer_checkpoint(writer=self._handle, commit_id=commit_id)
