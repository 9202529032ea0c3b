"""Runs one case. Each contender in turn has an untimed run whose rows are checked, and then its timed runs.

Those follow each other with no rival in between. A virtual machine may hand memory that lies free for two seconds back
to its host, and a contender that must claim it again for every run can be several times slower than it really is.
"""

import contextlib
import dataclasses
import math
import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path

import cenote
from bench.cases import Case, Trial
from bench.contenders import JAVA, OURS, PLAIN_TOOLS, DropOutError, Timing
from bench.engines import Job
from bench.entrants import ENTRANTS, Entrant
from bench.floor import codec_seconds
from bench.tables import Tables

# Once warm, a rival that is this much slower than another of its kind cannot be the fastest, and stops.
HOPELESS_RATIO = 2
# Java compiles as it goes, so it first does the very work that is timed for this long.
JAVA_WARM_UP_SECONDS = 5


@dataclass
class Result:
    contender: str
    timings: list[Timing] = field(default_factory=list)
    written_bytes: int = 0
    floor_seconds: float = 0
    dropped: str = ""  # why it has no time

    @property
    def seconds(self) -> float:
        return statistics.median(timing.seconds for timing in self.timings)

    @property
    def peak_bytes(self) -> int:
        return max(timing.peak_bytes for timing in self.timings)


def check_rows(tables: Tables, trial: Trial, files: list[str]) -> None:
    found = tables.fingerprint(f"from read_parquet({files})", trial.job.columns) if files else (0, 0)
    expected = tables.expected_fingerprint(str(trial.expected), trial.job.columns)
    if found != expected:
        raise DropOutError(f"gave wrong rows: (count, checksum) {found}, not {expected}")


def check_committed(tables: Tables, job: Job) -> None:
    """The table must hold each row once, with nothing left to merge."""
    count = sum(split.rows for split in cenote.open(job.location).scan().splits())
    if count != tables.row_count:
        raise DropOutError(f"committed the wrong rows: {count}, not {tables.row_count}")


def first_run(tables: Tables, case: Case, entrant: Entrant, result: Result, threads: int) -> None:
    """Also warms the contender up. What a write produced is read by DuckDB, from the data files."""
    trial = case.trial(tables, result.contender)
    job = trial.job
    if job.op == "read":
        job = dataclasses.replace(job, rows_to=str(tables.folder / "rows.parquet"))
        Path(job.rows_to).unlink(missing_ok=True)
    count = entrant.run(job).count
    if job.op == "plan" and count != trial.expected:
        raise DropOutError(f"planned {count} rows, not {trial.expected}")
    if isinstance(trial.expected, int):
        return
    if job.rows_to:
        files = [job.rows_to] if Path(job.rows_to).exists() else []
    elif result.contender in PLAIN_TOOLS:
        files = sorted(map(str, Path(job.output).iterdir()))
    else:
        files = sorted(set(job.data_files()) - set(job.files))
        check_committed(tables, job)
    check_rows(tables, trial, files)
    result.written_bytes = 0 if job.rows_to else sum(Path(file).stat().st_size for file in files)
    if case.floor and result.contender == OURS:
        result.floor_seconds = codec_seconds(case.floor, job.files if job.rows_to else files) / threads


def warm_java_up(tables: Tables, case: Case, entrant: Entrant, first_start: float) -> None:
    """The first run counts, unless it was a read: that took another path, to keep its rows."""
    job = case.trial(tables, JAVA).job
    end = (time.monotonic() if job.op in ("read", "commit") else first_start) + JAVA_WARM_UP_SECONDS
    while time.monotonic() < end:
        entrant.run(job)
        job = case.trial(tables, JAVA).job


def timed_run(tables: Tables, case: Case, entrant: Entrant, result: Result) -> None:
    trial = case.trial(tables, result.contender)
    result.timings.append(entrant.run(trial.job))
    if result.contender == JAVA and trial.job.op == "read":
        count, _ = tables.expected_fingerprint(str(trial.expected), trial.job.columns)
        if result.timings[-1].count != count:
            raise DropOutError(f"gave wrong rows: {result.timings[-1].count} of them, not {count}")
    if result.contender == OURS and result.timings[-1].lost:
        raise DropOutError(f"lost {result.timings[-1].lost} commits")


def fastest_alike(case: Case, name: str, finished: list[Result]) -> float:
    """The best time so far among the rivals with the same target; for a rival with none, among all."""
    names = next((target.rivals for target in case.targets if name in target.rivals), case.rivals)
    alike = [other for other in finished if other.contender in names and name != OURS]
    return min((other.seconds for other in alike if other.timings), default=math.inf)


def take_turn(tables: Tables, case: Case, result: Result, threads: int, runs: int, to_beat: float) -> None:
    with contextlib.closing(ENTRANTS[case.entrant](result.contender, threads)) as entrant:
        start = time.monotonic()
        first_run(tables, case, entrant, result, threads)
        if result.contender == JAVA and case.entrant != "cold":
            warm_java_up(tables, case, entrant, start)
        for _ in range(runs):
            timed_run(tables, case, entrant, result)
            if min(timing.seconds for timing in result.timings) > HOPELESS_RATIO * to_beat:
                return


def race(tables: Tables, case: Case, names: list[str], threads: int, runs: int) -> list[Result]:
    """Cenote comes first. A rival may drop out, but Cenote may not."""
    results: list[Result] = []
    for name in names:
        result = Result(name)
        try:
            take_turn(tables, case, result, threads, runs, fastest_alike(case, name, results))
        except DropOutError as failure:
            if name == OURS:
                raise SystemExit(f"{case.name}: {OURS} {failure}") from None
            result = Result(name, dropped=str(failure))
        results.append(result)
    return results
