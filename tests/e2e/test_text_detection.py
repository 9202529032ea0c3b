"""Files that are untidy in several ways at once, where detection could take one thing for another."""

import pytest


def load(cenote, content, *flags, schema=None, status=0):
    """Writes one file, or a folder of them given by name, to the table `t`."""
    files = content if isinstance(content, dict) else {"input": content}
    for name, text in files.items():
        path = cenote.folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    if schema:
        cenote.create("t", schema)
    return cenote("write", "t", "in", "--create", *flags, status=status)


def grid(cenote, **arguments):
    """The names, and then each row's values."""
    rows = cenote.read("t", **arguments)
    return [list(rows[0]), *(list(row.values()) for row in rows)]


READ = {
    "title over years": (
        "Sales,,\n,,\nregion,2023,2024\nNorth,10,20\n",
        [["region", "2023", "2024"], ["North", 10, 20]],
    ),
    "title over words": ("Staff,,\nname,city,team\nAda,Oslo,x\n", [["name", "city", "team"], ["Ada", "Oslo", "x"]]),
    "title with a comma": ("Sales, January\n\nid,amount\n1,5\n", [["id", "amount"], [1, 5]]),
    "title wider than the table": ("Sales,all,January\n\nid,amount\n1,5\n", [["id", "amount"], [1, 5]]),
    "title with a date": ("Report,2024-01-31,\nid,name,price\n1,a,2.5\n", [["id", "name", "price"], [1, "a", 2.5]]),
    "preamble": ("Account;12345\nOwner;Ada\n\nday;sum\n2024-01-31;5,50\n", [["day", "sum"], ["2024-01-31", 5.5]]),
    "no title but a gap": (
        "name,n\nAda,5\n\nBo,absent\nCy,6\n",
        [["name", "n"], ["Ada", "5"], ["Bo", "absent"], ["Cy", "6"]],
    ),
    "codes as names": ("name,01,02\nAda,5,6\n", [["name", "01", "02"], ["Ada", 5, 6]]),
    "padding below a title": ("Staff\n\nid, name\n1, Ada\n", [["id", "name"], [1, "Ada"]]),
    "padding beside a null": ("id, a, b\n1,, Oslo\n", [["id", "a", "b"], [1, None, "Oslo"]]),
    "spaces that are data": ("id,a\n1, x\n", [["id", "a"], [1, " x"]]),
    "commas in names": ("Breite, m;Tiefe, m\n1,5;2,5\n", [["Breite, m", "Tiefe, m"], [1.5, 2.5]]),
    "commas in a tabbed file": ("Last, First\tAge\nDoe, A\t40\n", [["Last, First", "Age"], ["Doe, A", 40]]),
    "pipes in a name": ("id,n,a|b\n1,2,x|y\n", [["id", "n", "a|b"], [1, 2, "x|y"]]),
    "sep line with an escape": ("sep=\\t\na\tb\n1\t2\n", [["a", "b"], [1, 2]]),
    "empty row in quotes": ('"id","v"\n"1",""\n"",""\n', [["id", "v"], [1, ""]]),
    "empty texts": ('a,b\nx,y\n"",""\n', [["a", "b"], ["x", "y"], ["", ""]]),
    "decimal commas in quotes": ('a,b\n"1.234,5","1,5"\n"0,25",2\n', [["a", "b"], [1234.5, 1.5], [0.25, 2.0]]),
    "lists beside points": ('a,b\n1.5,"1,2"\n', [["a", "b"], [1.5, "1,2"]]),
    "groups": ("a;b;c\n1'234;123\u00a0456;12 500\n", [["a", "b", "c"], [1234, 123456, 12500]]),
    "telephone numbers": ("a;b\n1;612 345 678\n", [["a", "b"], [1, "612 345 678"]]),
    "addresses": ("ip;n;x\n192.168.100.101;1.234.567;0,5\n", [["ip", "n", "x"], ["192.168.100.101", 1234567, 0.5]]),
    "seventeen digits": (
        "a,b\n99999999999.999999,0.30000000000000004\n",
        [["a", "b"], ["99999999999.999999", 0.1 + 0.2]],
    ),
    "too small for a double": ("a,b\n1e-400,0e5\n", [["a", "b"], ["1e-400", 0.0]]),
    "too far for nanoseconds": ("a\n9999-12-31 23:59:59.9999999\n", [["a"], ["9999-12-31 23:59:59.9999999"]]),
    "pairs of accents": ("descrição\nação\nopção\n".encode("cp1252"), [["descrição"], ["ação"], ["opção"]]),
    "mark in another file": ({"a": "id;v\n1;2.500\n", "b": "id;v\n2;1.234,5\n"}, [["id", "v"], [1, 2500], [2, 1234.5]]),
    "order in another file": (
        {"a": "d\n01/02/2024\n", "b": "d\n31/01/2024\n"},
        [["d"], ["2024-02-01"], ["2024-01-31"]],
    ),
    "nested values across files": (
        {"a": '{"t": [1.5], "n": {"x": 1}}', "b": '{"t": [1], "n": {"y": 2}}', "c": '{"t": null}'},
        [["t", "n"], [[1.5], {"x": 1, "y": None}], [[1.0], {"x": None, "y": 2}], [None, None]],
    ),
}


@pytest.mark.parametrize("case", READ)
def test_the_right_reading_is_found(cenote, case):
    content, expected = READ[case]
    load(cenote, content)
    assert grid(cenote) == expected


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("Staff list,\nname,city\nAda,Oslo\n", ["--skip-lines", "1"], [["name", "city"], ["Ada", "Oslo"]]),
        ("name,\nAda,Oslo\n", ["--header"], [["name", "column2"], ["Ada", "Oslo"]]),
        ("Report\n\nid\n1\n", ["--skip-lines", "2"], [["id"], [1]]),
        ("Ada,1990\nBo,1985\n", ["--no-header"], [["column1", "column2"], ["Ada", 1990], ["Bo", 1985]]),
        ("00501\n00544\n", ["--no-header"], [["column1"], ["00501"], ["00544"]]),
        ("1;2,5\n2;3,5\n", ["--no-header"], [["column1", "column2"], [1, 2.5], [2, 3.5]]),
        ("a;b\n987;1.234\n", ["--decimal", ","], [["a", "b"], [987, 1234]]),
        ("a;b\n1.2;1,250\n", ["--decimal", "."], [["a", "b"], [1.2, 1250]]),
        ('a,b\n1,"1,5"\n', ["--decimal", ","], [["a", "b"], [1, 1.5]]),
    ],
)
def test_two_readings_are_refused_with_the_flag_that_chooses(cenote, content, flags, expected):
    assert " ".join(flags) in load(cenote, content, status=1).stderr
    load(cenote, content, *flags)
    assert grid(cenote) == expected


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        (
            "a,b,c\n1000101,20240131,20240131\n5,20240199,20240201\n",
            ["--date-format", "%Y%m%d"],
            [1000101, 20240131, "2024-01-31"],
        ),
        ("a\n20240131133000\n", ["--date-format", "%Y%m%d%H%M%S"], ["2024-01-31T13:30:00"]),
        ('"a","b"\n"-9","-9"\n"5","x"\n', ["--null=-9"], [None, "-9"]),
        ({"day=2024-01-31/a": '{"id": 1}'}, ["--types", "day DATE"], [1, "2024-01-31"]),
        ({"month=1/a": "id\n1\n"}, ["--types", "month STRING"], [1, "1"]),
    ],
)
def test_a_flag_reaches_the_columns_that_it_is_meant_for(cenote, content, flags, expected):
    load(cenote, content, *flags)
    assert grid(cenote)[1] == expected


@pytest.mark.parametrize("header", ["id,name,n", '"ID", Name ,N', '\ufeff"id",name,n'])
@pytest.mark.parametrize("rows_above", [1, 300_000])
def test_the_header_of_a_joined_file_is_a_bad_row(cenote, header, rows_above):
    content = "id,name,n\n" + "1,name,5\n" * rows_above + f"{header}\n2,Bo,6\n"
    message = load(cenote, content, status=1).stderr
    assert f"line {rows_above + 2} repeats the header" in message
    assert "column id" in message
    load(cenote, content, "--reject-file", "bad.csv")
    assert cenote.rows("read", "t", "--where", "id > 1") == [{"id": 2, "name": "Bo", "n": 6}]
    assert [row["line"] for row in cenote.rows("cat", "bad.csv")] == [rows_above + 2]


@pytest.mark.parametrize(("part", "row"), [(",a\n0,1\n", [0, 1]), ("\ufeffn\n5\n", [5])])
def test_joined_files_keep_their_types(cenote, part, row):
    load(cenote, part * 2, "--reject-file", "bad.csv")
    assert grid(cenote)[1:] == [row, row]


def test_text_that_equals_the_header_is_kept_with_a_warning(cenote):
    content = "word,kind\n" + "go,verb\n" * 300_000 + "word,kind\n"
    assert "line 300002 repeats the header" in load(cenote, content).stderr
    assert cenote.rows("read", "t", "--where", "word <> 'go'") == [{"word": "word", "kind": "kind"}]
    assert "repeats" not in load(cenote, "word,kind\n", "--no-header").stderr


def test_what_is_left_as_it_is_gets_a_warning(cenote):
    assert "--date-format" in load(cenote, "a\n1/31/24\n").stderr
    assert "'zpi', which no row has" in cenote("cat", "-", "--types", "zpi STRING", input='{"zip": 1}').stderr
    assert "did you mean 'zip'" in cenote("cat", "-", "--types", "zpi STRING", input="zip\n1\n", status=1).stderr


@pytest.mark.parametrize("names", [("a.parquet", "b.csv"), ("b.csv", "a.parquet")])
def test_text_in_a_typed_file_stays_text(cenote, names):
    cenote("cat", "-", "--output", "a.parquet", input="zip,n\n00501,1\n")
    (cenote.folder / "b.csv").write_text("zip,n\n10001,\n")
    assert sorted(tuple(row.values()) for row in cenote.rows("cat", *names)) == [("00501", 1), ("10001", None)]
    assert cenote.rows("cat", "a.parquet", "--types", "n STRING") == [{"zip": "00501", "n": "1"}]


def test_without_a_header_the_tables_order_holds(cenote):
    load(cenote, "1,2,\n", "--no-header", "--types", "b INT, a INT", schema="a INT, b INT")
    assert grid(cenote) == [["a", "b"], [1, 2]]


@pytest.mark.parametrize(
    ("kind", "early", "late", "expected"),
    [
        ("DATE", "", ["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        ("DATE", "01/01/2024", ["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        ("DOUBLE", "5", ["1.234", "2,5"], [1234, 2.5]),
    ],
)
def test_a_tables_column_may_show_its_spelling_late(cenote, kind, early, late, expected):
    content = "id;v\n" + f"1000;{early}\n" * 40_000 + "".join(f"0;{value}\n" for value in late)
    load(cenote, content, schema=f"id INT, v {kind}")
    assert [row["v"] for row in cenote.read("t", where="id = 0")] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,d\n1,01/02/2024\n2,2024-01-01\n", "--date-format"),
        ("id;d\n1,234;2024-01-01\n2;2024-01-01\n", "--decimal"),
        ('id,d\n1,"open\n2,2024-01-01\n3,"2024-01-01"\n4,2024-01-01\n', "quote"),
        ("id,d\n1,2024-01-31T19:00:00-05:00\n", "every row is bad"),
    ],
)
def test_a_reject_file_hides_no_fault_of_the_whole_file(cenote, content, cause):
    load(cenote, "id,d\n9,2020-01-01\n", schema="id INT, d DATE")
    assert cause in load(cenote, content, "--overwrite", "--reject-file", "bad.csv", status=1).stderr
    assert grid(cenote) == [["id", "d"], [9, "2020-01-01"]]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('{\n "id": 1,,\n "items": [\n  {"id": 77}\n ]\n}\n{\n "id": 2\n}\n', 1),
        ('{"id":\r{"id": 2}\r', 1),
        ("id,v\n2,a\n,b\n", 3),
        ('id,v\n,"a ""b""\nc"\n2,a\n', 2),
    ],
)
def test_exactly_the_bad_row_is_rejected(cenote, content, line):
    load(cenote, content, "--primary-key", "id", "--overwrite", "--reject-file", "bad.csv")
    assert [row["id"] for row in cenote.read("t")] == [2]
    assert [row["line"] for row in cenote.rows("cat", "bad.csv")] == [line]


def test_the_rarer_flags_and_encodings(cenote):
    content = "1,2\n'a,b',c\n,\n".encode("utf-32")
    load(cenote, content, "--header", "--quote", "'", "--keep-empty-rows")
    assert grid(cenote) == [["1", "2"], ["a,b", "c"], [None, None]]
