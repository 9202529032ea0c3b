"""An option that could only fail later is refused when the table is created or altered."""

import json
import re

import pytest

from support import ROOT

LOOK_UP = re.compile(r'cn_options_(?:bool|int|double|size|duration|choice)\(\s*(?!settings)[^,"]+,\s*"([^"]+)",')
KEYED = ("--schema", "id INT, v INT", "--primary-key", "id")


def typed_options():
    """Every table option that the source parses by a literal name. Those of text files have tests of their own."""
    folders = ("api", "history", "meta", "table", "format/avro", "format/parquet")
    files = [file for folder in folders for file in (ROOT / "src" / folder).rglob("*.c") if file.name != "dialect.c"]
    return sorted({key for file in files for key in LOOK_UP.findall(file.read_text())})


def assert_refused(cenote, *options, reason):
    settings = [part for option in options for part in ("--set", option)]
    assert reason in cenote("create", "new", *KEYED, *settings, status=1).stderr
    assert reason in cenote("alter", "t", "set", *options, status=1).stderr


@pytest.fixture
def table(cenote):
    cenote("create", "t", *KEYED)
    yield
    assert not cenote.table_path("new").exists()


def test_no_typed_option_takes_nonsense(cenote, table):
    keys = typed_options()
    assert len(keys) > 40
    for key in [*keys, "file.compression", "changelog.time-retained", "fields.v.distinct", "file.format.per.level"]:
        assert_refused(cenote, f"{key}=nonsense", reason=key)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("file.compression=lzo", "file.compression"),
        ("file.compression.zstd-level=99", "zstd-level"),
        ("file.format=avro file.compression=brotli", "'brotli' is not supported"),
        ("file.compression.per.level=0:zstd,3:nonsense", "file.compression"),
        ("file.format.per.level=2:nonsense", "file.format=nonsense"),
        ("metadata.stats-mode.per.level=2:nonsense", "metadata.stats-mode"),
        ("parquet.page.size=0", "parquet.page.size"),
        ("snapshot.expire.limit=0", "snapshot.expire.limit"),
        ("changelog.num-retained.max=3", "changelog.num-retained.min"),
    ],
)
def test_values_that_parse_but_cannot_be_used(cenote, table, options, reason):
    assert_refused(cenote, *options.split(), reason=reason)


def test_a_merge_engine_needs_a_primary_key(cenote):
    engine = "merge-engine=partial-update"
    assert "needs a primary key" in cenote("create", "t", "--schema", "id INT", "--set", engine, status=1).stderr
    cenote.create("t", "id INT")
    assert "needs a primary key" in cenote("alter", "t", "set", engine, status=1).stderr


def test_a_table_that_has_such_options_is_used_and_mended_one_at_a_time(cenote):
    cenote.create("t", "id INT")
    file = cenote.table_path("t") / "schema" / "schema-0"
    options = {"merge-engine": "first-row", "file.compression": "nonsense", "tag.default-time-retained": "nonsense"}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"options": options}))
    cenote("alter", "t", "set", "file.compression=snappy")
    cenote.write("t", [{"id": 1}])
    assert cenote.read("t") == [{"id": 1}]
