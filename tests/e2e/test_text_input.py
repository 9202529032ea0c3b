"""Untidy text gives the same rows as the clean file, or a message that names the cause and the flag."""

import gzip
import json

import pyarrow as pa
import pytest

HEADER = ["id", "name", "price", "day", "paid"]
CELLS = [
    ["1", "Zoë", "1234.5", "2024-01-31", "true"],
    ["2", "café au lait", "0.25", "2024-02-01", "false"],
    ["3", "plain", "", "2024-12-13", "true"],
]
ROWS = [
    {"id": 1, "name": "Zoë", "price": 1234.5, "day": "2024-01-31", "paid": True},
    {"id": 2, "name": "café au lait", "price": 0.25, "day": "2024-02-01", "paid": False},
    {"id": 3, "name": "plain", "price": None, "day": "2024-12-13", "paid": True},
]
SCHEMA = "id BIGINT, name STRING, price DOUBLE, day DATE, paid BOOLEAN"


def text(delimiter=",", end="\n", header=HEADER, tail="", **columns):
    """The clean file, with the cells of some columns spelled another way."""
    rows = [
        [columns.get(name, [cell] * 3)[i] for name, cell in zip(HEADER, row, strict=True)]
        for i, row in enumerate(CELLS)
    ]
    return "".join(delimiter.join(row) + tail + end for row in [header, *rows])


def zstd(data):
    return pa.Codec("zstd").compress(data, asbytes=True)


def save(cenote, content, name="input.csv"):
    path = cenote.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def column(cenote, values, *arguments):
    """Loads one column of values beside an id, and returns its type and what is read back."""
    save(cenote, "id;v\n" + "".join(f"{i};{value}\n" for i, value in enumerate(values)))
    cenote("write", "t", "input.csv", "--create", *arguments)
    fields = json.loads(cenote.read("t$schemas")[0]["fields"])
    return fields[1]["type"], [row["v"] for row in cenote.read("t")]


UNTIDY = {
    "clean": text(),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text().encode("utf-16"),
    "utf-16be without a mark": text().encode("utf-16-be"),
    "windows-1252": text().encode("cp1252"),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "no last line end": text()[:-1],
    "gzip": gzip.compress(text().encode()),
    "gzip in two members": gzip.compress(text().encode()[:40]) + gzip.compress(text().encode()[40:]),
    "zstd": zstd(text().encode()),
    "gzip of utf-16": gzip.compress(text().encode("utf-16")),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "a space after each comma": text(", "),
    "sep line": "sep=;\n" + text(";"),
    "blank rows": "\n" + text(end="\n\n"),
    "empty rows": text() + ",,,,\n,,,,\n",
    "title": "Sales in 2024\n\n" + text(),
    "title with separators": "Sales in 2024,,,,\n,,,,\n" + text(),
    "trailing separator": text(tail=","),
    "spaces around names": text(header=[f" {name} " for name in HEADER]),
    "NA": text(price=["1234.5", "0.25", "NA"]),
    "NULL": text(price=["1234.5", "0.25", "NULL"]),
    "backslash N": text(price=["1234.5", "0.25", "\\N"]),
    "decimal commas": text(";", price=["1.234,5", "0,25", ""]),
    "thousands": text(price=['"1,234.5"', "0.25", ""]),
    "thousands in spaces": text(";", price=["1\u00a0234,5", "0,25", ""]),
    "TRUE": text(paid=["TRUE", "FALSE", "True"]),
    "yes": text(paid=["yes", "no", "Yes"]),
    "day first": text(day=["31/01/2024", "01/02/2024", "13/12/2024"]),
    "month first": text(day=["1/31/2024", "2/1/2024", "12/13/2024"]),
    "dotted days": text(day=["31.01.2024", "01.02.2024", "13.12.2024"]),
    "month names": text(day=["31 Jan 2024", "1-Feb-2024", '"December 13, 2024"']),
    "json array": json.dumps(ROWS, indent=2),
    "json lines": "".join(json.dumps(row) + "\r\n" for row in ROWS),
}


@pytest.mark.parametrize("variant", UNTIDY)
def test_an_untidy_file_gives_the_clean_rows(cenote, variant):
    name = save(cenote, UNTIDY[variant], "input")
    assert cenote.rows("cat", name) == ROWS
    cenote.create("t", SCHEMA)
    cenote("write", "t", "-", input=UNTIDY[variant])
    assert cenote.read("t") == ROWS


def test_headers_match_in_any_case_and_order(cenote):
    cenote.create("t", "id INT, `Größe` STRING")
    cenote("write", "t", save(cenote, " größe ,ID\nlarge,1\n"))
    assert cenote.read("t") == [{"id": 1, "Größe": "large"}]


def test_a_misspelled_header_suggests_the_column(cenote):
    cenote.create("t", "id INT, seen_at DATE")
    message = cenote("write", "t", save(cenote, "id,Seen At\n1,2024-01-31\n"), status=1).stderr
    assert "did you mean 'seen_at'?" in message


def test_quotes_keep_line_breaks_separators_and_emptiness(cenote):
    save(cenote, 'id,v\r\n1,"a\r\nb"\r\n2,"x,""y"""\r\n3,""\r\n4,\r\n5,NA\r\n')
    assert [row["v"] for row in cenote.rows("cat", "input.csv")] == ["a\r\nb", 'x,"y"', "", None, "NA"]


def test_quoted_line_breaks_survive_the_cut_between_chunks(cenote):
    rows = [{"id": i, "v": f'line\n{i},"x"\n' * (i % 5 + 1)} for i in range(120_000)]
    save(cenote, "id,v\n" + "".join(f'{row["id"]},"{row["v"].replace(chr(34), chr(34) * 2)}"\n' for row in rows))
    assert cenote.rows("cat", "input.csv") == rows


@pytest.mark.parametrize(
    ("values", "expected_type", "expected"),
    [
        (["00501", "10001"], "STRING", ["00501", "10001"]),
        (["12345678901234567890", "1"], "DECIMAL(38, 0)", ["12345678901234567890", "1"]),
        (["9007199254740993", "1"], "BIGINT", [9007199254740993, 1]),
        (["9007199254740993", "0.5"], "DECIMAL(38, 1)", ["9007199254740993.0", "0.5"]),
        (["+4930123", "+12025"], "STRING", ["+4930123", "+12025"]),
        (["NO", "NO"], "STRING", ["NO", "NO"]),
        (["1.2.3", "10.0.1"], "STRING", ["1.2.3", "10.0.1"]),
        (["1e3", "2.5"], "DOUBLE", [1000.0, 2.5]),
        (["", ""], "STRING", [None, None]),
    ],
)
def test_inference_loses_nothing(cenote, values, expected_type, expected):
    assert column(cenote, values) == (expected_type, expected)


@pytest.mark.parametrize(("late", "expected_type", "value"), [("0.5", "DOUBLE", 0.5), ("none", "STRING", "none")])
def test_inference_sees_the_last_row_and_prints_its_choice(cenote, late, expected_type, value):
    content = "id,v\n" + "".join(f"{i},{i}\n" for i in range(400_000)) + f"-1,{late}\n"
    assert f"`v` {expected_type}" in cenote("write", "t", "-", "--create", input=content).stderr
    assert cenote.read("t", where="id = -1") == [{"id": -1, "v": value}]


def test_spellings_of_one_instant_agree(cenote):
    spellings = [
        "2024-03-15T13:30:00Z",
        "2024-03-15 14:30:00+01:00",
        "2024-03-15 08:30:00 -0500",
        "2024/03/15 13:30 UTC",
        "15 Mar 2024 1:30:00 PM GMT",
    ]
    kind, values = column(cenote, spellings)
    assert kind == "TIMESTAMP(6) WITH LOCAL TIME ZONE"
    assert len(set(values)) == 1
    assert values[0].startswith("2024-03-15T13:30:00")


@pytest.mark.parametrize(
    ("content", "flag", "value", "expected"),
    [
        ("v\n01/02/2024\n03/04/2024\n", "--date-format", "%d/%m/%Y", ["2024-02-01", "2024-04-03"]),
        ("v\n01/02/2024\n03/04/2024\n", "--date-format", "%m/%d/%Y", ["2024-01-02", "2024-03-04"]),
        ("id;v\n1;1,234\n", "--decimal", ",", [1.234]),
        ("id;v\n1;1,234\n", "--decimal", ".", [1234]),
        ("v\nПривет мир\n".encode("cp1251"), "--encoding", "cp1251", ["Привет мир"]),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(cenote, content, flag, value, expected):
    save(cenote, content)
    assert flag in cenote("write", "t", "input.csv", "--create", status=1).stderr
    assert not cenote.table_path("t").exists()
    cenote("write", "t", "input.csv", "--create", flag, value)
    assert [row["v"] for row in cenote.read("t")] == expected


def test_a_file_without_a_header_is_not_mistaken_for_one_with(cenote):
    save(cenote, "1,a,0.5\n2,b,1.5\n")
    assert "--no-header" in cenote("cat", "input.csv", status=1).stderr
    cenote.create("t", "id INT, v STRING, x DOUBLE")
    cenote("write", "t", "input.csv", "--no-header")
    assert cenote.read("t") == [{"id": 1, "v": "a", "x": 0.5}, {"id": 2, "v": "b", "x": 1.5}]


def test_flags_override_detection(cenote):
    save(cenote, "a:b,c\n1:-,x\n-:2,y\n")
    rows = cenote.rows("cat", "input.csv", "--delimiter", ":", "--null", "-", "--types", "a STRING")
    assert rows == [{"a": "1", "b,c": "-,x"}, {"a": None, "b,c": "2,y"}]


def test_json_keys_may_be_missing_or_in_any_order(cenote):
    save(
        cenote,
        '{"a": 9007199254740993, "n": {"x": [1, 2]}}\n\n{"s": "\\ud83d\\ude00", "n": {"y": true}, "a": 1}\n',
        "j",
    )
    assert cenote.rows("cat", "j") == [
        {"a": 9007199254740993, "n": {"x": [1, 2], "y": None}, "s": None},
        {"a": 1, "n": {"x": None, "y": True}, "s": "😀"},
    ]


BAD_ROWS = 'id,v\n1,"two\nlines"\nx7,b\n3,c,extra\n4,d\n'


def test_a_bad_row_is_named_and_nothing_is_committed(cenote):
    cenote.create("t", "id INT, v STRING")
    message = cenote("write", "t", save(cenote, BAD_ROWS), status=1).stderr
    assert all(part in message for part in ("input.csv", "line 4", "column id", "'x7'"))
    assert [path.name for path in cenote.table_path("t").rglob("*") if path.is_file()] == ["schema-0"]


@pytest.mark.parametrize(
    ("name", "content", "rejected"),
    [
        ("input.csv", BAD_ROWS, [(4, "x7,b"), (5, "3,c,extra")]),
        (
            "input.jsonl",
            '{"id": 1, "v": "two\\nlines"}\n{"id": "x7"}\n{"id": 3, "v"\n{"id": 4, "v": "d"}\n',
            [(2, '{"id": "x7"}'), (3, '{"id": 3, "v"')],
        ),
    ],
)
def test_bad_rows_go_to_the_reject_file(cenote, name, content, rejected):
    cenote.create("t", "id INT, v STRING")
    cenote("write", "t", save(cenote, content, name), "--reject-file", "bad.csv")
    assert cenote.read("t") == [{"id": 1, "v": "two\nlines"}, {"id": 4, "v": "d"}]
    assert [(row["file"], row["line"], row["row"]) for row in cenote.rows("cat", "bad.csv")] == [
        (name, *row) for row in rejected
    ]


def test_a_reject_file_never_replaces_another_file(cenote):
    save(cenote, BAD_ROWS)
    cenote("write", "t", "input.csv", "--create", "--reject-file", "input.csv", status=2)
    assert (cenote.folder / "input.csv").read_text() == BAD_ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,a\n1,2\n", "two columns"),
        ('a,b\n1,"open\n2,x\n', "quote"),
        (gzip.compress(text().encode())[:-12], "cut short"),
        (zstd(text().encode())[:-5], "cut short"),
        ('[{"a": 1}, {"a": 2}', "line 1"),
        ('{"a": ' + "[" * 100_000, "line 1"),
    ],
    ids=["empty", "twice", "open quote", "cut gzip", "cut zstd", "cut array", "deep"],
)
def test_damaged_text_is_an_error(cenote, content, cause):
    assert cause in cenote("write", "t", save(cenote, content, "input"), "--create", status=1).stderr
    assert not cenote.table_path("t").exists()


def test_a_directory_brings_its_hive_folders(cenote):
    save(cenote, "id,v\n1,1\n", "in/day=2024-01-31/city=a%2Fb/part-0.csv")
    save(cenote, gzip.compress(b"v;id\n2.5;2\n"), "in/day=2024-02-01/city=__HIVE_DEFAULT_PARTITION__/part-0.csv.gz")
    save(cenote, "", "in/_SUCCESS")
    save(cenote, "junk", "in/day=2024-01-31/.part-0.csv.crc")
    cenote("write", "t", "in", "--create", "--partition-by", "day")
    assert sorted(cenote.read("t"), key=lambda row: row["id"]) == [
        {"id": 1, "v": 1.0, "day": "2024-01-31", "city": "a/b"},
        {"id": 2, "v": 2.5, "day": "2024-02-01", "city": None},
    ]


def test_a_glob_takes_its_files_in_name_order(cenote):
    for name, value in [("b.csv", "second"), ("a.csv", "first"), ("c.txt", "other"), ("deep/z.csv", "deep")]:
        save(cenote, f"id,v\n1,{value}\n", f"in/{name}")
    assert [row["v"] for row in cenote.rows("cat", "in/*.csv")] == ["first", "second"]
    assert [row["v"] for row in cenote.rows("cat", "in/**/*.csv")] == ["first", "second", "deep"]
    assert "no file matches" in cenote("cat", "in/*.json", status=1).stderr


def test_files_with_other_columns_need_a_flag(cenote):
    names = [save(cenote, "id,a\n1,x\n", "one.csv"), save(cenote, "id,b\n2,y\n", "two.csv")]
    assert "--fill-missing" in cenote("cat", *names, status=1).stderr
    assert cenote.rows("cat", *names, "--fill-missing") == [
        {"id": 1, "a": "x", "b": None},
        {"id": 2, "a": None, "b": "y"},
    ]


def test_a_table_directory_is_not_loaded_as_loose_files(cenote):
    cenote("write", "t", save(cenote, text()), "--create")
    assert "cenote read" in cenote("write", "u", cenote.table_path("t"), "--create", status=1).stderr
