"""Fixtures for every pytest suite, and the rule that CI skips nothing it could have installed."""

import os

import pytest

from support import OPTIONAL, SHARED, optional
from support.command import PROGRAM, Cenote


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if OPTIONAL not in reason:
            report.outcome = "failed"
            report.longrepr = f"{reason} (under CI=true a skip is a failure)"
    return report


@pytest.fixture
def cenote(tmp_path):
    """The command, on an empty warehouse under tmp_path."""
    assert PROGRAM.exists(), f"{PROGRAM} is missing: run ./dev build"
    return Cenote(tmp_path)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files, if it is beside the project."""
    optional((SHARED / "corpus").is_dir(), f"the corpus in {SHARED}")
    return SHARED / "corpus"
