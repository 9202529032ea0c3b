"""Runs one case: a first, untimed run whose rows are checked, then timed runs with the contenders taking turns."""

import contextlib
import dataclasses
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from bench.cases import Case, Trial
from bench.contenders import OURS, PLAIN_TOOLS, DropOutError, Timing
from bench.entrants import ENTRANTS, WRITERS, Entrant
from bench.floor import codec_seconds
from bench.tables import Tables

# After two timed runs, a rival that is this much slower than another of its kind cannot be the fastest, and stops.
HOPELESS_RATIO = 3
HOPELESS_SECONDS = 2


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
    single = job.rows_to or job.output
    files = [single] if Path(single).is_file() else sorted(set(job.data_files()) - set(job.files))
    check_rows(tables, trial, files)
    result.written_bytes = 0 if job.rows_to else sum(Path(file).stat().st_size for file in files)
    if case.floor and result.contender == OURS:
        result.floor_seconds = codec_seconds(case.floor, job.files if job.rows_to else files) / threads


def timed_run(tables: Tables, case: Case, entrant: Entrant, result: Result) -> None:
    trial = case.trial(tables, result.contender)
    result.timings.append(entrant.run(trial.job))
    if trial.job.op == "commit" and result.contender == OURS and result.timings[-1].count != trial.expected * WRITERS:
        raise DropOutError(f"kept {result.timings[-1].count} commits of {trial.expected * WRITERS}")


def is_hopeless(result: Result, results: list[Result]) -> bool:
    if result.contender == OURS or len(result.timings) < 2:
        return False
    kind = result.contender in PLAIN_TOOLS
    alike = [other for other in results[1:] if other.timings and (other.contender in PLAIN_TOOLS) == kind]
    best = min(timing.seconds for timing in result.timings)
    return best > max(HOPELESS_SECONDS, HOPELESS_RATIO * min(other.seconds for other in alike))


def race(tables: Tables, case: Case, names: list[str], threads: int, runs: int) -> list[Result]:
    """Cenote comes first. A rival may drop out, but Cenote may not."""
    results = [Result(name) for name in names]
    with contextlib.ExitStack() as stack:
        entrants = [stack.enter_context(contextlib.closing(ENTRANTS[case.entrant](name, threads))) for name in names]
        for run in range(runs + 1):
            for entrant, result in zip(entrants, results, strict=True):
                try:
                    if run == 0:
                        first_run(tables, case, entrant, result, threads)
                    elif not result.dropped and not is_hopeless(result, results):
                        timed_run(tables, case, entrant, result)
                except DropOutError as failure:
                    if result.contender == OURS:
                        raise SystemExit(f"{case.name}: {OURS} {failure}") from None
                    entrant.close()
                    result.dropped = str(failure)
                    result.timings.clear()
    return results
