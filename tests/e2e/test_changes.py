"""`cenote changes`, with consumers and --follow, and the system tables $audit_log and $ro."""

import json
import signal
import subprocess

import pytest

from support.rows import assert_same_rows, records

COLUMNS = "rowkind id v"


@pytest.fixture
def table(cenote):
    cenote.create("t", "id INT, v STRING", ["id"], options={"bucket": 1, "write-only": "true"})
    cenote.write("t", records("id v", (1, "a"), (2, "b")))
    cenote.write("t", records("id v", (1, "c"), (3, "d")), kinds=["+U", "+I"])
    cenote("delete", "t", "--where", "id = 2")
    return records(COLUMNS, ("+I", 1, "a"), ("+I", 2, "b"), ("+U", 1, "c"), ("+I", 3, "d"), ("-D", 2, "b"))


def position(cenote):
    return [row["next_snapshot_id"] for row in cenote.read("t$consumers")]


def test_ranges_columns_and_filters(cenote, table):
    cenote("compact", "t", "--full")
    assert cenote.rows("changes", "t") == table
    assert cenote.rows("changes", "t", "--after", 1, "--to", 2) == table[2:4]
    assert cenote.rows("changes", "t", "--after", "latest") == []
    assert cenote.rows("changes", "t", "--columns", "v", "--where", "rowkind = '-D' OR id = 3") == records(
        "v", "d", "b"
    )
    assert "no snapshot 9" in cenote("changes", "t", "--to", 9, status=1).stderr
    assert "start after" in cenote("changes", "t", "--after", 3, "--to", 2, status=1).stderr
    assert "changelog-producer" in cenote("changes", "t", "--mode", "changelog", status=1).stderr
    assert "jsonl" in cenote("changes", "t", "--follow", "--output", "x.parquet", status=2).stderr


def test_changes_replay_into_another_table(cenote, table):
    text = cenote("changes", "t").output
    cenote("write", "copy", "-", "--create", "--primary-key", "id", "--row-kind-column", "rowkind", input=text)
    assert cenote.read("copy") == cenote.read("t")


def test_an_overwrite_is_skipped_aloud_unless_asked_for(cenote, table):
    cenote.write("t", records("id v", (1, "c"), (4, "e")), overwrite="all")
    skipping = cenote("changes", "t", "--after", 3, "--format", "jsonl")
    assert (skipping.rows, "snapshot 4 is an overwrite" in skipping.stderr) == ([], True)
    for asking in (["--set", "streaming-read-overwrite=true"], ["--mode", "diff"]):
        assert cenote.rows("changes", "t", "--after", 3, *asking) == records(COLUMNS, ("+I", 4, "e"), ("-D", 3, "d"))


@pytest.mark.parametrize("options", [{}, {"deletion-vectors.enabled": "true"}], ids=["rewritten", "masked"])
def test_the_difference_between_tags_of_an_append_table_sees_through_compaction(cenote, options):
    cenote.create("t", "id INT, v STRING", options=options)
    for _ in range(3):
        cenote.write("t", records("id v", (1, "a"), (2, "b")))
    cenote("tag", "create", "t", "monday")
    cenote.write("t", records("id v", (1, "a"), (3, "c")))
    cenote("compact", "t", "--full")
    cenote("delete", "t", "--where", "id = 2")
    cenote("tag", "create", "t", "tuesday")
    cenote("expire", "t", "--keep", 1)
    expected = records(COLUMNS, ("+I", 1, "a"), ("+I", 3, "c"), *[("-D", 2, "b")] * 3)
    assert_same_rows(cenote.rows("changes", "t", "--after", "monday", "--to", "tuesday"), expected)


def test_expired_changes_are_an_error_unless_the_rows_can_stand_for_them(cenote, table):
    cenote("expire", "t", "--keep", 2)
    assert cenote.rows("changes", "t") == records(
        COLUMNS, ("+I", 1, "c"), ("+I", 2, "b"), ("+I", 3, "d"), ("-D", 2, "b")
    )
    assert cenote.rows("changes", "t", "--after", 1) == table[2:]
    cenote("expire", "t", "--keep", 1)
    assert "expired" in cenote("changes", "t", "--after", 1, status=1).stderr


def test_a_consumer_moves_only_when_its_output_is_whole(cenote, table):
    cenote("changes", "t", "--consumer", "c", "--output", "/dev/null/changes.csv", status=1)
    assert position(cenote) == [1]
    assert cenote.rows("changes", "t", "--consumer", "c", "--to", 1) == table[:2]
    cenote("expire", "t", "--keep", 1)
    assert cenote.rows("changes", "t", "--consumer", "c") == table[2:]
    assert cenote.rows("changes", "t", "--consumer", "c") == []
    assert position(cenote) == [4]


def follow(cenote, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return cenote.start("changes", "t", "--follow", "--format", "jsonl", *arguments, **pipes)


def test_a_killed_follower_resumes_without_skipping(cenote):
    cenote.create("t", "id INT")
    seen, count = set(), 20_000  # a commit's rows overfill the pipe, so each kill comes in the middle of one
    for number in range(3):
        with follow(cenote, "--consumer", "c") as process:
            try:
                cenote.write("t", records("id", *range(number * count, (number + 1) * count)))
                while number * count not in seen:
                    seen.add(json.loads(process.stdout.readline())["id"])
            finally:
                process.kill()
            seen.update(json.loads(line)["id"] for line in process.stdout if line.endswith(b"\n"))
        assert position(cenote) == [number + 1]
    assert len(seen) < 3 * count
    seen.update(row["id"] for row in cenote.rows("changes", "t", "--consumer", "c", "--follow", "--to", 3))
    assert seen == set(range(3 * count))
    assert position(cenote) == [4]


@pytest.mark.parametrize("event", ["signal", "rollback", "new column"])
def test_what_ends_a_follower(cenote, table, event):
    with follow(cenote, "--after", 2) as process:
        try:
            assert json.loads(process.stdout.readline()) == table[-1]
            if event == "signal":
                process.send_signal(signal.SIGTERM)
            elif event == "rollback":
                cenote("rollback", "t", "--snapshot", 1, "--yes")
            else:
                cenote("alter", "t", "add-column", "w INT")
                cenote.write("t", records("id v w", (9, "z", 1)))
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (output, process.returncode != 0) == (b"", True)
    assert {"signal": "", "rollback": "rolled back", "new column": "columns changed"}[event] in errors.decode()


def test_audit_log_and_ro(cenote, table):
    assert cenote.read("t$audit_log") == [table[2], table[4], table[3]]
    assert cenote.read("t$audit_log", ["id"], where="rowkind <> '+U' AND v > 'a'", limit=1) == [{"id": 2}]
    assert cenote.read("t$audit_log", snapshot=1) == table[:2]
    assert cenote.count("t$audit_log", "--where", "rowkind = '-D'") == 1
    assert cenote.read("t$ro") == []
    cenote("compact", "t", "--full")
    cenote.write("t", records("id v", (1, "later")))
    assert cenote.read("t$ro") == records("id v", (1, "c"), (3, "d"))
    assert "system table" in cenote("delete", "t$ro", "--where", "true", status=1).stderr
