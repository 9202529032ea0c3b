"""How a table or a catalog is reached: threads, names, locations and the options of stores."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TypeAlias

from cenote import _native
from cenote.errors import InvalidError

Location: TypeAlias = str | os.PathLike[str]
Identifier: TypeAlias = str | tuple[str, str]
OptionValue: TypeAlias = str | int | float | bool | None
Options: TypeAlias = Mapping[str, OptionValue]

_STORE_PREFIXES = ("s3.", "s3a.", "fs.", "oss.", "store.", "http.")

_contexts: dict[int | None, _native.Handle] = {}
os.register_at_fork(after_in_child=_contexts.clear)


def context(threads: int | None) -> _native.Handle:
    """Handles that ask for the same number of threads share those threads, and their idle memory."""
    if threads == 0:
        raise InvalidError("threads must be at least 1")
    return _contexts.get(threads) or _contexts.setdefault(threads, _native.context_open(threads=threads))


def name_parts(identifier: Identifier) -> tuple[str | None, str]:
    """The database, or None if the text has it, and the name."""
    if isinstance(identifier, str):
        return None, identifier
    if isinstance(identifier, tuple | list) and len(identifier) == 2 and all(isinstance(p, str) for p in identifier):
        return identifier[0], identifier[1]
    raise TypeError(f"a table's name is text or a (database, table) tuple, not {identifier!r}")


def split_options(options: Options | None) -> tuple[dict[str, OptionValue], dict[str, OptionValue]]:
    """The options of the store, which hold secrets and so must never be saved with a table, and the rest."""
    given = dict(options or {})
    of_store = {key: given.pop(key) for key in list(given) if str(key).startswith(_STORE_PREFIXES)}
    return of_store, given
