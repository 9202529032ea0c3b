"""What each Python contender does for a job. Every engine runs in a process of its own: see bench/worker.py."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    """One piece of work, as bench/cases.py describes it. Java gets the same fields."""

    op: str  # the name of an engine's method
    warehouse: str = ""
    table: str = ""  # "database.table"
    files: tuple[str, ...] = ()  # for plain tools: the table's data files
    columns: tuple[str, ...] = ()
    below: int | str | None = None  # keeps the rows whose first column is under this
    source: str = ""  # the input of a write, as Parquet or CSV
    output: str = ""  # for plain tools: the file to write
    rows_to: str = ""  # where a read leaves its rows for checking, as Parquet

    @property
    def location(self) -> Path:
        database, name = self.table.split(".")
        return Path(self.warehouse) / f"{database}.db" / name

    @property
    def where(self) -> str:
        return "true" if self.below is None else f"{self.columns[0]} < {self.below!r}"


class Engine:
    """Reads give Arrow data in the engine's own container. Loading a write's input is not timed."""

    version = ""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def load(self, path: str) -> Any:
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path)

    def to_table(self, result: Any) -> Any:
        """The result of a read as a pyarrow Table."""
        return result
