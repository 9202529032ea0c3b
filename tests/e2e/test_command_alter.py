"""`cenote alter`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.layout import file_names
from support.rows import assert_same_rows, records


def latest_schema(cenote):
    newest = max((cenote.table_path("t") / "schema").glob("schema-*"), key=lambda path: int(path.name[7:]))
    return json.loads(newest.read_text())


def test_statistics_follow_a_column_through_a_rename_and_not_its_name(cenote):
    cenote.create("t", "id INT, a INT, b INT")
    cenote.write("t", records("id a b", (1, 10, 500)))
    cenote("alter", "t", "rename-column", "a", "c", "add-column", "a INT")
    row = records("id c b a", (1, 10, 500, None))
    assert [cenote.read("t", where=test) for test in ("c = 10", "a = 10", "a IS NULL")] == [row, [], row]
    assert cenote.read("t", snapshot=1) == records("id a b", (1, 10, 500))


def test_a_column_that_is_dropped_and_added_again_is_empty(cenote):
    cenote.create("t", "id INT, v INT, r ROW<a INT, b INT>", ["id"])
    cenote.write("t", [{"id": 1, "v": 2, "r": {"a": 3, "b": 4}}])
    cenote("alter", "t", "drop-column", "v", "drop-column", "r.a")
    cenote("alter", "t", "add-column", "v INT", "add-column", "r.a INT")
    assert cenote.read("t") == [{"id": 1, "r": {"b": 4, "a": None}, "v": None}]


def test_upserts_go_on_after_key_and_sequence_columns_are_renamed_and_moved(cenote):
    options = {"bucket": 4, "bucket-key": "id", "sequence.field": "at", "fields.at.stats-mode": "full"}
    cenote.create("t", "id INT, at INT, v STRING", ["id"], options=options)
    cenote.write("t", records("id at v", *((n, 5, "old") for n in range(8))))
    cenote("alter", "t", *["rename-column", "id", "`my.key`"], *["rename-column", "at", "seen"], "move-first", "v")
    assert latest_schema(cenote)["options"] == {
        "bucket": "4",
        "bucket-key": "my.key",
        "sequence.field": "seen",
        "fields.seen.stats-mode": "full",
    }
    cenote.write("t", records("v my.key seen", *(("new", n, n) for n in range(8))))
    expected = [("new", n, n) if n >= 5 else ("old", n, 5) for n in range(8)]
    assert_same_rows(cenote.read("t"), records("v my.key seen", *expected))
    assert cenote.read("t", where="`my.key` = 2") == records("v my.key seen", ("old", 2, 5))


def test_comments_defaults_order_and_options(cenote):
    cenote.create("t", "a INT NOT NULL, b INT", options={"old": "1"})
    cenote.write("t", records("a b", (1, 1)))
    changes = ["add-column", "`c d` STRING COMMENT 'new' DEFAULT 'x'", "comment", "about", "comment-column", "b", "bee"]
    changes += [
        "move-after",
        "a",
        "b",
        "drop-not-null",
        "a",
        "set-default",
        "b",
        "7",
        "set",
        "k=v=w",
        "l=",
        "unset",
        "old",
    ]
    cenote("alter", "t", *changes, "--dry-run")
    assert latest_schema(cenote)["id"] == 0
    cenote("alter", "t", *changes)
    cenote("alter", "t", "set", "k=v=w")
    schema = latest_schema(cenote)
    assert (schema["id"], schema["comment"], schema["options"]) == (1, "about", {"k": "v=w", "l": ""})
    described = [(field["name"], field["type"], field.get("description")) for field in schema["fields"]]
    assert described == [("b", "INT", "bee"), ("a", "INT", None), ("c d", "STRING", "new")]
    cenote.write("t", records("a", 2), "--fill-missing")
    assert_same_rows(cenote.read("t"), [{"b": 1, "a": 1, "c d": None}, {"b": 7, "a": 2, "c d": "x"}])


def test_a_type_change_casts_earlier_rows(cenote):
    cenote.create("t", "n INT NOT NULL, l ARRAY<INT>, r ROW<x FLOAT>")
    cenote.write("t", [{"n": 1, "l": [2], "r": {"x": 0.5}}])
    cenote("alter", "t", "set-type", "n", "BIGINT", "set-type", "l.element", "STRING", "set-type", "r.x", "DOUBLE")
    cenote.write("t", [{"n": 2**40, "l": ["a"], "r": {"x": 0.1}}])
    assert latest_schema(cenote)["fields"][0]["type"] == "BIGINT NOT NULL"
    expected = [{"n": 1, "l": ["2"], "r": {"x": 0.5}}, {"n": 2**40, "l": ["a"], "r": {"x": 0.1}}]
    assert_same_rows(cenote.read("t"), expected)


def test_a_branch_has_its_own_schema(cenote):
    cenote.create("t", "id INT")
    cenote.write("t", records("id", 1))
    cenote("branch", "create", "t", "b")
    cenote("alter", "t", "--branch", "b", "add-column", "v INT")
    assert (cenote.read("t"), cenote.read("t", branch="b")) == (records("id", 1), records("id v", (1, None)))


REFUSALS = [
    ("add-column|v INT", "already exists"),
    ("add-column|n INT NOT NULL", "cannot be NOT NULL"),
    ("add-column|n INTT", "expected a type"),
    ("add-column|n", "expected a type"),
    ("add-column|a INT, b INT", "more than one column"),
    ("add-column|_KEY_x INT", "reserves"),
    ("add-column|v.x INT", "not a field of a ROW"),
    ("add-column|`n INT", "not closed"),
    ("add-column|n INT DEFAULT 'x'", "default value"),
    ("drop-column|id", "primary key"),
    ("drop-column|p", "partition column"),
    ("drop-column|r.x", "the only one"),
    ("drop-column|nope", "no column 'nope'"),
    ("drop-column|at", "sequence.field"),
    ("rename-column|p|q", "partition column"),
    ("rename-column|v|id", "already exists"),
    ("rename-column|v| ", "blank"),
    ("set-type|id|BIGINT", "primary key"),
    ("set-type|v|ARRAY<INT>", "column 'v'"),
    ("set-not-null|v", "alter-column-null-to-not-null.disabled"),
    ("drop-not-null|id", "primary key"),
    ("move-after|v|v", "name another"),
    ("set|merge-engine=first-row", "once the table has been written"),
    ("set|bucket=-1", "-1"),
    ("unset|bucket", "-1"),
    ("set|bucket=many", "many"),
    ("set|branch=b", "in any table"),
    ("set|file.format=xml", "not supported"),
    ("set|scan.fallback-branch=nope", "no branch 'nope'"),
]


def test_a_refused_change_takes_the_others_with_it(cenote):
    options = {"bucket": 1, "sequence.field": "at"}
    cenote.create("t", "id INT, p INT, at INT, v INT, r ROW<x INT>", ["id", "p"], ["p"], options)
    cenote.write("t", records("id p", (1, 1)), "--fill-missing")
    before = file_names(cenote.table_path("t"))
    for change, message in REFUSALS:
        assert message in cenote("alter", "t", "set", "fine=1", *change.split("|"), status=1).stderr, change
    assert file_names(cenote.table_path("t")) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [("", "needs CHANGE"), ("add-colum x", "'add-column'?"), ("rename-column a", "COLUMN NEW"), ("set a", "KEY=VALUE")],
)
def test_bad_usage(cenote, words, message):
    assert message in cenote("alter", "t", *words.split(), status=2).stderr


def test_racing_alters_all_take_effect(cenote):
    cenote.create("t", "id INT")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: cenote("alter", "t", "add-column", f"c{n} INT"), range(16)))
    schema = latest_schema(cenote)
    assert {field["name"] for field in schema["fields"]} == {"id", *(f"c{n}" for n in range(16))}
    assert [field["id"] for field in schema["fields"]] == list(range(17))
