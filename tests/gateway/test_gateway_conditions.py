"""Conditional writes: checked at open and again at commit, in both dialects."""

import pytest

from support.command import Cenote
from support.gateway import Gateway
from support.layout import file_names, snapshot_ids
from support.store_checks import at_once
from support.wire import Wire

GENERATION = "x-cenote-expected-generation"
ABSENT = [{"If-None-Match": "*"}, {"x-oss-forbid-overwrite": "true"}, {GENERATION: -1}, {GENERATION: 0}]
BODY = b"ours" * 16384


def lost_at_open(wire):
    return "409 FileAlreadyExists" if wire.is_oss else "412 PreconditionFailed"


def lost_at_commit(wire):
    return "409 FileAlreadyExists" if wire.is_oss else "409 ConditionalRequestConflict"


@pytest.fixture(params=[*ABSENT, "If-Match", GENERATION], ids=str)
def condition(request, wire, key):
    """Headers of each kind that hold for the key now."""
    if request.param in ABSENT:
        return request.param
    first = wire.put(key, b"rival")
    return {request.param: first.generation if request.param == GENERATION else first.headers["ETag"]}


def write(wire, way, key, headers=None):
    if way == "put":
        return wire("PUT", key, BODY, headers)
    if way == "copy":
        wire.put(f"{key}.source", BODY)
        return wire.copy(f"{key}.source", key, headers)
    parts, query = wire.upload(key, BODY)
    return wire("POST", key, parts, headers, query)


@pytest.mark.parametrize("way", ["put", "copy", "multipart"])
def test_a_condition_passes_once_and_then_fails_at_open(wire, key, condition, way):
    assert write(wire, way, key, condition).outcome == "200"
    assert wire.get(key) == BODY
    rival = wire.put(key, b"other")
    assert write(wire, way, key, condition).outcome == lost_at_open(wire)
    assert (wire.get(key), wire("HEAD", key).generation) == (b"other", rival.generation)


def test_a_rival_that_commits_while_the_body_is_held_wins(wire, key, condition):
    """Where the key exists, the rival writes the very bytes that are there."""
    finish = wire.hold("PUT", key, BODY, condition)
    rival = wire.put(key, b"rival", condition)
    assert finish().outcome == lost_at_commit(wire)
    assert (wire.get(key), wire("HEAD", key).generation) == (b"rival", rival.generation)


def test_a_held_body_is_invisible_and_commits_without_a_rival(wire, key, condition):
    before = wire.get(key)
    finish = wire.hold("PUT", key, BODY, condition)
    assert wire.get(key) == before
    assert finish().generation == wire("HEAD", key).generation
    assert wire.get(key) == BODY


def test_a_rival_that_commits_while_a_completion_is_held_wins(wire, key, condition):
    parts, query = wire.upload(key, BODY)
    finish = wire.hold("POST", key, parts, condition, query)
    wire.put(key, b"rival")
    assert finish().outcome == lost_at_commit(wire)
    assert wire.get(key) == b"rival"
    assert wire("DELETE", key, query=query).outcome == "204"


def test_a_condition_on_the_start_of_an_upload_holds_until_its_end(wire, key, condition):
    parts, query = wire.upload(key, BODY, headers=condition)
    wire.put(key, b"rival")
    assert wire("POST", key, parts, query=query).outcome == lost_at_commit(wire)
    assert wire.get(key) == b"rival"


def test_of_many_held_bodies_released_together_one_wins(wire, key, condition):
    held = [wire.hold("PUT", key, bytes([n]) * 1000, condition) for n in range(12)]
    outcomes = at_once(lambda n: held[n]().outcome, len(held))
    assert sorted(outcomes) == ["200"] + [lost_at_commit(wire)] * 11
    assert wire.get(key) == bytes([outcomes.index("200")]) * 1000


def test_of_many_copies_at_once_one_wins(wire, key, condition):
    bodies = [bytes([n]) * (1 << 20) for n in range(6)]
    for n, body in enumerate(bodies):
        wire.put(f"{key}-{n}", body)
    outcomes = at_once(lambda n: wire.copy(f"{key}-{n}", key, condition).outcome, len(bodies))
    assert outcomes.count("200") == 1
    assert set(outcomes) <= {"200", lost_at_open(wire), lost_at_commit(wire)}
    assert wire.get(key) == bodies[outcomes.index("200")]


def test_without_a_condition_the_last_commit_wins(wire, key):
    finish = wire.hold("PUT", key, BODY)
    wire.put(key, b"rival")
    assert finish().outcome == "200"
    assert wire.get(key) == BODY


def test_a_generation_is_not_met_by_a_deleted_or_recreated_object(wire, key):
    condition = {GENERATION: wire.put(key).generation}
    held = [wire.hold("PUT", key, BODY, condition) for _ in range(2)]
    assert wire("DELETE", key).outcome == "204"
    assert held[0]().outcome == lost_at_commit(wire)
    assert wire("PUT", key, BODY, {"If-Match": "*"}).outcome == lost_at_open(wire)
    wire.put(key)
    assert held[1]().outcome == lost_at_commit(wire)


def test_a_delete_takes_a_condition(wire, key):
    first = wire.put(key, b"1")
    second = wire.put(key, b"2")
    for stale in ({"If-Match": first.headers["ETag"]}, {GENERATION: first.generation}):
        assert wire("DELETE", key, headers=stale).outcome == lost_at_open(wire)
    assert wire("DELETE", key, headers={GENERATION: second.generation}).outcome == "204"
    assert wire.get(key) is None


@pytest.mark.parametrize(
    "headers",
    [
        {"If-None-Match": '"*"'},
        {"If-None-Match": "abc"},
        {"If-None-Match": ""},
        {"If-Match": ""},
        {"If-None-Match": "*", "If-Match": "abc"},
        {"x-oss-forbid-overwrite": "yes"},
        {GENERATION: -2},
        {GENERATION: "1x"},
        {GENERATION: 2**64},
        {GENERATION: 5, "If-None-Match": "*"},
    ],
    ids=str,
)
def test_a_condition_that_is_not_understood_writes_nothing(wire, key, headers):
    assert wire("PUT", key, b"x", headers).outcome == "400 InvalidRequest"
    assert wire.get(key) is None


def test_a_local_program_is_a_rival_too(gateway, wire, key, condition):
    finish = wire.hold("PUT", key, BODY, condition)
    (gateway.bucket / key).write_bytes(b"local file")
    assert finish().outcome == lost_at_commit(wire)
    assert wire.get(key) == b"local file"


def test_generations_never_repeat(tmp_path):
    seen = []
    for _ in range(3):
        with Gateway(tmp_path) as gateway:
            wire = Wire(gateway.s3)
            assert not seen or wire("HEAD", "k").generation == seen[-1]
            for _ in range(3):
                wire("DELETE", "k")
                seen += [wire.put("k").generation, wire.put("k").generation]
            gateway.kill()
    assert len(set(seen)) == 18
    assert min(seen) > 0


@pytest.mark.parametrize("way", ["put", "copy", "multipart"])
@pytest.mark.parametrize("folder", ["snapshot", "branch/branch-b/snapshot"])
def test_the_guard_refuses_to_replace_a_snapshot(wire, key, folder, way):
    snapshot = f"{key}/{folder}/snapshot-12"
    parts, query = wire.upload(snapshot, BODY)
    finish = wire.hold("PUT", snapshot, BODY)
    first = wire.put(snapshot, b"first")
    assert finish().outcome == lost_at_commit(wire)
    for headers in ({}, {"If-Match": first.headers["ETag"]}, {"x-oss-forbid-overwrite": "false"}):
        refused = (
            wire("POST", snapshot, parts, headers, query) if way == "multipart" else write(wire, way, snapshot, headers)
        )
        assert refused.outcome == lost_at_open(wire)
    assert wire.get(snapshot) == b"first"


@pytest.mark.parametrize("name", ["snapshot/LATEST", "snapshot/snapshot-1.tmp", "mysnapshot/snapshot-1", "snapshot-1"])
def test_the_guard_leaves_other_files_alone(s3, key, name):
    s3.put(f"{key}/{name}", b"1")
    s3.put(f"{key}/{name}", b"2")
    assert s3.get(f"{key}/{name}") == b"2"


def test_without_the_guard_a_snapshot_can_be_replaced(tmp_path):
    with Gateway(tmp_path) as gateway:
        wire = Wire(gateway.s3)
        wire.put("t/snapshot/snapshot-1", b"1")
        wire.put("t/snapshot/snapshot-1", b"2")
        assert wire.get("t/snapshot/snapshot-1") == b"2"


def test_local_writers_racing_remote_ones_lose_nothing(gateway, key, tmp_path):
    local = Cenote(tmp_path, gateway.bucket / key)
    writers = [local, *(Cenote(tmp_path, f"{at.scheme}://lake/{key}", at.options) for at in (gateway.s3, gateway.oss))]
    local.create("t", "n INT")
    at_once(lambda w: [writers[w % 3].write("t", [{"n": w * 5 + n}]) for n in range(5)], 6)
    assert snapshot_ids(file_names(local.table_path("t"))) == list(range(1, 31))
    for writer in writers:
        assert sorted(row["n"] for row in writer.read("t")) == list(range(30))
