"""The gateway and MinIO under the same load, taking turns."""

import os
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.stores import load
from support.gateway import Gateway
from support.minio import BUCKET
from support.object_stores import Endpoint

SMALL_OBJECTS = 2000


def measure(endpoint: Endpoint, run: int, size_mib: int) -> Iterator[tuple[str, float]]:
    for connections in (1, 16):
        keys = [f"small/{run}-{connections}/{number}" for number in range(SMALL_OBJECTS)]
        for method in ("PUT", "GET"):
            yield (
                f"4 KiB {method}, {connections} at once, a second",
                load.small_requests(endpoint, method, keys, connections),
            )
    for name, write in (("one PUT", load.large_put), (f"{load.PART_MIB} MiB parts", load.large_multipart)):
        yield f"{size_mib} MiB in {name}, MiB/s", write(endpoint, "large", size_mib)
        yield f"GET of what {name} wrote, MiB/s", load.large_get(endpoint, "large", size_mib)
        endpoint.client(config=load.PATIENT).delete_object(Bucket=BUCKET, Key="large")


def compare_servers(folder: Path, minio: Endpoint, runs: int, size_mib: int) -> None:
    rates: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with Gateway(folder) as gateway:
        for run in range(runs):
            for ours, theirs in zip(measure(gateway.s3, run, size_mib), measure(minio, run, size_mib), strict=True):
                rates[ours[0]][0].append(ours[1])
                rates[ours[0]][1].append(theirs[1])
                os.sync()
        peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{gateway.process.pid}/status").read_text())[0])
    print("| Work | Gateway | MinIO | Ratio |\n|---|---|---|---|")
    for work, both in rates.items():
        gateway_rate, minio_rate = map(statistics.median, both)
        print(f"| {work} | {gateway_rate:,.0f} | {minio_rate:,.0f} | {gateway_rate / minio_rate:.2f}x |")
    print(f"\nMedian of {runs}. The gateway's peak memory: {peak_kib / 1024:.1f} MiB.\n", flush=True)
