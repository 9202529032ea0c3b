"""Cenote, through its Python package."""

from typing import Any

import pyarrow

import cenote
from bench.engines import Engine, Job


class Cenote(Engine):
    version = cenote.__version__

    def open(self, job: Job) -> cenote.Table:
        return cenote.open(job.location, job.store_options, threads=self.threads)

    def scan(self, job: Job) -> cenote.Scan:
        return self.open(job).scan(columns=job.columns, where=job.where)

    def read(self, job: Job) -> Any:
        if job.is_of_orc_files:
            return pyarrow.table(cenote.read_file(job.files, threads=self.threads))
        return self.scan(job).to_arrow()

    def stream(self, job: Job) -> int:
        return sum(len(batch) for batch in pyarrow.RecordBatchReader.from_stream(self.scan(job)))

    def plan(self, job: Job) -> int:
        return sum(split.rows for split in self.scan(job).splits())

    def write(self, job: Job, rows: Any) -> None:
        self.open(job).write(rows)

    def convert(self, job: Job) -> None:
        self.open(job).write(job.source)

    def compact(self, job: Job) -> None:
        self.open(job).compact(full=True)

    def commit(self, job: Job, rows: Any) -> int:
        table = self.open(job)
        return len([table.write(row) for row in job.rows_in_time(rows)])
