"""The command on real object stores: racing commits, a network that fails at each request, and other readers."""

import itertools
import json
import threading

import pytest

from support.command import Cenote
from support.fake_bucket import error
from support.http_mock import MockServer, Reply, forward_to
from support.layout import snapshot_ids
from support.object_stores import BUCKET
from support.rows import assert_same_rows, records
from support.store_checks import at_once, check_racing_commits, check_special_partition_values


def files_of(endpoint, cenote):
    return lambda table: endpoint.names(f"{cenote.warehouse}/default.db/{table}")


def test_special_partition_values(endpoint, remote):
    check_special_partition_values(remote, files_of(endpoint, remote))


def test_two_commits_never_take_one_snapshot(endpoint, remote):
    check_racing_commits(remote, files_of(endpoint, remote))


def test_sixteen_writers_lose_and_double_nothing(endpoint, remote):
    remote.create("t", "id BIGINT")

    def commit_ten(writer):
        for first in range(writer * 20_000, (writer + 1) * 20_000, 2000):
            text = "id\n" + "".join(f"{n}\n" for n in range(first, first + 2000))
            remote("write", "t", "-", "--input-format", "csv", input=text)

    at_once(commit_ten, 16)
    assert snapshot_ids(files_of(endpoint, remote)("t")) == list(range(1, 161))
    assert sorted(map(int, remote("read", "t", "--format", "csv", "--no-header").stdout.split())) == list(
        range(320_000)
    )


# Whether the request reaches the store, and what the client gets.
FAULTS = {
    "reply dropped": (True, Reply(fault="close")),
    "reset after": (True, Reply(fault="reset")),
    "reset before": (False, Reply(fault="reset")),
    "stall": (True, Reply(fault="stall")),
    "500 after": (True, error(500, "InternalError")),
    "503 before": (False, error(503, "SlowDown")),
}


class Saboteur:
    """Spoils request number `first`, and if `lasting` every one after it."""

    def __init__(self, port, fault, first, lasting):
        self.forward, self.fault, self.first, self.lasting = forward_to(port), fault, first, lasting
        self.seen, self.lock = 0, threading.Lock()

    def __call__(self, request):
        with self.lock:
            self.seen += 1
            number = self.seen
        if number < self.first or (number > self.first and not self.lasting):
            return self.forward(request)
        lands, reply = self.fault
        if lands and number == self.first:
            self.forward(request)
        return reply


def sweep(endpoint, remote, fault, lasting):
    """Commits one row through a fault at each request in turn. Gives each row's exit status."""
    remote.create("t", "n INT")
    remote.write("t", [{"n": 0}])
    statuses = {0: 0}
    timeout = "150ms" if fault[1].fault == "stall" else "60s"
    with MockServer(forward_to(endpoint.port)) as proxy:
        options = endpoint.through(proxy.port).options | {
            "store.retry.interval": 0,
            "store.connection.timeout": timeout,
        }
        faulty = Cenote(remote.folder, remote.warehouse, options | ({"store.retry.count": 1} if lasting else {}))
        for number in itertools.count(1):
            proxy.respond = Saboteur(endpoint.port, fault, number, lasting)
            statuses[number] = faulty.write("t", [{"n": number}], status=None).status
            if proxy.respond.seen < number:
                return statuses


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_one_request_still_commits_exactly_once(endpoint, remote, fault):
    statuses = sweep(endpoint, remote, FAULTS[fault], lasting=False)
    assert set(statuses.values()) == {0}
    assert sorted(row["n"] for row in remote.read("t")) == list(statuses)
    assert len(snapshot_ids(files_of(endpoint, remote)("t"))) == len(statuses) > 10


@pytest.mark.parametrize("fault", ["reply dropped", "500 after"])
def test_a_network_that_stays_down_gives_a_true_exit_status(endpoint, remote, fault):
    statuses = sweep(endpoint, remote, FAULTS[fault], lasting=True)
    stored = [row["n"] for row in remote.read("t")]
    assert set(statuses.values()) == {0, 1, 4}
    assert len(stored) == len(set(stored))
    assert {statuses[n] for n in stored} == {0, 4}
    assert all(n in stored for n, status in statuses.items() if status == 0)


def test_a_snapshot_that_lands_after_the_writer_gave_up_is_readable(endpoint, remote):
    remote.create("t", "n INT")
    forward, held = forward_to(endpoint.port), []

    def hold_snapshots(request):
        if request.method == "PUT" and request.path.endswith("/snapshot-1"):
            held.append(request)
            return error(500, "InternalError")
        return forward(request)

    with MockServer(hold_snapshots) as proxy:
        options = endpoint.through(proxy.port).options | {"store.retry.interval": 0}
        Cenote(remote.folder, remote.warehouse, options).write("t", [{"n": 1}], status=4)
    assert remote.read("t") == []
    assert forward(held[0]).status == 200
    assert remote.read("t") == [{"n": 1}]


def test_a_one_file_commit_takes_at_most_twenty_requests(endpoint, remote):
    remote.create("t", "n INT")
    remote.write("t", [{"n": 1}])
    with MockServer(forward_to(endpoint.port)) as proxy:
        Cenote(remote.folder, remote.warehouse, endpoint.through(proxy.port).options).write("t", [{"n": 2}])
    requests = [f"{request.method} {request.target}" for request in proxy.requests if "/.probe-" not in request.path]
    assert len(requests) <= 20, json.dumps(requests, indent=1)


def test_pypaimon_reads_what_cenote_wrote_to_minio(minio, tmp_path, pypaimon):
    cenote = Cenote(tmp_path, minio.fresh_location(), minio.options)
    cenote.create("t", "id INT, p STRING, v STRING", ["id", "p"], ["p"], {"bucket": "2"})
    cenote.write("t", records("id p v", (1, "a", "old"), (2, "b", "kept")))
    cenote.write("t", records("id p v", (1, "a", "new")))
    peer = pypaimon.on(cenote.warehouse, minio.options)
    assert_same_rows(peer.read("t"), records("id p v", (1, "a", "new"), (2, "b", "kept")))

    peer.write("t", records("id p v", (3, "b", "theirs")))
    assert cenote.count("t") == 3
    findings = {row["check"]: row for row in cenote.rows("doctor", "t")}
    assert findings["other writers"]["result"] == "warning"
    assert "1 of the last 3 snapshots" in findings["other writers"]["detail"]
    warnings = [cenote.write("t", records("id p v", (4, "a", "ours"))).stderr.count("no lock is shared") for _ in "12"]
    assert warnings == [1, 0]


@pytest.mark.parametrize(("hinted", "last"), [(1, 3), (8, 12), (1234, 4321), (9500, 10100), (1234, 10100)])
def test_a_commit_goes_beyond_a_gap_however_the_names_sort(endpoint, remote, hinted, last):
    remote.create("t", "n INT", options={"write-only": "true"})
    client, folder = endpoint.client(), f"{remote.warehouse.split('/', 3)[3]}/default.db/t/snapshot"
    remote.write("t", [{"n": 1}])
    remote.write("t", [{"n": 2}])
    first, second = (json.load(client.get_object(Bucket=BUCKET, Key=f"{folder}/snapshot-{n}")["Body"]) for n in (1, 2))
    client.delete_object(Bucket=BUCKET, Key=f"{folder}/snapshot-2")
    history = {hinted: first, last: second} | ({9900: first} if (hinted, last) == (1234, 10100) else {})
    for number, snapshot in history.items():
        client.put_object(Bucket=BUCKET, Key=f"{folder}/snapshot-{number}", Body=json.dumps(snapshot | {"id": number}))
    client.put_object(Bucket=BUCKET, Key=f"{folder}/LATEST", Body=str(hinted))
    assert remote.count("t") == 2
    remote.write("t", [{"n": 3}])
    assert_same_rows(remote.read("t", snapshot=last + 1), records("n", 1, 2, 3))
