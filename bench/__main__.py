"""Times Cenote beside pyarrow, Polars, DuckDB and the three Paimon implementations, and prints the ratios."""

import argparse
import os
import tempfile
from pathlib import Path

from bench.cases import CASES, Bench
from bench.contenders import OURS, PAIMON_PEERS, PLAIN_TOOLS
from bench.datasets import CACHE, DATASETS
from bench.race import Result, race

MIB = 1 << 20


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    for flag, names in (
        ("--case", [case.name for case in CASES]),
        ("--data", [dataset.name for dataset in DATASETS]),
        ("--rival", [*PLAIN_TOOLS, *PAIMON_PEERS]),
    ):
        parser.add_argument(flag, nargs="*", choices=names, default=names, help="default: all")
    parser.add_argument("--runs", type=int, default=5, help="timed runs, of which the median counts (default: 5)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--scale", type=float, default=1, help="a factor on the rows of every data set")
    return parser.parse_args()


def print_results(results: list[Result]) -> None:
    for result in results:
        peak = max(timing.peak_bytes for timing in result.timings) / MIB
        written = f"  wrote {result.written_bytes / MIB:6.1f} MiB" if result.written_bytes else ""
        label = f"{result.contender} {result.timings[0].version}"
        ratio = result.seconds / results[0].seconds
        print(f"  {label:22} {result.seconds:8.3f} s  {ratio:6.2f}x  peak {peak:6.0f} MiB{written}", flush=True)


def against(results: list[Result], group: tuple[str, ...]) -> str:
    rivals = [result for result in results if result.contender in group]
    if not rivals:
        return ""
    best = min(rivals, key=lambda result: result.seconds)
    return f"{best.seconds / results[0].seconds:.2f}x {best.contender}"


def main() -> None:
    arguments = parse_arguments()
    summary = ["| Work | Data | Cenote | Against the fastest plain tool | Against the fastest Paimon peer |"]
    summary.append("|---|---|---|---|---|")
    CACHE.mkdir(parents=True, exist_ok=True)
    for dataset in (dataset for dataset in DATASETS if dataset.name in arguments.data):
        with tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-") as folder:
            bench = Bench(dataset, arguments.scale, Path(folder), arguments.threads)
            for case in (case for case in CASES if case.name in arguments.case):
                print(f"{case.title}: {dataset.name}", flush=True)
                names = [OURS, *(name for name in case.rivals if name in arguments.rival)]
                results = race(bench, case, names, arguments.threads, arguments.runs)
                print_results(results)
                ratios = " | ".join(against(results, group) for group in (PLAIN_TOOLS, PAIMON_PEERS))
                summary.append(f"| {case.name} | {dataset.name} | {results[0].seconds:.3f} s | {ratios} |")
    print(f"\n{arguments.threads} threads, median of {arguments.runs}. Above 1x, Cenote is faster.\n")
    print("\n".join(summary))


if __name__ == "__main__":
    main()
