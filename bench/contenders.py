"""Starts each contender in a process of its own, and times one job at a time in it."""

import dataclasses
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.datasets import CACHE
from bench.engines import Job

ROOT = Path(__file__).resolve().parent.parent
OURS = "Cenote"
PLAIN_TOOLS = ("pyarrow", "Polars", "DuckDB")
PAIMON_PEERS = ("Java Paimon", "pypaimon-rust", "PyPaimon")
PYTHON_ENGINES = {
    OURS: "ours.Cenote",
    "pyarrow": "plain.PyArrow",
    "Polars": "plain.Polars",
    "DuckDB": "plain.DuckDB",
    "pypaimon-rust": "paimon.Rust",
    "PyPaimon": "paimon.PyPaimon",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int  # of the whole process: its runtime, a write's input and a read's result included
    version: str


class Contender:
    def __init__(self, name: str, threads: int) -> None:
        self.name = name
        self.threads = threads
        if name in PYTHON_ENGINES:
            python = CACHE / "peers" / "bin" / "python" if name in PAIMON_PEERS else sys.executable
            command = [str(python), "-m", "bench.worker", PYTHON_ENGINES[name], str(threads)]
        else:
            command = ["java", "-XX:+UseParallelGC", "-Xmx6g", f"-XX:ActiveProcessorCount={threads}"]
            command.append(f"@{ROOT / 'build' / 'java' / 'driver.args'}")
        thread_settings = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "TOKIO_WORKER_THREADS"), str(threads))
        self.process = subprocess.Popen(
            [ROOT / "tools" / "loopback-only", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=ROOT,
            env=os.environ | thread_settings | {"TZ": "UTC"},
            text=True,
        )

    def run(self, job: Job) -> Timing:
        assert self.process.stdin
        assert self.process.stdout
        process = Path("/proc") / str(self.process.pid)
        (process / "clear_refs").write_text("5")  # resets the peak
        request = {"op": "bench", "job": dataclasses.asdict(job), "threads": self.threads}
        request |= {"catalog": {"warehouse": job.warehouse}, "table": job.table}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline() or '{"error": "the process ended"}')
        if "error" in reply:
            raise RuntimeError(f"{self.name} failed to {job.op}: {reply['error']}")
        peak_kib = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]
        return Timing(reply["result"]["seconds"], int(peak_kib) * 1024, reply["result"]["version"])

    def close(self) -> None:
        with self.process as process:
            process.kill()
