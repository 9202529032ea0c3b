"""What compaction promises: small commits stay cheap, and a large bucket is compacted in bounded memory."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parent.parent / "build" / "cenote"
MEBIBYTE = 1 << 20
RUNS_THAT_STOP_WRITES = 8  # Java's default for num-sorted-run.stop-trigger
ALLOWANCE_MIB = 256
TABLES = {
    "key": ["--primary-key", "id"],
    "vectors": ["--primary-key", "id", "--set", "deletion-vectors.enabled=true"],
    "append": [],
}


@dataclass
class Run:
    output: bytes
    seconds: float
    cpu_seconds: float
    peak_mib: float


def cenote(*arguments: object, rows: bytes = b"") -> Run:
    start = time.perf_counter()
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        process.stdin.write(rows)
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"cenote {arguments[0]} failed")
    return Run(output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def live_files(table: Path) -> list[dict[str, Any]]:
    columns = "level,file_path,file_size_in_bytes"
    return [
        json.loads(line)
        for line in cenote("read", f"{table}$files", "--columns", columns, "--format=jsonl").output.splitlines()
    ]


def cost(runs: list[Run]) -> str:
    seconds = statistics.mean(run.seconds for run in runs)
    cpu_seconds = statistics.mean(run.cpu_seconds for run in runs)
    return f"{seconds * 1000:.1f} ms ({cpu_seconds * 1000:.1f} of CPU)"


def small_commits(table: Path, definition: list[str], count: int = 2000, period: int = 500) -> None:
    """Ten rows a commit, among 2,000 keys, with default options. An append table's runs are its files."""
    cenote("create", table, "--schema", "id INT, v STRING", *definition)
    seeded = random.Random(0)
    for done in range(0, count, period):
        commits, reads, most_runs = [], [], 0
        for step in range(period):
            rows = "id,v\n" + "".join(f"{seeded.randrange(2000)},{seeded.random()}\n" for _ in range(10))
            commits.append(cenote("write", table, "-", "--input-format=csv", rows=rows.encode()))
            if step % 11 == 0:
                reads.append(cenote("read", table))
                most_runs = max(most_runs, len({file["level"] or file["file_path"] for file in live_files(table)}))
        print(f"  to {done + period}: at most {most_runs} runs; commit {cost(commits)}; read {cost(reads)}", flush=True)
        if definition and most_runs > RUNS_THAT_STOP_WRITES:
            sys.exit("the number of sorted runs is not bounded")


def large_bucket(table: Path, definition: list[str], buffer_mib: int = 64) -> None:
    """Ten overlapping commits of about a buffer each, on disk. Peak memory is of the process."""
    options = [
        f"--set=write-buffer-size={buffer_mib} mb",
        "--set=write-only=true",
        "--set=bucket=1",
        "--set=bucket-key=id",
    ]
    cenote("create", table, "--schema", "id BIGINT, a STRING, b STRING, c STRING", *definition, *options)
    source, row_count = table.parent / "rows.csv", buffer_mib * MEBIBYTE // 96
    for commit in range(10):
        with source.open("w") as out:
            out.write("id,a,b,c\n")
            for row in range(row_count):
                text = os.urandom(96).hex()
                out.write(f"{row * 8 + commit % 8},{text[:64]},{text[64:128]},{text[128:]}\n")
        cenote("write", table, source)
    files = live_files(table)
    size_mib = sum(file["file_size_in_bytes"] for file in files) / MEBIBYTE
    run = cenote("compact", table, "--full")
    rows = int(cenote("read", table, "--count").output)
    if rows != row_count * (8 if definition else 10):
        sys.exit(f"compaction left {rows} rows")
    peak = f"peak {run.peak_mib:.0f} MiB, {buffer_mib + ALLOWANCE_MIB} allowed"
    print(f"  {size_mib:.0f} MiB in {len(files)} files: {cost([run])}; {peak}")
    if run.peak_mib > buffer_mib + ALLOWANCE_MIB:
        sys.exit("the compaction took too much memory")


def main() -> None:
    cases: dict[str, Callable[[Path, list[str]], None]] = {"commits": small_commits, "memory": large_bucket}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=cases, action="append")
    parser.add_argument("--table", choices=TABLES, action="append")
    arguments = parser.parse_args()
    for case in arguments.case or cases:
        for name in arguments.table or TABLES:
            print(f"{case}, {name} table", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                cases[case](Path(folder) / "t", TABLES[name])


if __name__ == "__main__":
    main()
