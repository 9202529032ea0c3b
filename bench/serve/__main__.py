"""Table loads and commits a second on `cenote serve`, with a small warehouse and a large one."""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bench.serve.load import Measure, run_wrk
from bench.serve.warehouse import DATABASE, check_commits, fill, remove
from support import CACHE
from support.served import Served

SIZES = (100, 10_000)
AIMED_LOADS_PER_SECOND, AIMED_LATENCY_RATIO, AIMED_MIB = 5000, 2, 100


def peak_mib(server: Served) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) / 1024


def admit_writer(server: Served) -> str:
    """Lists the tables, so that the server has met them all. Gives the token of an ordinary user."""
    server("GET", f"databases/{DATABASE}/tables?maxResults=1")
    token = server.add_user("writer")
    server.grant("writer", "UPDATE", f"{DATABASE}.*")
    return token


def report(middle: dict[tuple[str, int], Measure], peaks: dict[int, float]) -> None:
    print("| Request | Tables | A second | Median | p99 | Server's CPU a request |\n|---|---|---|---|---|---|")
    for (kind, size), run in middle.items():
        latency = f"{run.median_us / 1000:.2f} ms | {run.p99_us / 1000:.2f} ms"
        print(f"| {kind} | {size:,} | {run.per_second:,.0f} | {latency} | {run.cpu_us:.0f} µs |")
    small, large = SIZES
    slowest = min(middle["load", size].per_second for size in SIZES)
    print(f"\nLoads a second: at least {slowest:,.0f} (aim: {AIMED_LOADS_PER_SECOND:,})")
    for kind in ("load", "commit"):
        ratio = middle[kind, large].p99_us / middle[kind, small].p99_us
        print(f"p99 of a {kind}, {large:,} tables to {small}: {ratio:.2f} (aim: at most {AIMED_LATENCY_RATIO})")
    for size, peak in peaks.items():
        print(f"Peak memory with {size:,} tables: {peak:.0f} MiB (aim: under {AIMED_MIB})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-serve", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="timed runs, of which the median counts (default: 3)")
    parser.add_argument("--seconds", type=int, default=2, help="the length of a run (default: 2)")
    parser.add_argument("--connections", type=int, default=16, help="requests at once (default: 16)")
    arguments = parser.parse_args()
    if min(arguments.runs, arguments.seconds, arguments.connections) < 1 or arguments.connections > min(SIZES):
        parser.error(f"each number must be at least 1, and connections at most {min(SIZES)}")
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-") as name, contextlib.ExitStack() as stack:
        servers, tokens = {}, {}
        for size in SIZES:
            print(f"Making {size:,} tables", file=sys.stderr, flush=True)
            fill(Path(name, str(size)), size)
            stack.callback(remove, Path(name, str(size)), size)
            servers[size] = stack.enter_context(Served(Path(name, str(size))))
            tokens[size] = admit_writer(servers[size])
        os.sync()
        runs: dict[tuple[str, int], list[Measure]] = defaultdict(list)
        for kind in ("load", "commit"):
            for _ in range(arguments.runs):
                for size, server in servers.items():
                    run = run_wrk(server, tokens[size], kind, size, arguments.connections, arguments.seconds)
                    runs[kind, size].append(run)
        peaks = {size: peak_mib(server) for size, server in servers.items()}
        for size, server in servers.items():
            server.stop()
            check_commits(server.folder, size, sum(run.requests for run in runs["commit", size]))
        report({key: sorted(own, key=lambda run: run.per_second)[len(own) // 2] for key, own in runs.items()}, peaks)


if __name__ == "__main__":
    main()
