"""What Cenote raises and warns of."""

from __future__ import annotations

import re
from typing import Any

__all__ = [
    "AlreadyExistsError",
    "CancelledError",
    "CatalogError",
    "CenoteWarning",
    "ConflictError",
    "CorruptError",
    "Error",
    "ForkSafetyError",
    "InvalidError",
    "NotFoundError",
    "OutcomeUnknownError",
    "PermissionDeniedError",
    "StorageError",
    "UnsupportedError",
]


class CenoteWarning(UserWarning):
    """Something that deserves attention, in a call that went on."""


class Error(Exception):
    """The base of Cenote's exceptions.

    Attributes:
        message: The cause.
        context: Where it happened, such as a file and a column. It may be empty.
        code: The HTTP status that a server answered with, or 0.
        resource_type: The kind of thing that a catalog names, such as "TABLE", or None.
        resource_name: Its name, or None.
    """

    def __init__(
        self,
        message: str,
        context: str = "",
        code: int = 0,
        resource_type: str | None = None,
        resource_name: str | None = None,
    ) -> None:
        super().__init__(f"{context}: {message}" if context else message)
        self.message = message
        self.context = context
        self.code = code
        self.resource_type = resource_type
        self.resource_name = resource_name

    def _within(self, context: str) -> Error:
        """The same error, with more context."""
        joined = f"{context}: {self.context}" if self.context else context
        return type(self)(self.message, joined, self.code, self.resource_type, self.resource_name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.context), self.__dict__


class InvalidError(Error, ValueError):
    """A bad argument, option or input row."""


class CatalogError(Error, ValueError):
    """A catalog, or the table itself, refused a request about a named thing."""


class NotFoundError(CatalogError):
    """There is no such database, table, snapshot, tag, branch or file."""


class AlreadyExistsError(CatalogError):
    """The name is taken."""


class PermissionDeniedError(CatalogError):
    """Credentials or permissions are missing, or do not suffice."""


class ConflictError(Error):
    """Another writer's change rules this one out. Nothing was committed."""


class OutcomeUnknownError(Error):
    """The change may or may not have taken effect. Repeat a commit with the same user and id to settle it."""


class UnsupportedError(Error, NotImplementedError):
    """A feature that Cenote refuses. The message names it."""


class CorruptError(Error):
    """A file or a reply is damaged."""


class StorageError(Error, OSError):
    """The disk or the network failed."""


class CancelledError(Error):
    """The work was interrupted earlier, and cannot go on."""


class ForkSafetyError(Error, RuntimeError):
    """A read in progress or a writer was used in a process other than the one that made it."""


class CatalogInvalidError(CatalogError, InvalidError):
    """Both of its bases: `except` with either catches it."""


class CatalogConflictError(CatalogError, ConflictError):
    """Both of its bases: `except` with either catches it."""


class CatalogUnsupportedError(CatalogError, UnsupportedError):
    """Both of its bases: `except` with either catches it."""


class CatalogStorageError(CatalogError, StorageError):
    """Both of its bases: `except` with either catches it."""


_NO_MEMORY = 10
# By cenote_status: the class, and the one for a refusal by a catalog.
_CLASSES: dict[int, tuple[type[Error], type[Error]]] = {
    1: (InvalidError, CatalogInvalidError),
    2: (NotFoundError, NotFoundError),
    3: (AlreadyExistsError, AlreadyExistsError),
    4: (ConflictError, CatalogConflictError),
    5: (OutcomeUnknownError, OutcomeUnknownError),
    6: (UnsupportedError, CatalogUnsupportedError),
    7: (CorruptError, CorruptError),
    8: (StorageError, CatalogStorageError),
    9: (PermissionDeniedError, PermissionDeniedError),
    11: (CancelledError, CancelledError),
}


# The library's advice names the command's flags. These are keywords here.
_SWITCHES = re.compile(r"(?<= )--(allow-recent|cascade|discard|fill-missing|ignore-extra)\b")
_FORMAT_OPTIONS = re.compile(r"(?<= )--(date-format|decimal|delimiter|encoding|header|quote|skip-lines|types)\b")


def _in_python_terms(message: str) -> str:
    message = _SWITCHES.sub(lambda flag: flag[1].replace("-", "_") + "=True", message)
    message = message.replace(" --no-header, or --header", ' the option "header" as False or True')
    return _FORMAT_OPTIONS.sub(r'the option "\1"', message).replace("pass --format", "pass format=")


def _from_library(
    status: int, message: str, context: str, code: int, resource_type: str, resource_name: str, from_catalog: int
) -> Exception:
    if status == _NO_MEMORY:
        return MemoryError(message)
    plain, of_catalog = _CLASSES.get(status, (Error, CatalogError))
    kind = of_catalog if from_catalog or resource_type else plain
    return kind(_in_python_terms(message), context, code, resource_type or None, resource_name or None)
