"""The rows of the benchmark: the job that each gives a contender, the rows expected, and the ratios to reach."""

import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.parquet

from bench.contenders import JAVA, PAIMON_PEERS, PLAIN_TOOLS
from bench.engines import Job
from bench.tables import FILES_IN_A_COMMIT, UPDATE_RUNS, WRITE_ONLY, Tables

PLANNED_COMMITS = 100
COMMIT_SECONDS = 3
MOST_COMMITS_OF_A_WRITER = 1000
# A distant store is read fastest with more requests than threads. Cenote has as many files under way.
REMOTE_READERS = 32
WRITERS = 8


@dataclass(frozen=True)
class Trial:
    job: Job
    expected: str | int  # a query on the input files, which Cenote has no part in; or a number of planned rows


def scan(tables: Tables, _contender: str) -> Trial:
    return Trial(tables.appended, f"from '{tables.source}'")


def foreign_scan(tables: Tables, _contender: str) -> Trial:
    return Trial(tables.appended_by_java, f"from '{tables.source}'")


def filtered_scan(tables: Tables, _contender: str) -> Trial:
    dataset = tables.dataset
    job = replace(tables.appended, columns=dataset.scanned, below={dataset.scanned[0]: dataset.below})
    return Trial(job, f"from '{tables.source}' where {job.where}")


def orc_scan(tables: Tables, _contender: str) -> Trial:
    return Trial(replace(tables.job("none"), files=tables.orc_files), f"from '{tables.source}'")


def source_with(tables: Tables, value: str) -> str:
    return f"select * replace ({value} as {tables.dataset.changed}) from '{tables.source}'"


def latest_rows(tables: Tables) -> str:
    versions = " ".join(f"when {tables.updated_by(run)} then {tables.change(run)}" for run in reversed(UPDATE_RUNS))
    return source_with(tables, f"case {versions} else {tables.dataset.changed} end")


def merged_read(tables: Tables, contender: str) -> Trial:
    unmerged = f"from read_parquet({[str(run) for run in tables.runs()]})"
    return Trial(tables.overlapping, unmerged if contender in PLAIN_TOOLS else latest_rows(tables))


def partial_update_read(tables: Tables, _contender: str) -> Trial:
    options = tables.keyed | {"merge-engine": "partial-update"}
    return Trial(tables.load("partial", options, lambda: tables.runs(sparse=True)), latest_rows(tables))


def aggregated_read(tables: Tables, _contender: str) -> Trial:
    changed, function = tables.dataset.changed, tables.dataset.function
    options = tables.keyed | {"merge-engine": "aggregation", f"fields.{changed}.aggregate-function": function}
    versions = [changed, *(f"case when {tables.updated_by(run)} then {tables.change(run)} end" for run in UPDATE_RUNS)]
    expected = source_with(tables, f"list_{function}([{', '.join(versions)}])")
    return Trial(tables.load("aggregated", options, tables.runs), expected)


def deletion_vector_read(tables: Tables, _contender: str) -> Trial:
    # Writes make the vectors. They must not also merge the runs away.
    options = tables.keyed | {"write-only": "false", "deletion-vectors.enabled": "true"}
    options |= {"num-sorted-run.compaction-trigger": "10"}
    return Trial(tables.load("vectors", options, tables.runs), latest_rows(tables))


def write_trial(tables: Tables, op: str, source: Path, options: dict[str, str]) -> Trial:
    output = tables.folder / "written"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    job = replace(tables.fresh("written", options), op=op, source=str(source), output=str(output), types=tables.types)
    return Trial(job, f"from '{tables.source}'")


def write(tables: Tables, _contender: str) -> Trial:
    return write_trial(tables, "write", tables.source, WRITE_ONLY)


def upsert(tables: Tables, _contender: str) -> Trial:
    return write_trial(tables, "write", tables.shuffled, tables.keyed)


def load_csv(tables: Tables, _contender: str) -> Trial:
    return write_trial(tables, "convert", tables.save("source.csv", f"from '{tables.source}'"), WRITE_ONLY)


def compaction(tables: Tables, _contender: str) -> Trial:
    job = tables.job("compacted")
    shutil.rmtree(job.location, ignore_errors=True)
    shutil.copytree(tables.overlapping.location, job.location, copy_function=link_or_copy)
    return Trial(replace(job, op="compact", files=job.data_files()), latest_rows(tables))


def link_or_copy(source: str, target: str) -> None:
    """Data files never change, so they can share their cached pages."""
    if source.endswith(".parquet"):
        Path(target).hardlink_to(source)
    else:
        shutil.copy(source, target)


def planning(tables: Tables, _contender: str) -> Trial:
    commits = max(1, round(PLANNED_COMMITS * tables.scale))
    return Trial(replace(tables.many_files(commits), op="plan"), commits * FILES_IN_A_COMMIT)


def filtered_planning(tables: Tables, contender: str) -> Trial:
    """The filter is not on the partition, so every file's statistics are tested."""
    job = planning(tables, contender).job
    return Trial(replace(job, columns=(*job.columns, "serial"), below={"serial": FILES_IN_A_COMMIT}), FILES_IN_A_COMMIT)


def one_key(tables: Tables, _contender: str) -> Trial:
    file = pyarrow.parquet.ParquetFile(tables.source)
    key = file.read_row_group(file.num_row_groups // 2, columns=tables.dataset.key).slice(1234, 1).to_pylist()[0]
    job = replace(tables.overlapping, equal=key)
    return Trial(job, f"{latest_rows(tables)} where {job.where}")


def remote_scan(tables: Tables, _contender: str) -> Trial:
    return Trial(replace(tables.far_away, readers=REMOTE_READERS), f"from '{tables.source}'")


def small_commits(tables: Tables, _contender: str) -> Trial:
    """Each writer has rows of its own, in a file of the folder `source`."""
    folder, count = tables.folder / "few", MOST_COMMITS_OF_A_WRITER
    folder.mkdir(exist_ok=True)
    for writer in range(WRITERS):
        tables.save(f"few/{writer}.parquet", f"from '{tables.source}' limit {count} offset {writer * count}")
    job = replace(tables.remote().fresh_table(tables.schema), op="commit", source=str(folder), seconds=COMMIT_SECONDS)
    return Trial(job, 0)


@dataclass(frozen=True)
class Target:
    rivals: tuple[str, ...]  # the fastest of them counts
    bar: float
    goal: float
    most_size: float = math.inf  # of the files written, against that rival's


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    trial: Callable[[Tables, str], Trial]  # called before every run, so that a write starts from an empty table
    targets: tuple[Target, ...]
    also: tuple[str, ...] = ()  # rivals that are timed, with no target
    entrant: str = "warm"  # how a contender is run: see bench/entrants.py
    floor: bool = False  # whether the codec alone is timed, on the files that are read and those that are written

    @property
    def rivals(self) -> tuple[str, ...]:
        return tuple(name for target in self.targets for name in target.rivals) + self.also


def plain(bar: float, goal: float) -> tuple[Target]:
    return (Target(PLAIN_TOOLS, bar, goal),)


def peers(bar: float, goal: float, first: str = "") -> tuple[Target]:
    return (Target(tuple(sorted(PAIMON_PEERS, key=lambda name: name != first)), bar, goal),)


CASES = [
    Case("scan", "Full scan of an append table", scan, plain(1.1, 1.5), PAIMON_PEERS, floor=True),
    Case("foreign", "Full scan of Java's files", foreign_scan, plain(1.1, 1.5), floor=True),
    Case("filter", "3 columns with a 1% filter", filtered_scan, plain(1.1, 2), PAIMON_PEERS, floor=True),
    Case("orc", "Full scan of ORC files", orc_scan, (Target(("pyarrow",), 1, 1.5),), floor=True),
    Case("merge", "Merged read of 5 runs", merged_read, peers(3, 10, JAVA) + plain(0.8, 1.2), floor=True),
    Case("partial", "Merged read, partial-update", partial_update_read, peers(3, 10, JAVA), floor=True),
    Case("aggregate", "Merged read, aggregation", aggregated_read, peers(3, 10, JAVA), floor=True),
    Case("vectors", "Read with deletion vectors", deletion_vector_read, peers(1.2, 2), floor=True),
    Case("write", "Append write", write, (Target(PLAIN_TOOLS, 1.1, 2, 1.05),), PAIMON_PEERS, floor=True),
    Case("upsert", "Upsert of unsorted rows", upsert, peers(3, 10), floor=True),
    # The other two peers cannot compact.
    Case("compact", "Full compaction", compaction, (Target((JAVA,), 3, 10),), floor=True),
    Case("csv", "CSV to table", load_csv, (Target(("DuckDB",), 1, 1.5),), floor=True),
    Case("plan", "Planning 100,000 files", planning, peers(3, 10)),
    Case("plan-filter", "Planning them with a filter", filtered_planning, peers(3, 10)),
    Case("key", "One key, from process start", one_key, peers(20, 50), entrant="cold"),
    Case("remote", "Scan of 200 files, 20 ms away", remote_scan, peers(1.5, 3)),
    Case("commits", "One commit, of 8 writers on MinIO", small_commits, peers(3, 10), entrant="crowd"),
]
