"""The two Python implementations of Paimon. They run in the peers' environment, and each imports only its own."""

import contextlib
import importlib
import importlib.metadata
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow

from bench.engines import Engine, Job

# Larger than their default of 1,024 rows, since every batch is a Python object.
READ_OPTIONS = {"read.batch-size": "16384"}
SMALL_SPLITS = {"source.split.target-size": "1mb"}


class Peer(Engine):
    def open(self, job: Job) -> Any:
        raise NotImplementedError

    def read_builder(self, job: Job) -> Any:
        raise NotImplementedError

    def parts(self, rows: Any) -> Any:
        return [rows]

    def commit_rows(self, table: Any, rows: Any) -> None:
        builder = table.new_batch_write_builder()
        write, commit = builder.new_write(), builder.new_commit()
        for part in self.parts(rows):
            write.write_arrow(part)
        commit.commit(write.prepare_commit())
        write.close()
        commit.close()

    def write(self, job: Job, rows: Any) -> None:
        self.commit_rows(self.open(job), rows)

    def commit(self, job: Job, rows: Any) -> int:
        """How many were acknowledged."""
        table, count = self.open(job), 0
        for row in job.rows_in_time(rows):
            with contextlib.suppress(Exception):
                self.commit_rows(table, row)
                count += 1
        return count


class PyPaimon(Peer):
    """With all its native paths on."""

    version = importlib.metadata.version("pypaimon")

    def open(self, job: Job) -> Any:
        options = {f"{part}.native.enabled": "true" for part in ("read", "write", "commit")}
        options |= READ_OPTIONS | {"scan.native-plan.enabled": "true"} | (SMALL_SPLITS if job.readers else {})
        catalog = importlib.import_module("pypaimon").CatalogFactory.create(job.catalog_options)
        return catalog.get_table(job.table).copy({**options, "read.parallelism": str(job.readers or self.threads)})

    def read_builder(self, job: Job) -> Any:
        builder = self.open(job).new_read_builder()
        predicates = builder.new_predicate_builder()
        tests = [predicates.less_than(*test) for test in job.below.items()]
        tests += [predicates.equal(*test) for test in job.equal.items()]
        if tests:
            builder = builder.with_filter(predicates.and_predicates(tests))
        return builder.with_projection(list(job.columns))

    def plan(self, job: Job) -> int:
        return sum(split.row_count for split in self.read_builder(job).new_scan().plan().splits())

    def read(self, job: Job) -> Any:
        builder = self.read_builder(job)
        return builder.new_read().to_arrow(builder.new_scan().plan().splits())


class Rust(Peer):
    version = importlib.metadata.version("pypaimon-rust")

    def open(self, job: Job) -> Any:
        catalog = importlib.import_module("pypaimon_rust.datafusion").PaimonCatalog(job.catalog_options)
        return catalog.get_table(job.table)

    def read_builder(self, job: Job) -> Any:
        options = READ_OPTIONS | (SMALL_SPLITS if job.readers else {})
        builder = self.open(job).new_read_builder(options).with_projection(list(job.columns))
        tests = [
            {"method": method, "field": column, "literals": [value]}
            for method, values in (("lessThan", job.below), ("equal", job.equal))
            for column, value in values.items()
        ]
        if not tests:
            return builder
        return builder.with_filter(tests[0] if len(tests) == 1 else {"method": "and", "children": tests})

    def plan(self, job: Job) -> int:
        return sum(split.row_count() for split in self.read_builder(job).new_scan().plan().splits())

    def read(self, job: Job) -> Any:
        builder = self.read_builder(job)
        with ThreadPoolExecutor(job.readers or self.threads) as pool:
            parts = pool.map(lambda split: builder.new_read().read([split]), builder.new_scan().plan().splits())
        return pyarrow.Table.from_batches([batch for part in parts for batch in part])

    def parts(self, rows: Any) -> Any:
        return rows.to_batches()
