"""Cenote, through its Python package."""

from typing import Any

import cenote
from bench.engines import Engine, Job


class Cenote(Engine):
    version = cenote.__version__

    def open(self, job: Job) -> cenote.Table:
        return cenote.open(job.location, threads=self.threads)

    def read(self, job: Job) -> Any:
        return self.open(job).scan(columns=job.columns, where=job.where).to_arrow()

    def write(self, job: Job, rows: Any) -> None:
        self.open(job).write(rows)
