"""One catalog server for the session, in which each test has a database and users of its own."""

import pytest

from support.served import Served
from support.served_tables import unique


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    """The root under which `server` allows external tables."""
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="session")
def server(tmp_path_factory, outside):
    with Served(tmp_path_factory.mktemp("served"), "--allow-root", outside) as served:
        yield served


@pytest.fixture
def db(server):
    """The name of an empty database."""
    name = unique()
    server("POST", "databases", {"name": name})
    return name


@pytest.fixture
def user(server):
    """The name and the token of a user with no grants."""
    name = unique()
    return name, server.add_user(name)
