"""Nothing that was released has gone or changed, and all that is public is on record."""

import re
import shutil
import subprocess

import pytest

import cenote
from release import c_surface, command_surface, python_surface, route_surface
from release.recording import SURFACES, recorded
from support import ROOT


@pytest.mark.parametrize("name", SURFACES)
def test_the_record_of(name):
    then, now = recorded(name), SURFACES[name].lines()
    assert not then - now, "programs rely on these, which no longer hold:\n" + "\n".join(sorted(then - now))
    assert not now - then, "./dev record adds these, which are then promised:\n" + "\n".join(sorted(now - then))


def test_the_two_forms_of_the_version_agree():
    header = (ROOT / "include/cenote/base.h").read_text()
    number = int(re.search(r"CENOTE_VERSION_NUMBER (\d+)", header)[1])
    assert f'CENOTE_VERSION_STRING "{number // 10**6}.{number // 1000 % 1000}.{number % 1000}' in header


# The rest shows that the record notices each kind of break, and lets additions through.


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


def check(broken, expected):
    """`expected` is a part of a line that no longer holds, or None for an addition."""
    assert any(expected in line for line in broken) if expected else not broken, broken


@pytest.mark.parametrize(
    ("header", "old", "new", "expected"),
    [
        ("base.h", "CENOTE_IO = 8", "CENOTE_IO = 18", "CENOTE_IO = 8"),
        ("base.h", "message[512]", "message[600]", "cenote_error has"),
        ("base.h", "const char *value;", "const char *value, *more;", "cenote_option has 16 bytes"),
        ("base.h", "size_t size_bytes);\n    void (*deallocate)", "int size);\n    void (*deallocate)", ".allocate at"),
        ("scan.h", "uint64_t has_limit;", "uint64_t offset, has_limit;", "cenote_scan_options.limit at"),
        ("scan.h", "uint64_t limit;", "int64_t limit;", "cenote_scan_options.limit at"),
        ("scan.h", "size_t index", "int index", "cenote_scan_get_split"),
        ("scan.h", "cenote_scan_count(", "cenote_scan_rows(", "cenote_scan_count"),
        ("write.h", "CENOTE_NO_SNAPSHOT (-1)", "CENOTE_NO_SNAPSHOT (-2)", "CENOTE_NO_SNAPSHOT"),
        ("scan.h", "} cenote_scan_options;", "uint64_t offset; } cenote_scan_options;", None),
        ("scan.h", "size_t index", "size_t number", None),
        ("base.h", "CENOTE_CANCELLED = 11", "CENOTE_CANCELLED = 11, CENOTE_OTHER = 99", None),
    ],
)
def test_a_changed_header(tmp_path, header, old, new, expected):
    include = shutil.copytree(ROOT / "include", tmp_path / "include")
    path = include / "cenote" / header
    path.write_text(edited(path.read_text(), old, new))
    check(recorded("c") - c_surface.lines(include), expected)


def test_a_library_that_lacks_a_function(tmp_path):
    names = {re.search(r"function (\w+)", line)[1] for line in recorded("c") if " function " in line}
    source = "".join(f"void {name}(void) {{}}\n" for name in names - {"cenote_free"})
    link = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcenote.so.1", "-xc", "-", "-o", tmp_path / "library"]
    subprocess.run(link, input=source, text=True, check=True)
    broken = recorded("c") - c_surface.lines(library=tmp_path / "library")
    assert broken == {"base.h: function cenote_free: void (void *)", "soname libcenote.so.0"}


@pytest.fixture(scope="module")
def helps():
    """Each help text, by the words that ask for it."""
    texts = {}
    list(command_surface.usage_lines(lambda *command: texts.setdefault(command, command_surface.help_of(*command))))
    return texts


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  --count  ", "  --total  ", "read --count"),
        ("--older-than AGE", "--older-than N", "expire --older-than takes an age"),
        ("csv|tsv|json|", "csv|json|", "--format=tsv"),
        ("\n  rescale TABLE", "\n   ", "rescale needs"),
        ("cenote ls [DB]", "cenote ls DB", "ls needs 0"),
        ("cenote rename TABLE NEW", "cenote rename NEW TABLE", "rename operand 1"),
        ("  --count  ", "  --total\n  --count  ", None),
        ("cenote ls [DB]", "cenote ls [DB] [PATTERN]", None),
    ],
)
def test_a_changed_command(helps, old, new, expected):
    assert any(old in text for text in helps.values())
    now = set(command_surface.usage_lines(lambda *command: helps[command].replace(old, new)))
    check({line for line in recorded("command") if " column " not in line} - now, expected)


def drop_consumer(source):
    namespace = {}
    exec(f"def drop_consumer({source}) -> 'None': ...", namespace)
    return namespace["drop_consumer"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("self, consumer, *, if_exists=False", "takes name"),
        ("self, name, *, if_exists=True", "takes if_exists=False"),
        ("self, *, name, if_exists=False", "argument 1 is name"),
        ("self, name, *, if_exists=False, reason", "needs (name)"),
        ("self, name, if_exists=False, *, dry_run=False", None),
    ],
)
def test_a_changed_method(monkeypatch, parameters, expected):
    monkeypatch.setattr(cenote.Table, "drop_consumer", drop_consumer(parameters))
    check(recorded("python") - python_surface.lines(), expected)


def test_a_removed_property_and_a_removed_function(monkeypatch):
    monkeypatch.delattr(cenote.Table, "comment")
    monkeypatch.setattr(cenote, "__all__", [name for name in cenote.__all__ if name != "read_file"])
    broken = recorded("python") - python_surface.lines()
    assert {"cenote.Table.comment is an attribute", "cenote.read_file() needs (location)"} <= broken


def test_a_changed_route():
    forms, rules = route_surface.FORMS.read_text(), route_surface.RULES.read_text()
    catalog = route_surface.catalog_lines(edited(forms, '"/token"', '"/keys"'), edited(rules, "cn_serve_grant", "NULL"))
    gateway = route_surface.gateway_lines(edited(route_surface.OPERATIONS.read_text(), "start-after;", ""))
    assert recorded("routes") - {*catalog, *gateway, *route_surface.monitoring_lines()} == {
        "catalog GET /v1/{prefix}/databases/{database}/tables/{table}/token",
        "catalog POST /v1/{prefix}/permissions/grant",
        "gateway GET bucket takes start-after",
    }
