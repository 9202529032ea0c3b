"""Runs one case. Each contender in turn is warmed up and timed. If its time can count, its rows are then checked.

Its runs follow each other with no rival between. A virtual machine may hand memory that lies free for two seconds back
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
# What starting up can add to a first run. A rival that is hopeless even without it is not run again.
START_UP_SECONDS = 5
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


def check(tables: Tables, case: Case, trial: Trial, entrant: Entrant, result: Result) -> None:
    """A read runs once more, to keep its rows. What the last write produced is read by DuckDB, from the data files."""
    job = trial.job
    if job.op == "read":
        kept = tables.folder / "rows.parquet"
        kept.unlink(missing_ok=True)
        entrant.run(dataclasses.replace(job, rows_to=str(kept)))
        files = [str(kept)] if kept.exists() else []
    elif result.contender in PLAIN_TOOLS:
        files = sorted(map(str, Path(job.output).iterdir()))
    else:
        files = sorted(set(job.data_files()) - set(job.files))
        check_committed(tables, job)
    check_rows(tables, trial, files)
    result.written_bytes = 0 if job.op == "read" else sum(Path(file).stat().st_size for file in files)
    if case.floor and result.contender == OURS:
        seconds = codec_seconds("decompress", job.files, job.columns if job.below else ())
        seconds += 0 if job.op == "read" else codec_seconds("compress", files)
        result.floor_seconds = seconds / tables.threads


def run_once(tables: Tables, case: Case, entrant: Entrant, name: str) -> tuple[Trial, Timing]:
    trial = case.trial(tables, name)
    timing = entrant.run(trial.job)
    if trial.job.op == "plan" and timing.count != trial.expected:
        raise DropOutError(f"planned {timing.count} rows, not {trial.expected}")
    if name == JAVA and trial.job.op == "read":
        count, _ = tables.expected_fingerprint(str(trial.expected), trial.job.columns)
        if timing.count != count:
            raise DropOutError(f"gave wrong rows: {timing.count} of them, not {count}")
    if name == OURS and timing.lost:
        raise DropOutError(f"lost {timing.lost} commits")
    return trial, timing


def fastest_alike(case: Case, name: str, finished: list[Result]) -> float:
    """The best time so far among the rivals with the same target; for a rival with none, among all."""
    names = next((target.rivals for target in case.targets if name in target.rivals), case.rivals)
    alike = [other for other in finished if other.contender in names]
    return min((other.seconds for other in alike if other.timings), default=math.inf)


def take_turn(tables: Tables, case: Case, result: Result, threads: int, runs: int, to_beat: float) -> None:
    name = result.contender
    with contextlib.closing(ENTRANTS[case.entrant](name, threads)) as entrant:
        trial, first = run_once(tables, case, entrant, name)
        if first.seconds - START_UP_SECONDS > HOPELESS_RATIO * to_beat:
            result.timings.append(first)
            return
        warm_until = time.monotonic() + JAVA_WARM_UP_SECONDS - first.seconds
        while name == JAVA and case.entrant != "cold" and time.monotonic() < warm_until:
            run_once(tables, case, entrant, name)
        for _ in range(runs):
            trial, timing = run_once(tables, case, entrant, name)
            result.timings.append(timing)
            if min(timing.seconds for timing in result.timings) > HOPELESS_RATIO * to_beat:
                return
        if isinstance(trial.expected, str) and (name == OURS or result.seconds <= to_beat):
            check(tables, case, trial, entrant, result)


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
