"""Cenote on a real Apache Ozone. These tests are optional, and `./dev ozone` runs them."""

import os

import pytest

from support.command import Cenote
from support.create_race import race
from support.object_stores import StoreShell
from support.ozone import running_ozone
from support.store_checks import check_racing_commits, check_special_partition_values

ROUNDS = int(os.environ.get("RACE_ROUNDS", "8"))


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with running_ozone(tmp_path_factory.mktemp("ozone")) as started:
        yield started


def files_of(endpoint, cenote):
    return lambda table: endpoint.names(f"{cenote.warehouse}/default.db/{table}")


def test_one_creator_in_every_round(endpoint):
    assert race(endpoint.options, endpoint.fresh_location(), 64, ROUNDS) == {1: ROUNDS}


def test_control_without_the_condition_has_several_winners(endpoint):
    assert min(race(endpoint.options, endpoint.fresh_location(), 8, 2, operation="put")) > 1


def test_sixteen_writers_lose_and_double_nothing(endpoint, remote):
    check_racing_commits(remote, files_of(endpoint, remote), writers=16, commits=10)


def test_special_partition_values(endpoint, remote):
    check_special_partition_values(remote, files_of(endpoint, remote))


def test_conformance(endpoint):
    with StoreShell(endpoint.options) as store:
        assert store("conformance", endpoint.fresh_location()) == 0, store.log


def test_doctor_finds_it_sound(endpoint, tmp_path):
    findings = Cenote(tmp_path, endpoint.fresh_location(), endpoint.options).rows("doctor")
    assert [row["result"] for row in findings] == ["ok"] * 3
