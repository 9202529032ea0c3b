"""Data stays text on the way out."""

import csv
import io
import json

import pytest

from support.terminal import Terminal

AWKWARD = ["", None, " pad ", "a,b", 'say "hi"', "two\r\nlines", "tab\there", "NULL", "\\N", "=1+1", "\x1b[2J", "日本"]
CONTROLS = "\x07\x08\r\x1b\x7f\x85\x9b\u2028\u202a\u202e\u2066\u2069"
NEIGHBOURS = "\xa0é\u2027\u202f\u2065\u206a日"


@pytest.fixture
def table(cenote):
    cenote.create("t", "id INT, v STRING")
    cenote.write("t", [{"id": -i, "v": value} for i, value in enumerate(AWKWARD)])
    return cenote


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_another_reader_gets_the_same_cells(table, name, delimiter):
    lines = io.StringIO(table("read", "t", "--format", name).stdout, newline="")
    assert [row["v"] for row in csv.DictReader(lines, delimiter=delimiter)] == [value or "" for value in AWKWARD]


@pytest.mark.parametrize("name", ["csv", "tsv", "json", "jsonl", "parquet", "avro"])
@pytest.mark.parametrize("columns", [["id", "v"], ["v"]])
def test_an_export_loads_back_with_null_distinct_from_empty(table, name, columns):
    table("read", "t", "--columns", ",".join(columns), "--output", f"out.{name}")
    table("write", "u", f"out.{name}", "--create")
    assert table.read("u") == table.read("t", columns=columns)


def test_text_that_equals_the_null_marker_is_quoted(table):
    lines = table("read", "t", "--null", "NULL", "--where", "id IN (-1, -7)", "--no-header").stdout
    assert lines == '-1,NULL\n-7,"NULL"\n'


def test_a_flag_guards_text_against_spreadsheets_and_leaves_numbers(table):
    assert table("read", "t", "--where", "id = -9", "--no-header").stdout == "-9,=1+1\n"
    assert table("read", "t", "--where", "id = -9", "--no-header", "--escape-formulas").stdout == "-9,'=1+1\n"


def test_a_terminal_table_escapes_control_characters(table):
    shown = table("read", "t", "--format", "table").stdout
    assert not any(character in shown for character in "\x1b\r\t")
    assert "two\\r\\nlines" in shown


def test_a_message_escapes_control_characters(table):
    message = table("write", "t", "-", input="id,v\n\x1b[2J\x07,x\n", status=1).stderr
    assert "[2J" in message
    assert not any(character in message for character in "\x1b\x07")


@pytest.fixture
def controls(cenote):
    cenote.create("t", "v STRING")
    cenote.write("t", [{"v": f"<{CONTROLS}{NEIGHBOURS}>"}])
    return cenote


def assert_harmless(shown):
    assert not set(shown) & set(CONTROLS)
    assert f"\\u202e\\u2066\\u2069{NEIGHBOURS}" in shown


@pytest.mark.parametrize("name", ["table", "csv", "tsv", "json", "jsonl"])
@pytest.mark.parametrize("destination", [[], ["--output", "/dev/stdout"]], ids=["default", "device"])
def test_no_format_sends_controls_to_a_terminal(controls, name, destination):
    with Terminal(controls, "read", "t", "--format", name, *destination, stderr=None) as terminal:
        assert terminal.finish() == 0
    assert_harmless(terminal.screen)
    if name == "jsonl":
        assert [json.loads(terminal.screen)] == controls.read("t")


def test_following_changes_sends_no_controls_to_a_terminal(controls):
    with Terminal(controls, "changes", "t", "--follow", stderr=None) as terminal:
        terminal.answer(">", "")
    assert_harmless(terminal.screen)


def test_a_pipe_gets_controls_as_they_are(controls):
    assert CONTROLS in controls("read", "t").stdout


def test_a_message_escapes_changes_of_direction(cenote):
    assert_harmless(cenote(CONTROLS + NEIGHBOURS, status=2).stderr)
