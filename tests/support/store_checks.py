"""Checks that must hold on every kind of store.

Each takes the command, bound to a warehouse on that store, and `list_files(table)`, which gives the names of the
table's files or objects from its directory down, as the store's own tools show them.
"""

import threading
from concurrent.futures import ThreadPoolExecutor

from support.layout import partition_folders, snapshot_ids
from support.rows import assert_same_rows, records

PARTITION_FOLDERS = {
    "a/b": "p=a%2Fb",
    "x=y": "p=x%3Dy",
    "50%": "p=50%25",
    "09:30": "p=09%3A30",
    "a b": "p=a b",
    "é": "p=é",
    "": "p=__DEFAULT_PARTITION__",
    None: "p=__DEFAULT_PARTITION__",
}


def check_special_partition_values(cenote, list_files, table="special"):
    """Each value is stored under Java's name for it, and is found again by itself alone."""
    rows = records("id p", *enumerate(PARTITION_FOLDERS))
    cenote.create(table, "id INT, p STRING", partition_by=["p"])
    cenote.write(table, rows)
    assert partition_folders(list_files(table)) == set(PARTITION_FOLDERS.values())
    assert_same_rows(cenote.read(table), rows)
    for row in rows:
        assert cenote.read(table, where="p IS NULL" if row["p"] is None else f"p = '{row['p']}'") == [row]


def at_once(work, count):
    """Calls work(0) to work(count - 1) on threads that start together, and returns their results."""
    start = threading.Barrier(count)

    def run(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def check_racing_commits(cenote, list_files, table="race", writers=8, commits=1, **definition):
    """Every commit is acknowledged with a snapshot of its own, and every row is there exactly once."""
    cenote.create(table, "writer INT, n INT", **definition)

    def commit_all(writer):
        results = [cenote.write(table, records("writer n", (writer, n)), "--format", "jsonl") for n in range(commits)]
        return [result.rows[0]["snapshot_id"] for result in results]

    acknowledged = [snapshot for snapshots in at_once(commit_all, writers) for snapshot in snapshots]
    every_snapshot = list(range(1, writers * commits + 1))
    assert sorted(acknowledged) == every_snapshot
    assert snapshot_ids(list_files(table)) == every_snapshot
    assert_same_rows(cenote.read(table), [{"writer": w, "n": n} for w in range(writers) for n in range(commits)])
