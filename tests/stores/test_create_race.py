"""Exactly one of many processes creates a name. `./dev race` runs this at full length."""

import os

from support.create_race import race

PROCESSES = 64
ROUNDS = int(os.environ.get("RACE_ROUNDS", "8"))


def test_one_creator_in_every_round(endpoint):
    assert race(endpoint.options, endpoint.fresh_location(), PROCESSES, ROUNDS) == {1: ROUNDS}


def test_one_creator_in_every_round_on_a_directory(tmp_path):
    assert race({}, tmp_path, PROCESSES, ROUNDS) == {1: ROUNDS}


def test_control_without_the_condition_has_several_winners(endpoint):
    assert min(race(endpoint.options, endpoint.fresh_location(), 8, 2, operation="put")) > 1
