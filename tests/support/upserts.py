"""A key table as a dictionary, seeded writes to it, and what a table's files say about its health."""

import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from support.command import flags
from support.rows import json_lines, parse_json_lines

COLUMNS = "id INT, n BIGINT, s STRING"
SUMS = {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}
VECTORS = {"deletion-vectors.enabled": "true"}


def random_rows(random, key_count=60, most=12):
    def maybe(value):
        return None if random.random() < 0.25 else value

    return [
        {"id": random.randrange(key_count), "n": maybe(random.randrange(4)), "s": maybe(random.choice("ab"))}
        for _ in range(random.randint(1, most))
    ]


def random_kinds(random, rows, options):
    """Only deduplication has one right answer for a delete, whenever merges happen."""
    deletes = options.keys().isdisjoint({"merge-engine", "sequence.field"})
    return [random.choice(["+I", "+I", "+U", "-D"]) if deletes else "+I" for _ in rows]


def merge(old, new, options):
    engine = options.get("merge-engine", "deduplicate")
    if old is None:
        return new
    if engine == "first-row":
        return old
    if engine == "deduplicate":
        rank = [-1 if row["n"] is None else row["n"] for row in (old, new)]
        return old if "sequence.field" in options and rank[0] > rank[1] else new
    merged = old | {column: value for column, value in new.items() if value is not None}
    if engine == "aggregation" and None not in (old["n"], new["n"]):
        merged["n"] = old["n"] + new["n"]
    return merged


def apply(model, rows, kinds, options):
    for row, kind in zip(rows, kinds, strict=True):
        if kind == "-D":
            model.pop(row["id"], None)
        else:
            model[row["id"]] = merge(model.get(row["id"]), row, options)


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def sorted_runs(files):
    """For each bucket, from the rows of $files."""
    runs = {(file["partition"], file["bucket"], file["level"] or file["file_path"]) for file in files}
    return Counter(run[:2] for run in runs)


def snapshot_kinds(cenote, table="t"):
    snapshots = sorted(cenote.read(f"{table}$snapshots"), key=lambda row: row["snapshot_id"])
    return [row["commit_kind"] for row in snapshots]


def race(cenote, table, histories, options=None):
    """One process at a time for each history of (rows, kinds), all histories at once. Gives the writes by snapshot."""

    def write_all(history):
        landed = {}
        for rows, kinds in history:
            arguments = ["--row-kind-column", "kind", "--input-format", "jsonl", "--format", "jsonl"]
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            writer = cenote.start("write", table, "-", *arguments, *flags("--set", options), text=True, **pipes)
            lines = json_lines([row | {"kind": kind} for row, kind in zip(rows, kinds, strict=True)])
            output, complaints = writer.communicate(lines)
            assert (writer.returncode, complaints) == (0, "")
            landed[parse_json_lines(output)[0]["snapshot_id"]] = rows, kinds
        return landed

    with ThreadPoolExecutor(len(histories)) as pool:
        return {snapshot: write for landed in pool.map(write_all, histories) for snapshot, write in landed.items()}
