"""Runs one case: a first, untimed run whose rows are checked, then timed runs with the contenders taking turns."""

import contextlib
import dataclasses
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from bench.cases import Bench, Case
from bench.contenders import Contender, Timing


@dataclass
class Result:
    contender: str
    timings: list[Timing] = field(default_factory=list)
    written_bytes: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(timing.seconds for timing in self.timings)


def check(bench: Bench, case: Case, contender: Contender) -> Result:
    """Also warms the contender up. What a write produced is read by DuckDB, from the data files."""
    trial = case.trial(bench, contender.name)
    job = trial.job
    if job.op == "read":
        job = dataclasses.replace(job, rows_to=str(bench.folder / "rows.parquet"))
        Path(job.rows_to).unlink(missing_ok=True)
    contender.run(job)
    single = Path(job.rows_to or job.output)
    files = [single] if single.exists() else list(job.location.glob("bucket-*/*.parquet"))
    found = bench.fingerprint(f"from read_parquet({[str(file) for file in files]})", job.columns)
    expected = bench.expected_fingerprint(trial.expected, job.columns)
    if found != expected:
        raise SystemExit(f"{case.name}: {contender.name} gave wrong rows: (count, checksum) {found}, not {expected}")
    return Result(contender.name, written_bytes=0 if job.rows_to else sum(file.stat().st_size for file in files))


def race(bench: Bench, case: Case, names: list[str], threads: int, runs: int) -> list[Result]:
    with contextlib.ExitStack() as stack:
        contenders = [stack.enter_context(contextlib.closing(Contender(name, threads))) for name in names]
        results = [check(bench, case, contender) for contender in contenders]
        for _ in range(runs):
            for contender, result in zip(contenders, results, strict=True):
                result.timings.append(contender.run(case.trial(bench, contender.name).job))
    return results
