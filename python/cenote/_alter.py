"""Changing a table's columns and options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum

from cenote import _access, _native, _sql
from cenote._handle import TableHandle
from cenote.errors import InvalidError


class _Action(IntEnum):
    """cenote_schema_action."""

    SET_OPTION = 1
    UNSET_OPTION = 2
    SET_COMMENT = 3
    ADD_COLUMN = 4
    DROP_COLUMN = 5
    RENAME_COLUMN = 6
    SET_TYPE = 7
    SET_NULLABLE = 8
    SET_DEFAULT = 9
    MOVE_COLUMN = 10


def _each(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _new_columns(columns: str | Sequence[str] | Mapping[str, str]) -> list[object]:
    return [columns] if isinstance(columns, Mapping) else [{None: column} for column in _each(columns)]


class Alter(TableHandle):
    def alter(
        self,
        *,
        set_options: _access.Options | None = None,
        unset_options: str | Sequence[str] = (),
        drop_columns: str | Sequence[str] = (),
        rename_columns: Mapping[str, str] | None = None,
        add_columns: str | Sequence[str] | Mapping[str, str] = (),
        set_types: Mapping[str, str] | None = None,
        set_nullable: Mapping[str, bool] | None = None,
        set_defaults: Mapping[str, object] | None = None,
        move_columns: Mapping[str, str | None] | None = None,
        set_comments: Mapping[str, str | None] | None = None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> None:
        """Makes all the changes or none, as one new schema. They apply in the order of these arguments.

        A column may be a path such as "address.city", in which backticks quote a part.

        Args:
            set_options: Table options.
            unset_options: Their keys.
            drop_columns: Their names.
            rename_columns: The new name of each.
            add_columns: Each as SQL, such as "age INT COMMENT 'in years'"; or the type of each, by its name.
            set_types: The new type of each, as SQL.
            set_nullable: Whether each may be null.
            set_defaults: The default value of each, or None.
            move_columns: For each, the column that it is to follow, or None to come first.
            set_comments: The comment of each, or None.
            comment: The table's. An empty one removes it.
            dry_run: Check everything, and change nothing.
        """
        if of_store := _access.split_options(set_options)[0]:
            raise InvalidError(f"{min(of_store)} is an option of the store, and is never saved with a table")
        defaults = {name: None if value is None else _sql.text(value) for name, value in (set_defaults or {}).items()}
        groups: list[tuple[_Action, object]] = [
            (_Action.SET_OPTION, set_options),
            (_Action.UNSET_OPTION, dict.fromkeys(_each(unset_options))),
            (_Action.DROP_COLUMN, dict.fromkeys(_each(drop_columns))),
            (_Action.RENAME_COLUMN, rename_columns),
            *((_Action.ADD_COLUMN, group) for group in _new_columns(add_columns)),
            (_Action.SET_TYPE, set_types),
            (_Action.SET_NULLABLE, set_nullable),
            (_Action.SET_DEFAULT, defaults),
            (_Action.MOVE_COLUMN, move_columns),
            (_Action.SET_COMMENT, set_comments),
            (_Action.SET_COMMENT, None if comment is None else {None: comment or None}),
        ]
        changes = []
        for action, group in groups:
            if not isinstance(group, Mapping | None):
                raise TypeError(f"expected a dict, not {type(group).__name__}")
            changes += [(action, name, value) for name, value in (group or {}).items()]
        _native.table_alter(table=self._handle, changes=changes, dry_run=dry_run)
        if not dry_run:
            self.refresh()
