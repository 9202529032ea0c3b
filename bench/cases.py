"""The rows of the benchmark: the tables that each needs, the job it gives a contender, and the rows expected."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow.parquet

import cenote
from bench.contenders import PAIMON_PEERS, PLAIN_TOOLS
from bench.datasets import Dataset
from bench.engines import Job

UPDATE_RUNS = 4


class Bench:
    """One data set in a scratch folder. Tables are made when a case first asks for them."""

    def __init__(self, dataset: Dataset, scale: float, folder: Path, threads: int) -> None:
        self.dataset = dataset
        self.source = dataset.file(scale)
        self.folder = folder
        self.warehouse = folder / "warehouse"
        self.catalog = cenote.connect(self.warehouse)
        self.key = ", ".join(dataset.key)
        self.schema = pyarrow.parquet.read_schema(self.source)
        self.columns = tuple(self.schema.names)
        # One bucket for each thread, because the peers read a bucket on one thread.
        self.key_options = {"bucket": str(threads), "write-only": "true"}
        self.fingerprints: dict[tuple[str, tuple[str, ...]], tuple[int, int]] = {}

    def fresh_table(self, name: str, keyed: bool) -> Job:
        job = Job("", str(self.warehouse), f"default.{name}")
        shutil.rmtree(job.location, ignore_errors=True)
        options = self.key_options if keyed else {"write-only": "true"}
        self.catalog.create_table(
            job.table, self.schema, primary_key=self.dataset.key if keyed else (), options=options
        )
        return job

    def save(self, name: str, query: str) -> Path:
        path = self.folder / f"{name}.parquet"
        if not path.exists():
            duckdb.execute(f"copy ({query}) to '{path}'")
        return path

    def updated_by(self, run: int) -> str:
        return f"hash({self.key}, {run}) % 5 = 0"

    def update(self, run: int) -> Path:
        change = f"{self.dataset.change.format(run=run)} as {self.dataset.changed}"
        return self.save(
            f"update-{run}", f"select * replace ({change}) from '{self.source}' where {self.updated_by(run)}"
        )

    def load(self, name: str, keyed: bool, sources: list[Path]) -> Job:
        job = self.fresh_table(name, keyed)
        for source in sources:
            self.catalog.table(job.table).write(pyarrow.parquet.read_table(source))
        files = tuple(sorted(map(str, job.location.glob("bucket-*/*.parquet"))))
        return Job("read", job.warehouse, job.table, files, self.columns)

    @cached_property
    def appended(self) -> Job:
        return self.load("appended", False, [self.source])

    @cached_property
    def runs(self) -> list[Path]:
        return [self.source, *(self.update(run) for run in range(1, UPDATE_RUNS + 1))]

    @cached_property
    def overlapping(self) -> Job:
        return self.load("overlapping", True, self.runs)

    def fingerprint(self, query: str, columns: tuple[str, ...]) -> tuple[int, int]:
        """The number of rows, and a sum over them that no order changes."""
        source = duckdb.read_parquet(str(self.source))
        types = dict(zip(source.columns, source.types, strict=True))
        values = ", ".join(f"{column}::{types[column]}" for column in columns)
        count, total = duckdb.execute(f"select count(*), sum(hash({values})) from ({query})").fetchall()[0]
        return int(count), int(total or 0)

    def expected_fingerprint(self, query: str, columns: tuple[str, ...]) -> tuple[int, int]:
        if (query, columns) not in self.fingerprints:
            self.fingerprints[query, columns] = self.fingerprint(query, columns)
        return self.fingerprints[query, columns]


@dataclass(frozen=True)
class Trial:
    job: Job
    expected: str  # a query on the input files, which Cenote has no part in


def scan(bench: Bench, _contender: str) -> Trial:
    return Trial(bench.appended, f"from '{bench.source}'")


def filtered_scan(bench: Bench, _contender: str) -> Trial:
    table = bench.appended
    job = Job("read", table.warehouse, table.table, table.files, bench.dataset.scanned, bench.dataset.below)
    return Trial(job, f"from '{bench.source}' where {job.where}")


def merged_read(bench: Bench, contender: str) -> Trial:
    if contender in PLAIN_TOOLS:
        return Trial(bench.overlapping, f"from read_parquet({[str(run) for run in bench.runs]})")
    newest_first = range(UPDATE_RUNS, 0, -1)
    versions = " ".join(f"when {bench.updated_by(n)} then {bench.dataset.change.format(run=n)}" for n in newest_first)
    changed = bench.dataset.changed
    return Trial(
        bench.overlapping, f"select * replace (case {versions} else {changed} end as {changed}) from '{bench.source}'"
    )


def write_trial(bench: Bench, source: Path, keyed: bool) -> Trial:
    table = bench.fresh_table("written", keyed)
    output = bench.folder / "written.parquet"
    output.unlink(missing_ok=True)
    job = Job("write", table.warehouse, table.table, columns=bench.columns, source=str(source), output=str(output))
    return Trial(job, f"from '{bench.source}'")


def write(bench: Bench, _contender: str) -> Trial:
    return write_trial(bench, bench.source, keyed=False)


def upsert(bench: Bench, _contender: str) -> Trial:
    return write_trial(bench, bench.save("shuffled", f"from '{bench.source}' order by hash({bench.key})"), keyed=True)


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    trial: Callable[[Bench, str], Trial]  # called before every run, so that a write starts from an empty table
    rivals: tuple[str, ...]


CASES = [
    Case("scan", "Full scan of an append table", scan, PLAIN_TOOLS + PAIMON_PEERS),
    Case("filter", "Scan of 3 columns with a 1% filter", filtered_scan, PLAIN_TOOLS + PAIMON_PEERS),
    Case(
        "merge", "Merged read of 5 overlapping runs (plain tools do not merge)", merged_read, PLAIN_TOOLS + PAIMON_PEERS
    ),
    Case("write", "Append write, zstd level 1", write, PLAIN_TOOLS + PAIMON_PEERS),
    Case("upsert", "Upsert of unsorted rows, commit included", upsert, PAIMON_PEERS),
]
