"""`cenote delete` and `cenote update`, held against a plain model in every kind of table."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.layout import file_names
from support.rows import assert_same_rows, records

SCHEMA = "id INT, p STRING, v INT, s STRING"
KEYED = {"primary_key": ["id", "p"]}
VECTORS = {"deletion-vectors.enabled": "true"}
SUMS = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum", "bucket": 2}
PARTIAL = {"merge-engine": "partial-update", "bucket": 1}
TABLES = {
    "append": {},
    "append with vectors": {"options": VECTORS},
    "append in buckets with vectors": {"options": VECTORS | {"bucket": 2, "bucket-key": "id"}},
    "dynamic buckets": KEYED | {"options": {"dynamic-bucket.target-row-num": 4}},
    "across partitions": {"primary_key": ["id"]},
    "keys with vectors": KEYED | {"options": VECTORS | {"bucket": 2}},
    "ignoring deletes": KEYED | {"options": {"ignore-delete": "true"}},
    "first-row": KEYED | {"options": {"merge-engine": "first-row", "bucket": 1}},
    "partial-update": KEYED | {"options": PARTIAL},
    "partial-update removing": KEYED | {"options": PARTIAL | {"partial-update.remove-record-on-delete": "true"}},
    "aggregation": KEYED | {"options": SUMS},
    "aggregation with vectors": KEYED | {"options": SUMS | VECTORS},
}


def some_rows(ids):
    return records("id p v s", *((i, "abc"[i % 3], i % 7, None if i % 4 == 0 else f"s{i}") for i in ids))


def commit(cenote, *arguments, **keywords):
    [report] = cenote.rows(*arguments, **keywords)
    return report


@pytest.mark.parametrize("kind", TABLES)
def test_deletes_and_updates_leave_what_a_model_has(cenote, java, kind):
    cenote.create("t", SCHEMA, partition_by=["p"], **TABLES[kind])
    rows = []
    for ids in (range(0, 40, 2), range(1, 40, 2), range(100, 112)):
        cenote.write("t", some_rows(ids))
        rows += some_rows(ids)
    steps = [
        ("v = 3", lambda row: row["v"] == 3, None),
        ("id > 30 AND id < 104", lambda row: 30 < row["id"] < 104, {"v": 50}),
        ("s IS NULL OR v = 50", lambda row: row["s"] is None or row["v"] == 50, {"s": "x,'y", "v": None}),
        ("s <> 's1' AND id < 9", lambda row: row["s"] != "s1" and row["id"] < 9, None),
        ("id >= 100 AND p = 'a'", lambda row: row["id"] >= 100 and row["p"] == "a", None),
    ]
    for where, matches, values in steps:
        literals = {None: "NULL", 50: "50", "x,'y": "'x,''y'"}
        assignments = [f"--assign={name} = {literals[value]}" for name, value in (values or {}).items()]
        command = ["update" if values else "delete", "t", "--where", where, *assignments]
        count, before = sum(map(matches, rows)), file_names(cenote.table_path("t"))
        assert f" {count} rows" in cenote(*command, "--dry-run").stderr
        assert file_names(cenote.table_path("t")) == before
        assert commit(cenote, *command)["rows"] == count > 0
        rows = [row | values if matches(row) else row for row in rows if values or not matches(row)]
        assert_same_rows(cenote.read("t"), rows)
    cenote.write("t", records("id p v s", (3, "a", 1, None)))
    rows += records("id p v s", (3, "a", 1, None))
    assert_same_rows(java.read("t"), rows)
    cenote("compact", "t", "--full")
    assert_same_rows(cenote.read("t"), rows)
    cenote("verify", "t", "--deep")


@pytest.mark.parametrize("kind", ["append", "dynamic buckets"])
def test_deleting_whole_partitions_touches_no_data(cenote, kind):
    cenote.create("t", SCHEMA, partition_by=["p"], **TABLES[kind])
    cenote.write("t", some_rows(range(9)))
    for path in cenote.table_path("t").glob("p=[ab]/*/data-*"):
        path.write_bytes(b"unreadable")
    report = commit(cenote, "delete", "t", "--where", "p < 'c'")
    assert (report["rows"], report["files"]) == (6, 0)
    assert_same_rows(cenote.read("t"), some_rows([2, 5, 8]))
    assert "Nothing to commit" in cenote("delete", "t", "--where", "p = 'a'").stderr
    assert "Nothing to commit" in cenote("delete", "t", "--where", "id = 77 OR 1 = 0").stderr
    assert "Nothing to commit" in cenote("delete", "t", "--where", "false").stderr
    cenote("delete", "t", "--where", "true")
    assert cenote.read("t") == []


@pytest.mark.parametrize("kind", ["append", "append with vectors", "across partitions"])
def test_an_update_moves_rows_to_another_partition(cenote, kind):
    cenote.create("t", SCHEMA, partition_by=["p"], **TABLES[kind])
    cenote.write("t", some_rows(range(6)))
    cenote("update", "t", "--assign", "p = 'z'", "--where", "id < 2")
    assert sorted(row["id"] for row in cenote.read("t", where="p = 'z'")) == [0, 1]
    assert cenote.count("t") == 6


def test_an_update_reaches_an_input_changelog_as_a_pair(cenote):
    options = {"bucket": 1, "changelog-producer": "input", "sequence.field": "n"}
    cenote.create("t", "id INT, n INT", ["id"], options=options)
    cenote.write("t", records("id n", (1, 5), (2, 5)))
    cenote("update", "t", "--assign", "n = 6", "--where", "id = 1")
    assert "backwards" in cenote("update", "t", "--assign", "n = 5", "--where", "true", status=1).stderr
    cenote("delete", "t", "--where", "n = 5")
    assert cenote.rows("changes", "t", "--after", 1) == records(
        "rowkind id n", ("-U", 1, 5), ("+U", 1, 6), ("-D", 2, 5)
    )
    assert cenote.read("t") == records("id n", (1, 6))


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("id = 2", "primary key"),
        ("v = 1.5", "cannot hold 1.5"),
        ("v = 3000000000", "cannot hold"),
        ("v = NULL", "NOT NULL"),
        ("c = 'long'", "VARCHAR(3)"),
        ("at = '2026-01-01 00:00:00.5'", "TIMESTAMP(0)"),
        ("v = id", "a value"),
        ("v = 1, v = 2", "twice"),
        ("v = 1 + 1", "a comma or the end"),
        ("tags = 'a'", "only NULL"),
        ("w = 1", "'w'"),
    ],
)
def test_a_bad_assignment_is_refused(cenote, assignment, reason):
    cenote.create("t", "id INT, v INT NOT NULL, c VARCHAR(3), at TIMESTAMP(0), tags ARRAY<STRING>", ["id"])
    assert reason in cenote("update", "t", "--assign", assignment, "--where", "true", status=1).stderr


def test_guards(cenote):
    cenote.create("t", SCHEMA, ["id"], options={"merge-engine": "first-row", "changelog-producer": "lookup"})
    cenote.write("t", some_rows(range(3)))
    assert "--where true" in cenote("delete", "t", status=2).stderr
    assert "--assign" in cenote("update", "t", "--where", "true", status=2).stderr
    assert "changelog-producer" in cenote("delete", "t", "--where", "id = 1", status=1).stderr
    cenote.create("u", SCHEMA)
    cenote.write("u", some_rows(range(3)))
    cenote("delete", "u", "--where", "id = 1", "--if-snapshot", 2, status=3)
    once = ["delete", "u", "--where", "id = 1", "--commit-user", "me", "--commit-id", 1]
    cenote(*once, "--if-snapshot", 1)
    cenote.write("u", some_rows([1]))
    assert "Already committed" in cenote(*once).stderr
    assert cenote.count("u") == 3


@pytest.mark.parametrize("kind", ["append", "append with vectors", "dynamic buckets", "aggregation with vectors"])
def test_racing_row_changes_equal_their_replay_in_snapshot_order(cenote, kind):
    cenote.create("t", SCHEMA, **TABLES[kind])
    rows = some_rows(range(30))
    cenote.write("t", rows)

    def run(number):
        if number % 3 == 0:
            return commit(cenote, "update", "t", "--assign", f"v = {number % 7}", "--where", f"v = {(number + 1) % 7}")
        if number % 3 == 1:
            return commit(cenote, "delete", "t", "--where", f"v = {number % 7} AND id >= {number}")
        return cenote.write("t", some_rows(range(number * 50, number * 50 + 7)), "--format", "jsonl").rows[0]

    with ThreadPoolExecutor(6) as pool:
        reports = list(pool.map(run, range(12)))
    for _, number in sorted((report["snapshot_id"], i) for i, report in enumerate(reports) if report["rows"]):
        if number % 3 == 0:
            rows = [row | {"v": number % 7} if row["v"] == (number + 1) % 7 else row for row in rows]
        elif number % 3 == 1:
            rows = [row for row in rows if not (row["v"] == number % 7 and row["id"] >= number)]
        else:
            rows += some_rows(range(number * 50, number * 50 + 7))
    assert_same_rows(cenote.read("t"), rows)
