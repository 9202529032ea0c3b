"""The inputs and tables of one data set, in a scratch folder. Each is made when a case first asks for it."""

import contextlib
import dataclasses
import shutil
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.orc
import pyarrow.parquet

import cenote
from bench.contenders import JAVA, Contender
from bench.datasets import Dataset
from bench.engines import Job
from bench.remote import Remote

UPDATE_RUNS = range(1, 5)
FILES_IN_A_COMMIT = 1000
ORC_FILES = 8
REMOTE_FILES = 200
WRITE_ONLY = {"write-only": "true"}


class Tables:
    def __init__(
        self, dataset: Dataset, scale: float, folder: Path, threads: int, remote: Callable[[], Remote]
    ) -> None:
        self.dataset = dataset
        self.scale = scale
        self.source = dataset.file(scale)
        self.folder = folder
        self.threads = threads
        self.remote = remote
        self.row_count: int = pyarrow.parquet.read_metadata(self.source).num_rows
        self.key = ", ".join(dataset.key)
        self.schema = pyarrow.parquet.read_schema(self.source)
        self.columns = tuple(self.schema.names)
        described = duckdb.read_parquet(str(self.source))
        self.types = {name: str(kind) for name, kind in zip(described.columns, described.types, strict=True)}
        # One bucket for each thread, because the peers read a bucket on one thread.
        self.keyed = {"bucket": str(threads), **WRITE_ONLY}
        self.loaded: dict[str, Job] = {}
        self.fingerprints: dict[tuple[str, tuple[str, ...]], tuple[int, int]] = {}

    def job(self, name: str) -> Job:
        return Job("read", str(self.folder / "warehouse"), f"default.{name}", columns=self.columns)

    def fresh(self, name: str, options: dict[str, str]) -> Job:
        """An empty table, which has a primary key if it has buckets."""
        job = self.job(name)
        shutil.rmtree(job.location, ignore_errors=True)
        schema = self.schema
        if options.get("merge-engine") == "partial-update":
            schema = pyarrow.schema(field.with_nullable(True) for field in schema)
        cenote.create(job.location, schema, primary_key=self.dataset.key * ("bucket" in options), options=options)
        return job

    def load(self, name: str, options: dict[str, str], sources: Callable[[], Sequence[Path]]) -> Job:
        if name not in self.loaded:
            job = self.fresh(name, options)
            for source in sources():
                cenote.open(job.location).write(source)
            live = cenote.open(job.location).system_table("files").scan(columns=["file_path"]).to_arrow()
            self.loaded[name] = dataclasses.replace(job, files=tuple(sorted(map(str, live["file_path"]))))
        return self.loaded[name]

    def save(self, name: str, query: str) -> Path:
        path = self.folder / name
        if not path.exists():
            duckdb.execute(f"copy ({query}) to '{path}'")
        return path

    def updated_by(self, run: int) -> str:
        return f"hash({self.key}, {run}) % 5 = 0"

    def change(self, run: int) -> str:
        return self.dataset.change.format(run=run)

    def runs(self, sparse: bool = False) -> list[Path]:
        """The source, then the updates. Those that are sparse hold only the key and the column that changes."""
        paths = [self.source]
        for run in UPDATE_RUNS:
            others = {name: f"null::{kind}" if sparse else name for name, kind in self.types.items()}
            values = others | {name: name for name in self.dataset.key} | {self.dataset.changed: self.change(run)}
            columns = ", ".join(f"{value} as {name}" for name, value in values.items())
            query = f"select {columns} from '{self.source}' where {self.updated_by(run)}"
            paths.append(self.save(f"update-{run}-{sparse}.parquet", query))
        return paths

    @property
    def appended(self) -> Job:
        return self.load("appended", WRITE_ONLY, lambda: [self.source])

    @cached_property
    def appended_by_java(self) -> Job:
        """Its encodings and the sizes of its pages and row groups are not Cenote's choice."""
        job = self.fresh("by_java", WRITE_ONLY)
        with contextlib.closing(Contender(JAVA, self.threads)) as java:
            java.run(dataclasses.replace(job, op="write", source=str(self.source)))
        return dataclasses.replace(job, files=job.data_files())

    @property
    def overlapping(self) -> Job:
        return self.load("overlapping", self.keyed, self.runs)

    @property
    def shuffled(self) -> Path:
        return self.save("shuffled.parquet", f"from '{self.source}' order by hash({self.key})")

    @cached_property
    def orc_files(self) -> tuple[str, ...]:
        """There are several, because pyarrow reads each on one thread."""
        rows = pyarrow.parquet.read_table(self.source)
        paths = tuple(str(self.folder / f"part-{number}.orc") for number in range(ORC_FILES))
        size = len(rows) // ORC_FILES + 1
        for number, path in enumerate(paths):
            part = rows.slice(number * size, size)
            pyarrow.orc.write_table(part, path, compression="zstd", dictionary_key_size_threshold=0.8)
        return paths

    def first_rows(self, count: int) -> pyarrow.Table:
        batch = next(pyarrow.parquet.ParquetFile(self.source).iter_batches(count))
        return pyarrow.Table.from_batches([batch])

    def many_files(self, commits: int, files_in_a_commit: int = FILES_IN_A_COMMIT) -> Job:
        """Each commit adds a file of one row to each partition. The column `serial` numbers the rows."""
        name = f"files_{commits}_{files_in_a_commit}"
        if name not in self.loaded:
            job = self.loaded[name] = self.job(name)
            rows = self.first_rows(commits * files_in_a_commit)
            rows = rows.append_column("serial", pyarrow.array(range(len(rows))))
            rows = rows.append_column("part", pyarrow.array(list(range(files_in_a_commit)) * commits))
            table = cenote.create(job.location, rows.schema, partition_by=["part"], options=WRITE_ONLY)
            for commit in range(commits):
                table.write(rows.slice(commit * files_in_a_commit, files_in_a_commit))
        return self.loaded[name]

    @cached_property
    def far_away(self) -> Job:
        """The source as many files on MinIO, behind the delay."""
        remote = self.remote()
        job = remote.fresh_table(self.schema)
        rows = pyarrow.parquet.read_table(self.source)
        table, step = cenote.open(job.location, job.store_options), -(-len(rows) // REMOTE_FILES)
        for start in range(0, len(rows), step):
            table.write(rows.slice(start, step))
        return dataclasses.replace(job, store_options=remote.delayed_options, columns=self.columns)

    def fingerprint(self, query: str, columns: tuple[str, ...]) -> tuple[int, int]:
        """The number of rows, and a sum over them that no order changes."""
        values = ", ".join(f"{column}::{self.types[column]}" for column in columns)
        count, total = duckdb.execute(f"select count(*), sum(hash({values})) from ({query})").fetchall()[0]
        return int(count), int(total or 0)

    def expected_fingerprint(self, query: str, columns: tuple[str, ...]) -> tuple[int, int]:
        if (query, columns) not in self.fingerprints:
            self.fingerprints[query, columns] = self.fingerprint(query, columns)
        return self.fingerprints[query, columns]
