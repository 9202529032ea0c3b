"""Compacting a table, removing what it no longer needs, and checking it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from cenote import _native, _sql
from cenote._commit import Commit, partition_text
from cenote._handle import TableHandle
from cenote._rows import Listing
from cenote.errors import InvalidError

# In the order of the bits CENOTE_EXPIRE_TAGS, ...
_EXPIRING = ("tags", "partitions", "consumers", "snapshots", "changelogs")


@dataclass(frozen=True)
class Cleanup:
    """What `Table.expire` or `Table.vacuum` removed, or in a dry run would.

    Attributes:
        removed: A row for each thing that expired, or for each file that was vacuumed. The rest are counts.
        size_bytes: Of the files whose size is known.
    """

    removed: Listing = field(repr=False)
    tags: int
    partitions: int
    consumers: int
    snapshots: int
    changelogs: int
    files: int
    size_bytes: int


@dataclass(frozen=True)
class Verification:
    """What `Table.verify` found. `snapshots`, `tags`, `files` and `rows` count what it checked.

    Attributes:
        findings: A row for each error, warning and repair, with advice.
    """

    findings: Listing = field(repr=False)
    errors: int
    warnings: int
    repaired: int
    snapshots: int
    tags: int
    files: int
    rows: int

    @property
    def ok(self) -> bool:
        """Whether it found no error."""
        return not self.errors

    def __bool__(self) -> bool:
        return self.ok


def _age_ms(older_than: timedelta | None) -> int | None:
    return None if older_than is None else _sql.milliseconds(older_than, "older_than")


def _expiring_bits(only: str | Sequence[str] | None) -> int:
    if only is None:
        return 0
    kinds = {only} if isinstance(only, str) else set(only)
    if not kinds or not kinds <= set(_EXPIRING):
        raise InvalidError(f"only is {only!r}: expected some of {', '.join(map(repr, _EXPIRING))}")
    return sum(1 << _EXPIRING.index(kind) for kind in kinds)


class Upkeep(TableHandle):
    def compact(
        self, *, full: bool = False, partition: Mapping[str, object] | None = None, dry_run: bool = False
    ) -> Commit:
        """Merges files so that reads stay fast. The rows stay as they are, and writers may go on.

        Args:
            full: Merge every bucket completely, and not only those with too many runs or small files.
            partition: Values of some or all partition columns.
            dry_run: Count the files that would be replaced, and change nothing.
        """
        return _native.table_compact(
            table=self._handle, full=full, partition=partition_text(partition), dry_run=dry_run
        )

    def rescale(self, buckets: int, *, partition: Mapping[str, object] | None = None, dry_run: bool = False) -> Commit:
        """Changes the fixed number of buckets, and rewrites the rows. If it fails, repeat it."""
        chosen = partition_text(partition)
        done = _native.table_rescale(table=self._handle, buckets=buckets, partition=chosen, dry_run=dry_run)
        self.refresh()
        return done

    def expire(
        self,
        *,
        keep: int | None = None,
        older_than: timedelta | None = None,
        only: str | Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> Cleanup:
        """Deletes old history, and the files that only it kept. By default the table's options say what is old.

        Args:
            keep: The newest this many snapshots stay. Without `older_than`, all the others go.
            older_than: Only snapshots go that stopped being the latest this long ago.
            only: Some of "tags", "partitions", "consumers", "snapshots" and "changelogs".
            dry_run: Report, and change nothing.
        """
        if keep == 0:
            raise InvalidError("keep must be at least 1: the latest snapshot never expires")
        removed, counts = _native.table_expire(
            table=self._handle, keep=keep, older_than_ms=_age_ms(older_than), only=_expiring_bits(only), dry_run=dry_run
        )
        return Cleanup(Listing._read(removed), *counts)

    def vacuum(
        self, *, older_than: timedelta | None = None, allow_recent: bool = False, dry_run: bool = False
    ) -> Cleanup:
        """Deletes the files that no branch reads.

        Args:
            older_than: Younger files stay. By default a day.
            allow_recent: Allow less than a day. Only age protects the files of a write that is not yet committed.
            dry_run: Report, and change nothing.
        """
        removed, counts = _native.table_vacuum(
            table=self._handle, older_than_ms=_age_ms(older_than), allow_recent=allow_recent, dry_run=dry_run
        )
        return Cleanup(Listing._read(removed), *counts)

    def verify(self, *, deep: bool = False, repair: bool = False) -> Verification:
        """Checks the table's files. Damage is a finding, and raises nothing.

        Args:
            deep: Also read the data, and check key order, counts and statistics.
            repair: Rewrite wrong LATEST and EARLIEST hints. Nothing else is ever changed.
        """
        findings, counts = _native.table_verify(table=self._handle, deep=deep, repair=repair)
        return Verification(Listing._read(findings), *counts)
