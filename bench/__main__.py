"""Times Cenote beside pyarrow, Polars, DuckDB and the three Paimon implementations, and prints the ratios.

The tables and the chart are also left in build/bench.
"""

import argparse
import contextlib
import functools
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench import report, scaling
from bench.cases import CASES
from bench.contenders import OURS, PAIMON_PEERS, PLAIN_TOOLS, ROOT
from bench.datasets import CACHE, DATASETS, Dataset
from bench.race import Result, race
from bench.remote import Remote, running_remote
from bench.tables import Tables

SCALING = "scaling"


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    rows: list[report.Row] = field(default_factory=list)
    findings: dict[str, list[scaling.Finding]] = field(default_factory=dict)
    drop_outs: list[str] = field(default_factory=list)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    for flag, names in (
        ("--case", [*(case.name for case in CASES), SCALING]),
        ("--data", [dataset.name for dataset in DATASETS]),
        ("--rival", [*PLAIN_TOOLS, *PAIMON_PEERS]),
    ):
        parser.add_argument(flag, nargs="*", choices=names, default=names, help="default: all")
    parser.add_argument("--runs", type=int, default=5, help="timed runs, of which the median counts (default: 5)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--scale", type=float, default=1, help="a factor on the rows of every data set")
    return parser.parse_args()


def run_cases(arguments: argparse.Namespace, tables: Tables, outcome: Outcome) -> None:
    data = tables.dataset.name
    for case in (case for case in CASES if case.name in arguments.case):
        print(f"{case.title}: {data}", flush=True)
        names = [OURS, *(name for name in case.rivals if name in arguments.rival)]
        results = race(tables, case, names, arguments.threads, arguments.runs)
        print("\n".join(report.detail(result, results[0]) for result in results), flush=True)
        outcome.results += results
        outcome.rows += report.rows_of(case, data, results)
        for result in (result for result in results if result.dropped):
            outcome.drop_outs.append(f"{result.contender} {result.dropped.partition(':')[0]} ({case.name}, {data})")


def run_dataset(arguments: argparse.Namespace, dataset: Dataset, outcome: Outcome) -> None:
    with contextlib.ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-")))

        remote: Callable[[], Remote] = functools.cache(lambda: stack.enter_context(running_remote(scratch())))
        tables = Tables(dataset, arguments.scale, scratch(), arguments.threads, remote)
        run_cases(arguments, tables, outcome)
        if SCALING in arguments.case:
            print(f"Scaling: {dataset.name}", flush=True)
            small = Tables(dataset, arguments.scale / 10, scratch(), arguments.threads, remote)
            outcome.findings[dataset.name] = [
                *scaling.growth(small, tables, arguments.threads, arguments.runs),
                *scaling.speed_up(tables, arguments.runs),
            ]


def save_report(arguments: argparse.Namespace, outcome: Outcome) -> str:
    parts = [report.conditions(outcome.results, arguments.threads, arguments.runs)]
    if outcome.rows:
        parts.append("\n".join(report.ratio_table(outcome.rows)))
    if outcome.drop_outs:
        parts.append("Left out: " + "; ".join(outcome.drop_outs) + ".")
    if outcome.findings:
        parts.append("\n".join(report.scaling_table(outcome.findings)))
    text = "\n\n".join(parts) + "\n"
    folder = ROOT / "build" / "bench"
    folder.mkdir(exist_ok=True)
    (folder / "results.md").write_text(text)
    (folder / "performance.svg").write_text(report.chart(outcome.rows))
    return text


def main() -> None:
    arguments = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    outcome = Outcome()
    try:
        for dataset in (dataset for dataset in DATASETS if dataset.name in arguments.data):
            run_dataset(arguments, dataset, outcome)
    finally:  # a run that is interrupted keeps what it has measured
        print("\n" + save_report(arguments, outcome), end="")


if __name__ == "__main__":
    main()
