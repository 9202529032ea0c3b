"""Counts, in a proxy before MinIO, the requests that Cenote and PyPaimon make for the same work."""

import contextlib
from pathlib import Path
from typing import Any

from support.command import Cenote
from support.http_mock import MockServer, forward_to
from support.object_stores import Endpoint
from support.peers import Driver, Peer

COMMITS = 10


def count(proxy: MockServer, client: Any) -> dict[str, str]:
    """Each step opens the table anew."""

    def taken() -> str:
        requests, proxy.requests = proxy.requests, []
        probes = sum("/.probe-" in request.path for request in requests)
        return f"{len(requests) - probes}" + (f", and {probes} for the probe" if probes else "")

    client.create("t", "n INT")
    counts = {"Create a table": taken()}
    for number in range(1, COMMITS + 1):
        client.write("t", [{"n": number}])
        commit = taken()
        if number == 2:
            counts["Second commit, of one file"] = commit
        if number in (1, COMMITS):
            if sorted(row["n"] for row in client.read("t")) != list(range(1, number + 1)):
                raise SystemExit(f"{client.name} read wrong rows")
            counts[f"Scan after {number} of those commits"] = taken()
    return counts


def compare_requests(folder: Path, minio: Endpoint) -> None:
    with MockServer(forward_to(minio.port)) as proxy, contextlib.closing(Driver("pypaimon")) as driver:
        options = minio.through(proxy.port).options
        ours = count(proxy, Cenote(folder, minio.fresh_location(), options))
        theirs = count(proxy, Peer(driver, minio.fresh_location(), options))
    print("| Requests | Cenote | PyPaimon |\n|---|---|---|")
    for work in ours:
        print(f"| {work} | {ours[work]} | {theirs[work]} |")
    print(flush=True)
