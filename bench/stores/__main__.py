"""Measures the gateway beside MinIO, and counts Cenote's requests beside PyPaimon's."""

import argparse
import tempfile
from pathlib import Path

from bench.stores.counts import compare_requests
from bench.stores.servers import compare_servers
from support import CACHE
from support.minio import running_minio
from support.object_stores import Endpoint

CASES = ("requests", "gateway")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-stores", description=__doc__)
    parser.add_argument("--case", nargs="*", choices=CASES, default=CASES, help="default: all")
    parser.add_argument("--runs", type=int, default=3, help="timed runs, of which the median counts (default: 3)")
    parser.add_argument("--large-mib", type=int, default=5120, help="the large object's size (default: 5120)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-") as name, running_minio(Path(name, "minio")) as port:
        if "requests" in arguments.case:
            compare_requests(Path(name), Endpoint(port))
        if "gateway" in arguments.case:
            compare_servers(Path(name, "gateway"), Endpoint(port), arguments.runs, arguments.large_mib)


if __name__ == "__main__":
    main()
