"""A table's tags, branches and consumers, and going back to an earlier state."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from cenote import _commit, _native, _sql
from cenote._commit import Commit, CommitOptions
from cenote._handle import TableHandle
from cenote._rows import Listing
from cenote.errors import InvalidError

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


@dataclass(frozen=True)
class FastForward:
    """What `Table.fast_forward` did. A catalog server does not say, so there it is all None, 0 and empty.

    Attributes:
        snapshot_id: The latest afterwards.
        copied_snapshots: From the branch.
        discarded: The target's own snapshots that went.
    """

    snapshot_id: int | None
    copied_snapshots: int
    discarded: Listing


@dataclass(frozen=True)
class Rollback:
    """What `Table.rollback` did. A catalog server does not say, so there it is all None, 0 and empty.

    Attributes:
        snapshot_id: The latest afterwards.
        dropped_tags: Those on the discarded snapshots.
        discarded: The snapshots that went.
    """

    snapshot_id: int | None
    dropped_tags: int
    discarded: Listing


class History(TableHandle):
    def log(self) -> Listing:
        """The retained snapshots, with their tags and the branches that fork there."""
        return Listing._read(_native.table_log(table=self._handle))

    def create_tag(
        self, name: str, *, snapshot: int | None = None, retain: timedelta | None = None, if_missing: bool = False
    ) -> None:
        """Names a snapshot, by default the latest, and keeps its files: for good, or for the time `retain`."""
        retained_ms = None if retain is None else _sql.milliseconds(retain, "retain")
        if retained_ms == 0:
            raise InvalidError("retain must be more than no time")
        _native.table_create_tag(
            table=self._handle, name=name, snapshot=snapshot, retained_ms=retained_ms, if_missing=if_missing
        )

    def list_tags(self) -> Listing:
        """The rows of the system table "tags"."""
        return Listing._read(_native.table_list_tags(table=self._handle))

    def drop_tag(self, name: str, *, if_exists: bool = False, dry_run: bool = False) -> None:
        """Deletes a tag, and the files that only it kept."""
        _native.table_drop_tag(table=self._handle, name=name, if_exists=if_exists, dry_run=dry_run)

    def branch(self, name: str) -> Self:
        """The same table on another branch."""
        return self._reopened(name)

    def create_branch(
        self, name: str, *, tag: str | None = None, empty: bool = False, if_missing: bool = False
    ) -> Self:
        """Forks at the latest snapshot, at `tag`, or with `empty` without rows. Returns the table on the new branch."""
        if empty and tag is not None:
            raise InvalidError("give tag or empty, not both")
        at_latest = tag is None and not empty
        _native.table_create_branch(table=self._handle, name=name, tag=tag, at_latest=at_latest, if_missing=if_missing)
        return self.branch(name)

    def list_branches(self) -> Listing:
        """The rows of the system table "branches". Main is not among them."""
        return Listing._read(_native.table_list_branches(table=self._handle))

    def rename_branch(self, name: str, new_name: str, *, dry_run: bool = False) -> None:
        """Renames a branch. Stop its writers first."""
        _native.table_rename_branch(table=self._handle, name=name, new_name=new_name, dry_run=dry_run)

    def drop_branch(self, name: str, *, if_exists: bool = False, dry_run: bool = False) -> None:
        """Deletes a branch, and the files that only it kept."""
        _native.table_drop_branch(table=self._handle, name=name, if_exists=if_exists, dry_run=dry_run)

    def fast_forward(self, branch: str, *, discard: bool = False, dry_run: bool = False) -> FastForward:
        """Gives this branch the history of `branch`. Commits of its own raise ConflictError, unless `discard`."""
        discarded, snapshot_id, copied = _native.table_fast_forward(
            table=self._handle, branch=branch, keep_commits=not discard, dry_run=dry_run
        )
        self.refresh()
        return FastForward(snapshot_id or None, copied, Listing._read(discarded))

    def restore(
        self, snapshot: int | None = None, *, tag: str | None = None, **options: Unpack[CommitOptions]
    ) -> Commit:
        """Brings back the rows of a snapshot or a tag, as a new commit that copies no data."""
        return _native.table_restore(
            table=self._handle, snapshot=snapshot, tag=tag, **_commit.commit_arguments(options)
        )

    def rollback(
        self,
        snapshot: int | None = None,
        *,
        tag: str | None = None,
        if_snapshot: int | None = None,
        dry_run: bool = False,
    ) -> Rollback:
        """Deletes all history after a snapshot or a tag. That cannot be undone, as `restore` can."""
        discarded, snapshot_id, dropped_tags = _native.table_rollback(
            table=self._handle, snapshot=snapshot, tag=tag, if_snapshot=if_snapshot, dry_run=dry_run
        )
        return Rollback(snapshot_id or None, dropped_tags, Listing._read(discarded))

    def set_consumer(self, name: str, next_snapshot: int) -> None:
        """Saves a reader's position. Snapshots from `next_snapshot` on do not expire."""
        _native.table_set_consumer(table=self._handle, name=name, next_snapshot=next_snapshot)

    def list_consumers(self) -> Listing:
        """The rows of the system table "consumers"."""
        return Listing._read(_native.table_list_consumers(table=self._handle))

    def drop_consumer(self, name: str, *, if_exists: bool = False) -> None:
        """Forgets a reader's position."""
        _native.table_drop_consumer(table=self._handle, name=name, if_exists=if_exists)
