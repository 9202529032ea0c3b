"""The two Python implementations of Paimon. They run in the peers' environment."""

import importlib.metadata
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow
from pypaimon import CatalogFactory
from pypaimon_rust.datafusion import PaimonCatalog

from bench.engines import Engine, Job

# The fastest of the sizes tried for these peers; their default is 1,024.
READ_OPTIONS = {"read.batch-size": "16384"}


def commit_rows(builder: Any, batches: Any) -> None:
    write, commit = builder.new_write(), builder.new_commit()
    for batch in batches:
        write.write_arrow(batch)
    commit.commit(write.prepare_commit())
    write.close()
    commit.close()


class PyPaimon(Engine):
    """With all its native paths on."""

    version = importlib.metadata.version("pypaimon")

    def open(self, job: Job) -> Any:
        native = {f"{part}.native.enabled": "true" for part in ("read", "write", "commit")}
        table = CatalogFactory.create({"warehouse": job.warehouse}).get_table(job.table)
        return table.copy({**READ_OPTIONS, **native, "read.parallelism": str(self.threads)})

    def read(self, job: Job) -> Any:
        builder = self.open(job).new_read_builder()
        if job.below is not None:
            builder = builder.with_filter(builder.new_predicate_builder().less_than(job.columns[0], job.below))
        builder = builder.with_projection(list(job.columns))
        return builder.new_read().to_arrow(builder.new_scan().plan().splits())

    def write(self, job: Job, rows: Any) -> None:
        commit_rows(self.open(job).new_batch_write_builder(), [rows])


class Rust(Engine):
    version = importlib.metadata.version("pypaimon-rust")

    def open(self, job: Job) -> Any:
        return PaimonCatalog({"warehouse": job.warehouse}).get_table(job.table)

    def read(self, job: Job) -> Any:
        builder = self.open(job).new_read_builder(READ_OPTIONS).with_projection(list(job.columns))
        if job.below is not None:
            builder = builder.with_filter({"method": "lessThan", "field": job.columns[0], "literals": [job.below]})
        with ThreadPoolExecutor(self.threads) as pool:
            parts = pool.map(lambda split: builder.new_read().read([split]), builder.new_scan().plan().splits())
        return pyarrow.Table.from_batches([batch for part in parts for batch in part])

    def write(self, job: Job, rows: Any) -> None:
        commit_rows(self.open(job).new_batch_write_builder(), rows.to_batches())
