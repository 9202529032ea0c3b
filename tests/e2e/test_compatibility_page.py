"""docs/compatibility.md says what the code does, and leaves out nothing that the code refuses."""

import json
import re

import pytest

from support import ROOT
from support.schemas import parse_type

PAGE = (ROOT / "docs" / "compatibility.md").read_text()
ROWS = re.findall(r"^\| (`.+`) \| (.+?) \| (.+?) \|", PAGE.partition("## File indexes")[0], re.MULTILINE)
FEATURES = {name: (read, written) for names, read, written in ROWS for name in re.findall(r"`(.+?)`", names)}


@pytest.mark.parametrize("feature", FEATURES)
def test_the_page_is_true(cenote, feature):
    cenote.create("t", "id INT, v INT", ["id"], options={"bucket": 1})
    path = cenote.table_path("t") / "schema" / "schema-0"
    schema = json.loads(path.read_text())
    key, is_option, value = feature.partition("=")
    if is_option:
        schema["options"][key] = value
    else:
        schema["fields"][1]["type"] = parse_type(feature)
    path.write_text(json.dumps(schema))
    outcomes = (cenote("read", "t", status=None), cenote.write("t", [{"id": 1}], "--fill-missing", status=None))
    for done, promise in zip(outcomes, FEATURES[feature], strict=True):
        assert done.status == (promise == "refused"), done.stderr
        assert done.status == 0 or key in done.stderr


def test_the_page_has_every_refusal():
    source = (ROOT / "src" / "meta" / "refusals.c").read_text()
    options = re.findall(r'^    \{"([^"]+)", "', source, re.MULTILINE)
    types = re.findall(r"\{CN_TYPE_(\w+),", source)
    assert len(options) > 10
    assert types
    listed = {re.split("[=<]", feature)[0] for feature in FEATURES}
    assert {name.replace("*", "v") for name in options + types} <= listed


def test_the_page_has_every_system_table(cenote):
    cenote.create("t", "id INT")
    known = re.findall(r"\$\w+", cenote("read", "t$unknown", status=1).stderr)
    assert set(re.findall(r"`(\$\w+)`", PAGE)) == set(known) - {"$unknown"}
