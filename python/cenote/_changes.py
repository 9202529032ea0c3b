"""Deleting and updating rows, and reading what changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

from cenote import _commit, _native, _sql
from cenote._commit import Commit, CommitOptions
from cenote._handle import TableHandle
from cenote._rows import Rows, batches_of
from cenote.errors import ConflictError, InvalidError, NotFoundError

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Unpack

    from cenote._table import Table

ChangesMode: TypeAlias = Literal["auto", "delta", "changelog", "diff"]

# In the order of cenote_changes_mode.
_MODES = ("auto", "delta", "changelog", "diff")


def _range(after: int | str | None, to: int | str | None, mode: ChangesMode) -> dict[str, object]:
    if mode not in _MODES:
        raise InvalidError(f"mode is {mode!r}: expected one of {', '.join(map(repr, _MODES))}")
    ends = {"after": after, "to": to}
    return {"mode": _MODES.index(mode)} | {
        f"{name}_tag" if isinstance(end, str) else name: end for name, end in ends.items()
    }


class Changes(Rows):
    """The changes up to one snapshot, which was chosen when `Table.changes` made this.

    Attributes:
        last_snapshot_id: That snapshot, or None if the table had none. It is the `after` of the next call.
    """

    def __init__(self, table: TableHandle, arguments: dict[str, Any]) -> None:
        self._table = table
        self._threads = table._origin.threads
        self.last_snapshot_id = _native.table_changes(table=table._handle, **arguments)[1] or None
        if not self.last_snapshot_id:
            arguments["where"] = "FALSE"
        elif "to_tag" not in arguments:
            arguments["to"] = self.last_snapshot_id
        self._arguments = arguments
        self._last_manifests = self._find_manifests() if arguments["consumer"] is not None else None

    def _find_manifests(self) -> list[dict[str, Any]] | None:
        """They tell the last snapshot from another that takes its id. None if there is no such snapshot."""
        if not self.last_snapshot_id:
            return None
        manifests = cast("Table", self._table).system_table("manifests")
        try:
            return manifests.scan(["file_name"], snapshot=self.last_snapshot_id).to_pylist()
        except NotFoundError:
            return None

    def _check_still_in_history(self, snapshot_id: int) -> None:
        manifests = self._find_manifests()
        has_expired = manifests is None and (cast("Table", self._table).scan().snapshot_id or 0) > snapshot_id
        if manifests != self._last_manifests and not has_expired:
            raise ConflictError(f"snapshot {snapshot_id} has been rolled back or replaced since it was read")

    def _open(self) -> _native.Handle:
        return _native.table_changes(table=self._table._handle, **self._arguments)[0]

    def acknowledge(self) -> None:
        """Moves the consumer past these changes. Call it when they are safe. Refused if a rollback has taken them."""
        if self._arguments["consumer"] is None:
            raise InvalidError("these changes have no consumer")
        if self.last_snapshot_id:
            self._check_still_in_history(self.last_snapshot_id)
            position = {"name": self._arguments["consumer"], "next_snapshot": self.last_snapshot_id + 1}
            _native.table_set_consumer(table=self._table._handle, **position)

    def __repr__(self) -> str:
        return f"<cenote.Changes of {self._table._title}, to snapshot {self.last_snapshot_id}>"


class RowChanges(TableHandle):
    def delete(self, where: str, **options: Unpack[CommitOptions]) -> Commit:
        """Deletes the rows that meet a SQL condition, as one commit. "TRUE" is all of them."""
        return _native.table_delete(table=self._handle, where=where, **_commit.commit_arguments(options))

    def update(self, values: Mapping[str, object], where: str, **options: Unpack[CommitOptions]) -> Commit:
        """Gives the rows that meet a SQL condition these values, by column, as one commit."""
        if not isinstance(values, Mapping):
            raise TypeError(f"values: expected a dict, not {type(values).__name__}")
        assignments = ", ".join(f"{_sql.name(column)} = {_sql.literal(value)}" for column, value in values.items())
        return _native.table_update(
            table=self._handle, assignments=assignments, where=where, **_commit.commit_arguments(options)
        )

    def merge_branch(self, branch: str, *, if_snapshot: int | None = None, dry_run: bool = False) -> Commit:
        """Applies the net change of `branch` since its fork to this branch, as one commit. It is safe to repeat."""
        return _native.table_merge_branch(table=self._handle, branch=branch, if_snapshot=if_snapshot, dry_run=dry_run)

    def changes(
        self,
        after: int | str | None = None,
        to: int | str | None = None,
        *,
        columns: Sequence[str] | None = None,
        where: str | None = None,
        mode: ChangesMode = "auto",
        consumer: str | None = None,
        batch_rows: int | None = None,
    ) -> Changes:
        """What changed, with each row's kind ("+I", "-U", "+U" or "-D") in the first column, "rowkind".

        Args:
            after: A snapshot's id or a tag's name. By default, an empty table.
            to: The last snapshot or tag to read. By default the latest.
            columns: Only these, in this order.
            where: A SQL condition.
            mode: "delta" is the records that each commit wrote, "changelog" its changelog files, and "diff" the rows
                that differ between the two ends. "auto" is "diff" for tags, and else the changelog if there is one.
            consumer: Start where it stands. A new one starts at `after`. `Changes.acknowledge` moves it on.
            batch_rows: At most this many rows in a batch.
        """
        names = columns if columns is None or isinstance(columns, str) else list(columns)
        selection = {"columns": names, "where": where, "consumer": consumer, "batch_rows": batch_rows}
        return Changes(self, _range(after, to, mode) | selection)

    def follow(
        self,
        after: int | str | None = None,
        to: int | None = None,
        *,
        columns: Sequence[str] | None = None,
        where: str | None = None,
        mode: ChangesMode = "auto",
        consumer: str | None = None,
        batch_rows: int | None = None,
    ) -> Iterator[pyarrow.RecordBatch]:
        """As `changes`, but as batches, and waits for new commits: up to `to`, or for ever.

        Asking for the batch after a snapshot's last moves `consumer` past that snapshot. So after a crash some rows
        may come again, and none is skipped.
        """
        selection = {"columns": columns, "where": where, "consumer": consumer, "batch_rows": batch_rows}
        return batches_of(
            _native.table_changes(table=self._handle, follow=True, **_range(after, to, mode), **selection)[0]
        )
