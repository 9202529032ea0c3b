"""`cenote doctor` on stores that are sound, and on each kind that is not."""

import threading

import pytest

from support.command import Cenote
from support.fake_bucket import error
from support.http_mock import Reply
from support.minio import free_port
from support.object_stores import Endpoint


def results(cenote, *arguments, status=0):
    return {
        row["check"]: f"{row['result']}: {row['detail']}" for row in cenote.rows("doctor", *arguments, status=status)
    }


def verdicts(findings):
    return [finding.partition(":")[0] for finding in findings.values()]


@pytest.fixture
def mocked(mock, tmp_path):
    return Cenote(tmp_path, "s3://lake/w", Endpoint(mock.port).options | {"store.retry.interval": 0})


def test_a_directory_is_sound_and_is_left_as_it_was(cenote, tmp_path):
    assert verdicts(results(cenote)) == ["ok"] * 3
    assert not list(tmp_path.iterdir())
    cenote.create("t", "n INT")
    cenote.write("t", [{"n": 1}])
    before = sorted(tmp_path.rglob("*"))
    assert list(results(cenote, "t")) == ["reachable", "credentials", "atomic create", "other writers"]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_real_store_is_sound_and_is_left_as_it_was(endpoint, remote):
    remote.create("t", "n INT")
    before = endpoint.names(remote.warehouse)
    assert verdicts(results(remote, "t")) == ["ok"] * 4
    assert endpoint.names(remote.warehouse) == before


@pytest.mark.parametrize("table", [(), ("t",)])
def test_nothing_listening(tmp_path, table):
    options = Endpoint(free_port()).options | {"store.retry.interval": 0}
    assert verdicts(results(Cenote(tmp_path, "s3://lake/w", options), *table, status=1)) == [
        "failed",
        "skipped",
        "skipped",
    ]


def test_no_credentials(mock, tmp_path):
    findings = results(Cenote(tmp_path, "s3://lake/w", {"s3.endpoint": mock.url}), status=1)
    assert verdicts(findings) == ["skipped", "failed", "skipped"]
    assert "AWS_ACCESS_KEY_ID" in findings["credentials"]


@pytest.mark.parametrize(("method", "step"), [("GET", "list"), ("PUT", "write"), ("DELETE", "delete")])
def test_a_missing_permission_is_named(mocked, mock, bucket, method, step):
    mock.respond = lambda request: error(403, "AccessDenied") if request.method == method else bucket(request)
    findings = results(mocked, status=1)
    assert verdicts(findings) == ["ok", "failed", "skipped"]
    assert findings["credentials"].startswith(f"failed: Cannot {step}:")


def test_a_store_that_ignores_the_condition_fails_and_commits_say_so(mocked, bucket):
    bucket.honours_conditions = False
    assert verdicts(results(mocked, status=1)) == ["ok", "ok", "failed"]
    assert not bucket.objects
    assert (
        mocked("write", "t", "-", "--create", "--input-format=csv", input="n\n1\n").stderr.count("no atomic create")
        == 1
    )


def test_a_store_that_checks_only_on_arrival_passes_the_probe_but_not_the_race(mocked, mock, bucket):
    arrivals = threading.Barrier(2, timeout=30)

    def respond(request):
        if len(request.body) < 1000:
            return bucket(request)
        arrivals.wait()
        bucket.objects[request.path.removeprefix("/lake/")] = request.body
        return Reply()

    mock.respond = respond
    assert results(mocked, status=1)["atomic create"].startswith("failed: 16 of 16 racers")
