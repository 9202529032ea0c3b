"""Real servers, shared by a session's tests, and mocks of each test's own."""

import contextlib

import pytest

from support.command import Cenote
from support.fake_bucket import FakeBucket
from support.gateway import Gateway
from support.http_mock import MockServer
from support.minio import running_minio
from support.object_stores import Endpoint, StoreShell


@pytest.fixture(params=["minio", "gateway_s3", "gateway_oss"])
def endpoint(request):
    """Each real server, in each dialect that it speaks."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as port:
        yield Endpoint(port)


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    with Gateway(tmp_path_factory.mktemp("gateway")) as server:
        yield server


@pytest.fixture
def gateway_s3(gateway):
    return gateway.s3


@pytest.fixture
def gateway_oss(gateway):
    return gateway.oss


@pytest.fixture
def remote(endpoint, tmp_path):
    """The command, on an empty warehouse at each real server."""
    return Cenote(tmp_path, endpoint.fresh_location(), endpoint.options)


@pytest.fixture
def stack():
    with contextlib.ExitStack() as entered:
        yield entered


@pytest.fixture
def bucket():
    return FakeBucket()


@pytest.fixture
def mock(bucket):
    with MockServer(bucket) as server:
        yield server


@pytest.fixture
def open_store(mock, stack):
    """Opens a store shell on the mock, with no pause between retries. An option set to None is left out."""

    def opened(scheme="s3", options=None, environment=None):
        merged = Endpoint(mock.port, scheme).options | {"store.retry.interval": "0"} | (options or {})
        given = {key: value for key, value in merged.items() if value is not None}
        return stack.enter_context(StoreShell(given, environment))

    return opened
