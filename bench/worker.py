"""One Python contender as a process: `python -m bench.worker MODULE.CLASS THREADS`.

It answers each JSON request with one line, as the Java driver does.
"""

import functools
import importlib
import json
import os
import sys
import time
import traceback
from typing import Any

from bench.engines import Engine, Job


def run(engine: Engine, job: Job, rows: Any) -> dict[str, Any]:
    work = getattr(engine, job.op)
    start = time.perf_counter()
    result = work(job) if rows is None else work(job, rows)
    seconds = time.perf_counter() - start
    if job.rows_to:
        import pyarrow.parquet

        table = engine.to_table(result)
        pyarrow.parquet.write_table(
            table, job.rows_to, compression="none", use_dictionary=False, write_statistics=False
        )
    return {"seconds": seconds, "version": engine.version, "count": result if isinstance(result, int) else 0}


def main() -> None:
    module, name = sys.argv[1].split(".")
    engine: Engine = getattr(importlib.import_module(f"bench.engines.{module}"), name)(int(sys.argv[2]))
    load = functools.lru_cache(maxsize=1)(engine.load)
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        job = Job(**json.loads(line)["job"])
        try:
            rows = load(job.source) if job.op in ("write", "commit") else None
            reply: dict[str, Any] = {"result": run(engine, job, rows)}
        except BaseException:  # a panic in Rust is not an Exception
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
