"""The plain tools: they read and write Parquet files, and know nothing of tables."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb
import polars
import pyarrow
import pyarrow.compute
import pyarrow.dataset
import pyarrow.parquet

from bench.engines import Engine, Job


class PyArrow(Engine):
    version = pyarrow.__version__

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        pyarrow.set_cpu_count(threads)

    def read(self, job: Job) -> Any:
        wanted = next((pyarrow.compute.field(column) < value for column, value in job.below.items()), None)
        files = pyarrow.dataset.dataset(list(job.files), format="orc" if job.is_of_orc_files else "parquet")
        return files.to_table(columns=list(job.columns), filter=wanted)

    def write(self, job: Job, rows: Any) -> None:
        """One file for each thread, since a file is written on one."""
        size = -(-len(rows) // self.threads)

        def write_part(number: int) -> None:
            part, path = rows.slice(number * size, size), f"{job.output}/{number}.parquet"
            pyarrow.parquet.write_table(part, path, compression="zstd", compression_level=1)

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(write_part, range(self.threads)))


class Polars(Engine):
    """Its threads are set by POLARS_MAX_THREADS. It keeps its own string layout, which is also Arrow's."""

    version = polars.__version__

    def load(self, path: str) -> Any:
        return polars.read_parquet(path)

    def read(self, job: Job) -> Any:
        frame = polars.scan_parquet(list(job.files), hive_partitioning=False).select(job.columns)
        for column, value in job.below.items():
            frame = frame.filter(polars.col(column) < value)
        return frame.collect()

    def to_table(self, result: Any) -> Any:
        return result.to_arrow()

    def write(self, job: Job, rows: Any) -> None:
        rows.write_parquet(f"{job.output}/0.parquet", compression="zstd", compression_level=1)


class DuckDB(Engine):
    version = duckdb.__version__

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self.database = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})

    def load(self, path: str) -> Any:
        self.database.execute(f"create or replace table input as from '{path}'")
        return "input"

    def read(self, job: Job) -> Any:
        query = f"select {', '.join(job.columns)} from read_parquet({list(job.files)}) where {job.where}"
        return self.database.sql(query).to_arrow_table()

    def write(self, job: Job, rows: Any) -> None:
        settings = "format parquet, compression zstd, compression_level 1, per_thread_output"
        self.database.execute(f"copy {rows} to '{job.output}' ({settings})")

    def convert(self, job: Job) -> None:
        self.write(job, f"(from read_csv('{job.source}', header = true, auto_detect = false, columns = {job.types}))")
