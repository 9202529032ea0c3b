"""Starts each contender in a process of its own, and times one job at a time in it."""

import dataclasses
import json
import os
import re
import select
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.datasets import CACHE
from bench.engines import Job

ROOT = Path(__file__).resolve().parent.parent
OURS = "Cenote"
JAVA = "Java Paimon"
# The likeliest winner comes first, so that the others can stop early.
PLAIN_TOOLS = ("Polars", "pyarrow", "DuckDB")
PAIMON_PEERS = ("pypaimon-rust", JAVA, "PyPaimon")
PYTHON_ENGINES = {
    OURS: "ours.Cenote",
    "pyarrow": "plain.PyArrow",
    "Polars": "plain.Polars",
    "DuckDB": "plain.DuckDB",
    "pypaimon-rust": "python_peers.Rust",
    "PyPaimon": "python_peers.PyPaimon",
}
TIME_LIMIT_SECONDS = 90


class DropOutError(Exception):
    """A contender failed, took too long or gave wrong rows."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int  # of the whole process: its runtime, a write's input and a read's result included
    version: str
    count: int = 0  # of rows, for jobs that return none; or of commits
    lost: int = 0  # commits that were acknowledged, and are not in the table


def command_of(name: str, threads: int, short_lived: bool) -> list[str]:
    if name != JAVA:
        python = CACHE / "peers" / "bin" / "python" if name in PAIMON_PEERS else sys.executable
        return [str(python), "-m", "bench.worker", PYTHON_ENGINES[name], str(threads)]
    tuning = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"] if short_lived else ["-XX:+UseParallelGC", "-Xmx6g"]
    return ["java", *tuning, f"-XX:ActiveProcessorCount={threads}", f"@{ROOT / 'build' / 'java' / 'driver.args'}"]


class Contender:
    def __init__(self, name: str, threads: int, short_lived: bool = False) -> None:
        self.name = name
        self.threads = threads
        thread_settings = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "TOKIO_WORKER_THREADS"), str(threads))
        self.process = subprocess.Popen(
            [ROOT / "tools" / "loopback-only", *command_of(name, threads, short_lived)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=ROOT,
            env=os.environ | thread_settings | {"TZ": "UTC"},
            text=True,
        )
        self.folder = Path("/proc") / str(self.process.pid)

    def begin(self, job: Job) -> None:
        (self.folder / "clear_refs").write_text("5")  # resets the peak
        request = {"op": "bench", "job": dataclasses.asdict(job), "threads": self.threads}
        request |= {"catalog": job.catalog_options, "table": job.table}
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def finish(self) -> Timing:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], TIME_LIMIT_SECONDS)[0]:
            raise DropOutError(f"took over {TIME_LIMIT_SECONDS} s")
        reply = json.loads(self.process.stdout.readline() or '{"error": "the process ended"}')
        if "error" in reply:
            raise DropOutError(f"failed: {reply['error']}")
        peak_kib = re.findall(r"VmHWM:\s*(\d+)", (self.folder / "status").read_text())[0]
        return Timing(peak_bytes=int(peak_kib) * 1024, **reply["result"])

    def run(self, job: Job) -> Timing:
        self.begin(job)
        return self.finish()

    def close(self) -> None:
        with self.process as process:
            process.kill()
