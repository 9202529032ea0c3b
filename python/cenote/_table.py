"""A table: what it says about itself, reading it and writing it."""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

from cenote import _access, _commit, _input, _log, _native, _sql
from cenote._alter import Alter
from cenote._changes import RowChanges
from cenote._commit import Commit, Mode, WriteOptions
from cenote._history import History
from cenote._optional import require
from cenote._rest import Partitions
from cenote._rows import Listing
from cenote._scan import Scan
from cenote._upkeep import Upkeep
from cenote._writer import StreamWriter, Writer
from cenote.errors import Error, InvalidError

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Unpack


class Table(Alter, History, Partitions, RowChanges, Upkeep):
    """One branch of a Paimon table. `cenote.open` and `Catalog.table` make one.

    Each scan and each commit finds the latest snapshot by itself. A table may be shared between threads, used after a
    fork, and pickled; its pickle holds the credentials among its options.
    """

    @property
    def location(self) -> str:
        """The table's directory."""
        return self._info.location

    @property
    def identifier(self) -> tuple[str, str] | None:
        """Its database and name, or None if it was opened by its path."""
        return (self._info.database, self._info.name) if self._info.database and self._info.name else None

    @property
    def branch_name(self) -> str:
        """The branch that this object reads and writes."""
        return self._info.branch

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return _native.schema_names(schema=self.__arrow_c_schema__())

    @property
    def schema(self) -> pyarrow.Schema:
        """The columns, as a pyarrow schema."""
        return require("pyarrow", "schema").schema(self)

    @property
    def schema_sql(self) -> str:
        """The columns with Paimon's types, such as "id BIGINT NOT NULL, name STRING"."""
        return self._info.columns

    @property
    def primary_key(self) -> list[str]:
        """Empty for an append table."""
        return list(self._info.primary_key)

    @property
    def partition_by(self) -> list[str]:
        """The columns that divide the table into directories."""
        return list(self._info.partition_by)

    @property
    def options(self) -> dict[str, str]:
        """A copy of the table's options."""
        return dict(self._info.options)

    @property
    def comment(self) -> str | None:
        """What the table is for."""
        return self._info.comment

    @property
    def snapshot_id(self) -> int | None:
        """The latest snapshot, looked up now, or None if there is none."""
        return self.scan().snapshot_id

    def with_options(self, options: _access.Options) -> Table:
        """The same table with options that override the stored ones, for the returned object only."""
        return self._reopened(None, options)

    def system_table(self, name: str) -> Table:
        """A table about this one, such as "snapshots", "files" or "partitions"."""
        return Table(_native.table_open_system(table=self._handle, name=name), self._origin)

    def describe(self) -> Listing:
        """Columns, keys, options, size and levels."""
        return Listing._read(_native.table_describe(table=self._handle))

    def doctor(self) -> Listing:
        """Checks access, atomic create, and whether other writers make this table unsafe."""
        return Listing._read(_native.table_doctor(table=self._handle))

    def scan(
        self,
        columns: Sequence[str] | None = None,
        where: str | None = None,
        *,
        limit: int | None = None,
        snapshot: int | None = None,
        tag: str | None = None,
        as_of: datetime | date | str | int | None = None,
        batch_rows: int | None = None,
    ) -> Scan:
        """Chooses a snapshot, by default the latest, and what to read from it. Nothing is read yet.

        Args:
            columns: Only these, in this order.
            where: A SQL condition, such as "total > 10 AND city IN ('Oslo', 'Lima')".
            limit: At most this many rows.
            snapshot: The table as of this snapshot.
            tag: The table as of this tag.
            as_of: The table as of this time: UTC unless it has a zone. A number is milliseconds since 1970.
            batch_rows: At most this many rows in a batch.
        """
        if isinstance(columns, Iterable) and not isinstance(columns, str):
            columns = list(columns)
        selection = {"columns": columns, "where": where, "limit": limit, "batch_rows": batch_rows}
        version = {"snapshot": snapshot, "tag": tag, "as_of": None if as_of is None else _sql.text(as_of)}
        return Scan(self, selection, version)

    def write(self, data: _input.Data, mode: Mode = "append", **options: Unpack[WriteOptions]) -> Commit:
        """Writes rows as one commit. Columns match by name, and convert if that loses nothing.

        Args:
            data: A pyarrow, Polars or pandas frame, any other Arrow stream, a file's path, a dict of columns or a
                list of dicts. An iterable of frames or paths is written part by part.
            mode: "append", which on a primary key upserts; "overwrite", which replaces the table or `partition`; or
                "overwrite_dynamic", which replaces the partitions that get rows.
            **options: See `WriteOptions` and `CommitOptions`.
        """
        with self.writer(mode, **options) as writer:
            writer.write(data)
            return writer.commit()

    def upsert(self, data: _input.Data, **options: Unpack[WriteOptions]) -> Commit:
        """As `write`, but refuses a table without a primary key, which would keep the old rows too."""
        if not self._info.primary_key:
            raise InvalidError("an upsert needs a primary key, and the table has none", self._title)
        return self.write(data, "append", **options)

    def overwrite(self, data: _input.Data, **options: Unpack[WriteOptions]) -> Commit:
        """Replaces the whole table, or with `partition` that partition."""
        return self.write(data, "overwrite", **options)

    def writer(self, mode: Mode = "append", **options: Unpack[WriteOptions]) -> Writer:
        """Starts a write in steps, which may end in another process."""
        _commit.check_keywords(options, WriteOptions)
        return Writer(self, mode, options)

    def stream_writer(
        self,
        commit_user: str,
        *,
        fill_missing: bool = False,
        ignore_extra: bool = False,
        row_kind_column: str | None = None,
    ) -> StreamWriter:
        """Starts a stream of commits. After a restart, replay it from any checkpoint: each row is written once."""
        options = WriteOptions(commit_user=commit_user, commit_id=0, row_kind_column=row_kind_column)
        return StreamWriter(self, "append", {**options, "fill_missing": fill_missing, "ignore_extra": ignore_extra})

    def last_commit_id(self, commit_user: str) -> int | None:
        """The user's highest commit id in a retained snapshot, or None."""
        commit_id = _native.table_last_commit_id(table=self._handle, commit_user=commit_user)
        return None if commit_id < 0 else commit_id

    def commit(self, messages: Iterable[bytes], mode: Mode = "append", **options: Unpack[WriteOptions]) -> Commit:
        """Commits the messages of `Writer.prepare` as one snapshot. Pass the mode and options that the writers had."""
        _commit.check_keywords(options, WriteOptions)
        return _native.table_commit(table=self._handle, messages=messages, **_commit.arguments(options, mode))

    def abort(self, messages: Iterable[bytes]) -> None:
        """Deletes the files of messages that were not committed and never will be."""
        _native.table_abort(table=self._handle, messages=messages)

    @contextlib.contextmanager
    def branch_transaction(self, name: str | None = None) -> Iterator[StagedTable]:
        """Gives a temporary branch to write to and check, and at the end of the block publishes it as one commit.

        An exception in the block, or `discard`, drops the branch and publishes nothing. If the publishing fails, as
        with ConflictError, the branch is kept, and the error's context has its name.
        """
        name = f"transaction-{uuid.uuid4().hex}" if name is None else name
        branch = self.create_branch(name)
        staged = StagedTable(branch._handle, branch._origin)
        try:
            yield staged
        except BaseException:
            self._drop_temporary(name)
            raise
        if not staged._is_discarded:
            try:
                staged.published = self.merge_branch(name)
            except Error as error:
                raise error._within(f"the branch {name} is kept") from None
        self._drop_temporary(name)

    def _drop_temporary(self, branch: str) -> None:
        """A failure here must not hide how the transaction ended."""
        try:
            self.drop_branch(branch, if_exists=True)
        except Error as error:
            _log.warn(f"the temporary branch {branch} is left behind: {error}")

    def __arrow_c_schema__(self) -> object:
        return _native.table_schema(table=self._handle)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.scan().__arrow_c_stream__()

    def __repr__(self) -> str:
        lists = {"primary key": self._info.primary_key, "partitioned by": self._info.partition_by}
        keys = "".join(f" {label} ({', '.join(names)})" for label, names in lists.items() if names)
        return f"<cenote.Table {self._title} ({self.schema_sql}){keys}>"

    def _repr_html_(self) -> str | None:
        return self.scan()._preview(repr(self))


class StagedTable(Table):
    """The temporary branch of `Table.branch_transaction`.

    Attributes:
        published: After the block, the commit that published it, or None if it was discarded.
    """

    published: Commit | None = None
    _is_discarded = False

    def discard(self) -> None:
        """Has the end of the block drop the branch and publish nothing."""
        self._is_discarded = True
