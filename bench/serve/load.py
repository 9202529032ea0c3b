"""One timed run of wrk against a server. requests.lua is wrk's side."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.serve.warehouse import DATABASE, empty_commit, latest_ids
from support.served import API, Served

SCRIPT = Path(__file__).with_name("requests.lua")


@dataclass
class Measure:
    requests: int
    per_second: float
    median_us: float
    p99_us: float
    cpu_us: float  # the server's, for each request


def cpu_seconds(server: Served) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_wrk(server: Served, token: str, kind: str, tables: int, connections: int, seconds: int) -> Measure:
    """`kind` is "load" or "commit". Ends the benchmark unless every request succeeds."""
    threads, script_arguments = 1, [kind, f"{API}/databases/{DATABASE}/tables/t", str(tables)]
    if kind == "commit":
        threads, ids_file = connections, server.folder / "latest-ids"
        ids_file.write_text("".join(f"{latest}\n" for latest in latest_ids(server.folder, tables)))
        script_arguments += [str(threads), str(ids_file), json.dumps(empty_commit(server.folder))[1:-1]]
    command = ["wrk", f"-t{threads}", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s", "-s", str(SCRIPT)]
    command += ["-H", f"Authorization: Bearer {token}", server.url, "--", *script_arguments]
    before = cpu_seconds(server)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    spent = cpu_seconds(server) - before
    requests, failures, duration_us, median_us, p99_us = map(int, output.splitlines()[-1].split())
    if failures or not requests:
        sys.exit(f"{failures} of {requests} {kind}s failed:\n{output}{server.log[-2000:]}")
    return Measure(requests, requests / duration_us * 1e6, median_us, p99_us, spent / requests * 1e6)
