"""Apache Paimon tables without the JVM.

import cenote

cenote.write("lake/events", frame, create=True)
cenote.open("lake/events").scan(where="amount > 10").to_polars()
"""

from cenote import _native
from cenote._catalog import Catalog, connect
from cenote._changes import Changes
from cenote._commit import Commit, CommitOptions, WriteOptions
from cenote._files import File, read_file
from cenote._history import FastForward, Rollback
from cenote._paths import create, drop, open, write
from cenote._rest import Credentials
from cenote._rows import Listing, Rows
from cenote._scan import Scan, Split
from cenote._table import StagedTable, Table
from cenote._upkeep import Cleanup, Verification
from cenote._writer import StreamWriter, Writer
from cenote.errors import (
    AlreadyExistsError,
    CancelledError,
    CatalogError,
    CenoteWarning,
    ConflictError,
    CorruptError,
    Error,
    ForkSafetyError,
    InvalidError,
    NotFoundError,
    OutcomeUnknownError,
    PermissionDeniedError,
    StorageError,
    UnsupportedError,
)

__version__: str = _native.version

__all__ = [
    "AlreadyExistsError",
    "CancelledError",
    "Catalog",
    "CatalogError",
    "CenoteWarning",
    "Changes",
    "Cleanup",
    "Commit",
    "CommitOptions",
    "ConflictError",
    "CorruptError",
    "Credentials",
    "Error",
    "FastForward",
    "File",
    "ForkSafetyError",
    "InvalidError",
    "Listing",
    "NotFoundError",
    "OutcomeUnknownError",
    "PermissionDeniedError",
    "Rollback",
    "Rows",
    "Scan",
    "Split",
    "StagedTable",
    "StorageError",
    "StreamWriter",
    "Table",
    "UnsupportedError",
    "Verification",
    "WriteOptions",
    "Writer",
    "connect",
    "create",
    "drop",
    "open",
    "read_file",
    "write",
]
