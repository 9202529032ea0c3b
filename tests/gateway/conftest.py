"""One gateway for the session, in which each test has a folder of its own."""

import uuid

import pytest

from support.gateway import Gateway
from support.wire import Wire


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    """It protects snapshots."""
    with Gateway(tmp_path_factory.mktemp("gateway"), "--protect-snapshots") as server:
        yield server


@pytest.fixture(params=["s3", "oss"])
def wire(gateway, request):
    """The root keys, in each dialect."""
    return Wire(getattr(gateway, request.param))


@pytest.fixture
def s3(gateway):
    return Wire(gateway.s3)


@pytest.fixture
def key():
    """A name that no other test uses."""
    return uuid.uuid4().hex[:12]
