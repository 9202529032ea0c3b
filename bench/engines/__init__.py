"""What each Python contender does for a job. Every engine runs in a process of its own: see bench/worker.py."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    """One piece of work, as bench/cases.py describes it. Java gets the same fields."""

    op: str  # the name of an engine's method
    warehouse: str = ""
    table: str = ""  # "database.table"
    store_options: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()  # the table's data files before the job
    columns: tuple[str, ...] = ()
    below: dict[str, int | str] = field(default_factory=dict)  # keeps the rows whose columns are under these values
    equal: dict[str, int] = field(default_factory=dict)  # and those whose columns have these
    readers: int = 0  # for the Paimon peers: how many splits to read at once, if not one for each thread
    source: str = ""  # the input of a write, as Parquet or CSV
    types: dict[str, str] = field(default_factory=dict)  # of a CSV file's columns, as DuckDB spells them
    output: str = ""  # for plain tools: the folder to write files in
    seconds: float = 0  # for commits: none is begun after this long
    rows_to: str = ""  # where a read leaves its rows for checking, as Parquet

    @property
    def location(self) -> str:
        database, name = self.table.split(".")
        return f"{self.warehouse}/{database}.db/{name}"

    @property
    def catalog_options(self) -> dict[str, str]:
        return {"warehouse": self.warehouse, **self.store_options}

    @property
    def is_of_orc_files(self) -> bool:
        """Then there is no table, since Cenote writes no ORC."""
        return any(file.endswith(".orc") for file in self.files)

    @property
    def where(self) -> str:
        tests = [f"{column} < {value!r}" for column, value in self.below.items()]
        return " AND ".join(tests + [f"{column} = {value}" for column, value in self.equal.items()]) or "true"

    def rows_in_time(self, rows: Any) -> Iterator[Any]:
        """One row at a time, until the time is up."""
        end = time.monotonic() + self.seconds
        return (rows.slice(row, 1) for row in itertools.takewhile(lambda _: time.monotonic() < end, range(len(rows))))

    def data_files(self) -> tuple[str, ...]:
        """Those now in a local table's directory."""
        return tuple(sorted(map(str, Path(self.location).glob("bucket-*/*.parquet"))))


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
