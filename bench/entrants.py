"""The three ways to run a contender: in a process that stays, in a new one each time, and in several at once."""

import contextlib
import dataclasses
import subprocess
import time

import duckdb

import cenote
from bench.cases import WRITERS
from bench.contenders import OURS, ROOT, Contender, DropOutError, Timing
from bench.engines import Job


def run_command(arguments: list[str], threads: int, with_peak: bool = False) -> Timing:
    command = [str(ROOT / "build" / "cenote"), *arguments, "--threads", str(threads)]
    start = time.perf_counter()
    done = subprocess.run(["time", "--format", "%M"] * with_peak + command, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    return Timing(seconds, int(done.stderr.split()[-1]) * 1024 if with_peak else 0, cenote.__version__)


class Warm:
    def __init__(self, name: str, threads: int) -> None:
        self.contender = Contender(name, threads)

    def run(self, job: Job) -> Timing:
        return self.contender.run(job)

    def close(self) -> None:
        self.contender.close()


class Cold:
    """Timed from before the process starts until it has answered. Cenote runs as its command."""

    def __init__(self, name: str, threads: int) -> None:
        self.name = name
        self.threads = threads

    def run(self, job: Job) -> Timing:
        if self.name == OURS:
            arguments = [
                "read",
                job.location,
                "--where",
                job.where,
                *(["--output", job.rows_to] if job.rows_to else []),
            ]
            # The program that reads the peak takes a millisecond to start, so it has a run of its own.
            peak_bytes = run_command(arguments, self.threads, with_peak=True).peak_bytes
            return dataclasses.replace(run_command(arguments, self.threads), peak_bytes=peak_bytes)
        start = time.perf_counter()
        with contextlib.closing(Contender(self.name, self.threads, short_lived=True)) as contender:
            timing = contender.run(job)
            return dataclasses.replace(timing, seconds=time.perf_counter() - start)

    def close(self) -> None:
        pass


class Crowd:
    """Every process commits rows one by one for a while. The whole time is divided by the commits that stayed."""

    def __init__(self, name: str, threads: int) -> None:
        self.writers = [Contender(name, threads) for _ in range(WRITERS)]

    def run(self, job: Job) -> Timing:
        start = time.perf_counter()
        for number, writer in enumerate(self.writers):
            writer.begin(dataclasses.replace(job, source=f"{job.source}/{number}.parquet"))
        timings = [writer.finish() for writer in self.writers]
        seconds = time.perf_counter() - start
        rows = cenote.open(job.location, job.store_options).scan().to_arrow()
        kept = len(rows.group_by(rows.column_names).aggregate([]))
        if kept < len(rows):
            raise DropOutError(f"doubled {len(rows) - kept} commits")
        if duckdb.from_arrow(rows).except_(duckdb.read_parquet(f"{job.source}/*.parquet")).fetchall():
            raise DropOutError("gave wrong rows: some are not among those written")
        peak_bytes, acknowledged = sum(each.peak_bytes for each in timings), sum(each.count for each in timings)
        return Timing(seconds / max(kept, 1), peak_bytes, timings[0].version, kept, acknowledged - kept)

    def close(self) -> None:
        for writer in self.writers:
            writer.close()


Entrant = Warm | Cold | Crowd
ENTRANTS: dict[str, type[Entrant]] = {"warm": Warm, "cold": Cold, "crowd": Crowd}
