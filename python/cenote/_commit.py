"""What a commit takes, and what it reports."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from cenote import _sql
from cenote.errors import InvalidError

Mode: TypeAlias = Literal["append", "overwrite", "overwrite_dynamic"]
Outcome: TypeAlias = Literal["committed", "nothing to commit", "already committed", "would commit"]

# In the order of cenote_write_mode and cenote_commit_outcome.
_MODES: tuple[Mode, ...] = ("append", "overwrite", "overwrite_dynamic")
_OUTCOMES: tuple[Outcome, ...] = ("committed", "nothing to commit", "already committed", "would commit")


class CommitOptions(TypedDict, total=False):
    """Keywords of every method that commits.

    Attributes:
        commit_user: With `commit_id`, makes a rerun commit nothing while its snapshot is retained.
        commit_id: Each of a user's commits needs a higher one.
        if_snapshot: Raise ConflictError unless this is still the latest snapshot. 0 means that there is none.
        dry_run: Check and count everything, and change nothing.
    """

    commit_user: str | None
    commit_id: int | None
    if_snapshot: int | None
    dry_run: bool


class WriteOptions(CommitOptions, total=False):
    """Keywords of every method that takes rows.

    Attributes:
        partition: Values of some or all partition columns. Rows outside it are refused.
        fill_missing: A column that the input lacks gets its default, or null.
        ignore_extra: A column that the table lacks is left out.
        row_kind_column: An input column of "+I", "-U", "+U" and "-D".
    """

    partition: Mapping[str, object] | None
    fill_missing: bool
    ignore_extra: bool
    row_kind_column: str | None


@dataclass(frozen=True)
class Commit:
    """How a commit ended.

    Attributes:
        outcome: "committed", "nothing to commit", "already committed", or for a dry run "would commit".
        snapshot_id: The snapshot that holds the commit. If none does, the latest, or None.
        rows: Added; or for a delete or an update, those that met its condition.
        files: Added.
        removed_rows: In the removed files.
        removed_files: No longer part of the table.
        exclusive: False if the store could not keep a racing writer from taking the same snapshot id.
        compaction_snapshot_id: The compaction that followed the commit, if one did.
    """

    outcome: Outcome
    snapshot_id: int | None
    rows: int
    files: int
    removed_rows: int
    removed_files: int
    exclusive: bool
    compaction_snapshot_id: int | None


def _from_library(outcome: int, snapshot_id: int, *rest: int) -> Commit:
    rows, files, removed_rows, removed_files, exclusive, compaction_id = rest
    counts = rows, files, removed_rows, removed_files
    return Commit(_OUTCOMES[outcome], snapshot_id or None, *counts, bool(exclusive), compaction_id or None)


def partition_text(partition: Mapping[str, object] | None) -> dict[str, str | None] | None:
    if partition is None:
        return None
    if not isinstance(partition, Mapping):
        raise TypeError(f"partition: expected a dict, not {type(partition).__name__}")
    if not partition:  # to the library that is the whole table
        raise InvalidError("partition names no column")
    return {column: None if value is None else _sql.text(value) for column, value in partition.items()}


def check_keywords(options: Mapping[str, object], declared: type[CommitOptions], also: Iterable[str] = ()) -> None:
    """Does for `**options` what Python does for named arguments. `also` are those, as names to suggest."""
    if unknown := min(options.keys() - declared.__annotations__, default=None):
        nearest = difflib.get_close_matches(unknown, [*declared.__annotations__, *also], 1)
        advice = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise TypeError(f"unexpected keyword argument {unknown!r}{advice}")


def _paired(options: CommitOptions) -> dict[str, object]:
    if (options.get("commit_user") is None) != (options.get("commit_id") is None):
        raise InvalidError("give both commit_user and commit_id, or neither")
    return dict(options)


def commit_arguments(options: CommitOptions) -> dict[str, object]:
    """The keywords that the extension takes."""
    check_keywords(options, CommitOptions)
    return _paired(options)


def arguments(options: WriteOptions, mode: Mode) -> dict[str, object]:
    """The same, for a call that takes rows. Its caller checks the keywords, since Ray's tasks add their own."""
    if mode not in _MODES:
        raise InvalidError(f"mode is {mode!r}: expected one of {', '.join(map(repr, _MODES))}")
    partition = partition_text(options.get("partition"))
    return {**_paired(options), "mode": _MODES.index(mode), "partition": partition}
