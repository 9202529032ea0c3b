"""How Cenote's time and memory follow the size of a table and the number of threads."""

import contextlib
import functools
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bench.cases import PLANNED_COMMITS, compaction, upsert, write_trial
from bench.contenders import OURS, Contender
from bench.engines import Job
from bench.entrants import run_command
from bench.tables import WRITE_ONLY, Tables

MIB = 1 << 20
WRITE_BUFFER_MIB = 256  # the default of write-buffer-size


@dataclass(frozen=True)
class Finding:
    title: str
    value: float
    unit: str
    limit: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float  # of the whole process


def measure(jobs: list[tuple[Callable[[], Job], int]], runs: int) -> list[Cost]:
    """Each job, with its number of threads, has a process of its own. They alternate, so that drift affects all."""
    with contextlib.ExitStack() as stack:
        contenders = [stack.enter_context(contextlib.closing(Contender(OURS, threads))) for _, threads in jobs]
        pairs = list(zip(contenders, jobs, strict=True))
        rounds = [[contender.run(job()) for contender, (job, _) in pairs] for _ in range(runs + 1)]
    return [
        Cost(statistics.median(timing.seconds for timing in timings[1:]), timings[0].peak_bytes / MIB)
        for timings in zip(*rounds, strict=True)
    ]


def measure_write(job: Callable[[], Job], threads: int, runs: int) -> Cost:
    """By the command, so that the memory is Cenote's alone."""
    fresh_jobs = (job() for _ in range(runs))
    timings = [run_command(["write", each.location, each.source], threads, with_peak=True) for each in fresh_jobs]
    peak_bytes = max(timing.peak_bytes for timing in timings)
    return Cost(statistics.median(timing.seconds for timing in timings), peak_bytes / MIB)


def streamed(job: Job) -> Job:
    return replace(job, op="stream")


def one_bucket(tables: Tables) -> Job:
    return tables.load("one_bucket", tables.keyed | {"bucket": "1"}, tables.runs)


def growth(small: Tables, large: Tables, threads: int, runs: int) -> Iterator[Finding]:
    def both(job: Callable[[Tables], Job]) -> list[Cost]:
        return measure([(lambda: job(small), threads), (lambda: job(large), threads)], runs)

    reads: dict[str, Callable[[Tables], Job]] = {
        "scan": lambda tables: streamed(tables.appended),
        "merged read": lambda tables: streamed(tables.overlapping),
    }
    for name, job in reads.items():
        before, after = both(job)
        yield Finding(f"Streamed {name}: time at ten times the rows", after.seconds / before.seconds, "x", 12)
        yield Finding(f"Streamed {name}: memory at ten times the rows", after.peak_mib / before.peak_mib, "x", 1.2)
        yield Finding(f"Streamed {name}: peak memory", after.peak_mib, " MiB", 512)
    writes: dict[str, Callable[[Tables], Job]] = {
        "Append": lambda tables: write_trial(tables, "convert", tables.source, WRITE_ONLY).job,
        "Upsert": lambda tables: write_trial(tables, "convert", tables.shuffled, tables.keyed).job,
    }
    for name, job in writes.items():
        before, after = (measure_write(functools.partial(job, tables), threads, runs) for tables in (small, large))
        yield Finding(f"{name} of a file: time at ten times the rows", after.seconds / before.seconds, "x", 12)
        yield Finding(f"{name} of a file: peak memory", after.peak_mib, " MiB", WRITE_BUFFER_MIB + 256)
    plans: dict[str, Callable[[Tables], Job]] = {
        "files": lambda tables: tables.many_files(max(1, round(PLANNED_COMMITS * tables.scale))),
        "snapshots": lambda tables: tables.many_files(max(1, round(1000 * tables.scale)), 1),
    }
    for name, job in plans.items():
        before, after = both(lambda tables, job=job: replace(job(tables), op="plan"))  # type: ignore[misc]
        yield Finding(f"Planning: time at ten times the {name}", after.seconds / before.seconds, "x", 12)


def speed_up(tables: Tables, runs: int) -> Iterator[Finding]:
    work: dict[str, Callable[[], Job]] = {
        "Scan": lambda: streamed(tables.appended),
        "Merged read of one bucket": lambda: streamed(one_bucket(tables)),
        "Append": lambda: write_trial(tables, "write", tables.source, WRITE_ONLY).job,
        "Upsert": lambda: upsert(tables, OURS).job,
        "Upsert into one bucket": lambda: (
            write_trial(tables, "write", tables.shuffled, WRITE_ONLY | {"bucket": "1"}).job
        ),
        "Full compaction": lambda: compaction(tables, OURS).job,
    }
    for name, job in work.items():
        one, two = measure([(job, 1), (job, 2)], runs)
        yield Finding(f"{name}: two threads against one", one.seconds / two.seconds, "x", 1.7, at_least=True)
