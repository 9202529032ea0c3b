"""The tools that judge a test run: a failure, a crash, a leak or a needless skip must never read as success."""

import os
import subprocess
import sys

import pytest

from support import LOOPBACK_ONLY, ROOT, need
from support.rows import assert_same_rows, parse_json

PASSED = "[ RUN      ] a\n[       OK ] a\n"
FAILED = "[ RUN      ] b\n[  FAILED  ] b\n[  FAILED  ] 1 test(s), listed below:\n[  FAILED  ] b\n"
SKIPPED = "[ RUN      ] c\n[  SKIPPED ] c\n[  SKIPPED ] 1 test(s), listed below:\n[  SKIPPED ] c\n"


def count(*arguments):
    done = subprocess.run([sys.executable, ROOT / "tools/count_tests.py", *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("status", "output", "expected"),
    [
        pytest.param("run", PASSED + SKIPPED, (0, "1 passed, 0 failed"), id="passed"),
        pytest.param("fail", PASSED + FAILED, (1, "1 passed, 1 failed"), id="failed"),
        pytest.param("fail", PASSED + "[ RUN      ] b\n", (1, "1 passed, 1 failed"), id="crashed"),
        pytest.param("fail", PASSED + "ERROR: LeakSanitizer", (1, "1 passed, 1 failed"), id="leaked"),
        pytest.param("run", "", (1, "0 passed, 1 failed"), id="ran nothing"),
    ],
)
def test_cmocka_cases_are_counted(tmp_path, status, output, expected):
    report = tmp_path / "ctest.xml"
    report.write_text(
        f'<testsuite><testcase status="{status}"><system-out>{output}</system-out></testcase></testsuite>'
    )
    assert count("--ctest", report) == expected


def test_a_missing_report_is_a_failure(tmp_path):
    assert count("--pytest", tmp_path / "absent.xml") == (1, "0 passed, 1 failed")


@pytest.mark.parametrize(("ci", "expected"), [("", (0, "1 passed, 0 failed")), ("true", (1, "1 passed, 1 failed"))])
def test_a_missing_service_is_a_skip_but_fails_ci(tmp_path, ci, expected):
    (tmp_path / "test_sample.py").write_text(
        "from support import need, optional\n"
        "def test_present(): need(True, 'a server')\n"
        "def test_missing(): need(False, 'a server')\n"
        "def test_optional(): optional(False, 'the corpus')\n"
    )
    subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "conftest", "--junitxml", "report.xml"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
    )
    assert count("--pytest", tmp_path / "report.xml") == expected


def test_loopback_only_leaves_no_route_out():
    need(subprocess.run([LOOPBACK_ONLY, "true"]).returncode == 0, "network namespaces")
    links = subprocess.check_output([LOOPBACK_ONLY, "ip", "-oneline", "link", "show", "up"], text=True)
    assert [line.split()[1] for line in links.splitlines()] == ["lo:"]


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ('[{"a": 1}]', '[{"a": 1}, {"a": 1}]'),
        ('[{"a": 1}]', '[{"a": true}]'),
        ('[{"a": -0}]', '[{"a": 0.0}]'),
        ('[{"a": ""}]', '[{"a": null}]'),
        ('[{"a": [1, 2]}]', '[{"a": [2, 1]}]'),
    ],
)
def test_rows_that_differ_do_not_compare_equal(actual, expected):
    with pytest.raises(AssertionError, match="missing"):
        assert_same_rows(parse_json(actual), parse_json(expected))
