"""Fixtures for every pytest suite, and the rule that CI skips nothing it could have installed."""

import os

import pytest

from support import OPTIONAL, SHARED, optional
from support.command import PROGRAM, Cenote
from support.databases import Sqlite, running_postgresql
from support.peers import Driver, Peer

pytest.register_assert_rewrite("support.store_checks")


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


@pytest.fixture(scope="session")
def drivers():
    """The peers' processes, which all tests share, so that each starts once."""
    by_name = {name: Driver(name) for name in ("java", "java-oldest", "pypaimon", "rust")}
    yield by_name
    for driver in by_name.values():
        driver.close()


@pytest.fixture
def peers(drivers, tmp_path):
    """Each other implementation by name, on the same warehouse as the `cenote` fixture."""
    return {name: Peer(driver, tmp_path / "warehouse") for name, driver in drivers.items()}


@pytest.fixture
def java(peers):
    return peers["java"]


@pytest.fixture
def pypaimon(peers):
    return peers["pypaimon"]


@pytest.fixture(params=["java", "pypaimon", "rust"])
def peer(peers, request):
    """Runs the test once with each other implementation."""
    return peers[request.param]


@pytest.fixture(scope="session")
def postgresql_server():
    with running_postgresql() as server:
        yield server


@pytest.fixture
def postgresql(postgresql_server):
    """An empty database on a real PostgreSQL server."""
    return postgresql_server.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """Runs the test once with an empty database of each kind."""
    return Sqlite(tmp_path / "catalog.db") if request.param == "sqlite" else request.getfixturevalue("postgresql")
