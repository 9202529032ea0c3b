"""How Cenote's time and memory follow the size of a table and the number of threads."""

import contextlib
import functools
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cenote
from bench.cases import PLANNED_COMMITS, compaction, upsert, write_trial
from bench.contenders import OURS, Contender, Timing
from bench.engines import Job
from bench.entrants import run_command
from bench.tables import FILES_IN_A_COMMIT, WRITE_ONLY, Tables

MIB = 1 << 20
WRITE_BUFFER_MIB = 256  # the default of write-buffer-size


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float  # of the whole process, in its first run
    count: int  # of the rows that were read, planned or written


@dataclass(frozen=True)
class Finding:
    title: str
    value: float
    unit: str
    limit: float
    cost: Cost | None = None  # for a ratio of times: that of the larger table, or with more threads
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


def run_counted(contender: Contender, job: Job) -> Timing:
    timing = contender.run(job)
    if job.op not in ("write", "compact"):
        return timing
    return replace(timing, count=cenote.open(job.location).scan().count())


def measure(jobs: list[tuple[Callable[[], Job], int]], runs: int) -> list[Cost]:
    """Each job, with its number of threads, has a process of its own. They alternate, so that drift affects all."""
    with contextlib.ExitStack() as stack:
        contenders = [stack.enter_context(contextlib.closing(Contender(OURS, threads))) for _, threads in jobs]
        pairs = list(zip(contenders, jobs, strict=True))
        rounds = [[run_counted(contender, job()) for contender, (job, _) in pairs]]
        rounds += [[contender.run(job()) for contender, (job, _) in pairs] for _ in range(runs)]
    return [
        Cost(statistics.median(timing.seconds for timing in timed), first.peak_bytes / MIB, first.count)
        for first, *timed in zip(*rounds, strict=True)
    ]


def check_counts(costs: list[Cost], expected: list[int]) -> list[Cost]:
    if (found := [cost.count for cost in costs]) != expected:
        raise SystemExit(f"scaling: {OURS} gave {found} rows, not {expected}")
    return costs


def measure_write(job: Callable[[], Job], threads: int, runs: int) -> Cost:
    """By the command, so that the memory is Cenote's alone."""
    timings = []
    for _ in range(runs):
        fresh = job()
        timings.append(run_command(["write", fresh.location, fresh.source], threads, with_peak=True))
    peak_mib, count = max(timing.peak_bytes for timing in timings) / MIB, cenote.open(fresh.location).scan().count()
    return Cost(statistics.median(timing.seconds for timing in timings), peak_mib, count)


def streamed(job: Job) -> Job:
    return replace(job, op="stream")


def one_bucket(tables: Tables) -> Job:
    return tables.load("one_bucket", tables.keyed | {"bucket": "1"}, tables.runs)


def growth(small: Tables, large: Tables, threads: int, runs: int) -> Iterator[Finding]:
    def both(job: Callable[[Tables], Job]) -> list[Cost]:
        return measure([(lambda: job(small), threads), (lambda: job(large), threads)], runs)

    row_counts = [small.row_count, large.row_count]
    (idle,) = measure([(lambda: replace(small.appended, op="plan"), threads)], 1)
    reads: dict[str, Callable[[Tables], Job]] = {
        "scan": lambda tables: streamed(tables.appended),
        "merged read": lambda tables: streamed(tables.overlapping),
    }
    for name, job in reads.items():
        before, after = check_counts(both(job), row_counts)
        memory = (after.peak_mib - idle.peak_mib) / (before.peak_mib - idle.peak_mib)
        yield Finding(f"Streamed {name}: time at ten times the rows", after.seconds / before.seconds, "x", 12, after)
        yield Finding(f"Streamed {name}: memory at ten times the rows", after.peak_mib / before.peak_mib, "x", 1.2)
        yield Finding(f"Streamed {name}: the same, less that of the idle process", memory, "x", 1.2)
        yield Finding(f"Streamed {name}: peak memory", after.peak_mib, " MiB", 512)
    writes: dict[str, Callable[[Tables], Job]] = {
        "Append": lambda tables: write_trial(tables, "convert", tables.source, WRITE_ONLY).job,
        "Upsert": lambda tables: write_trial(tables, "convert", tables.shuffled, tables.keyed).job,
    }
    for name, job in writes.items():
        costs = [measure_write(functools.partial(job, tables), threads, runs) for tables in (small, large)]
        before, after = check_counts(costs, row_counts)
        yield Finding(f"{name} of a file: time at ten times the rows", after.seconds / before.seconds, "x", 12, after)
        yield Finding(f"{name} of a file: peak memory", after.peak_mib, " MiB", WRITE_BUFFER_MIB + 256)
    for name, commits, files in (("files", PLANNED_COMMITS, FILES_IN_A_COMMIT), ("snapshots", 1000, 1)):
        counts = {tables: max(1, round(commits * tables.scale)) for tables in (small, large)}
        jobs = {tables: replace(tables.many_files(count, files), op="plan") for tables, count in counts.items()}
        before, after = check_counts(both(jobs.__getitem__), [count * files for count in counts.values()])
        yield Finding(f"Planning: time at ten times the {name}", after.seconds / before.seconds, "x", 12, after)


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
        one, two = check_counts(measure([(job, 1), (job, 2)], runs), [tables.row_count] * 2)
        yield Finding(f"{name}: two threads against one", one.seconds / two.seconds, "x", 1.7, two, at_least=True)
