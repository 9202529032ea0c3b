"""A fixed set of the simulator's histories, and proof that it replays exactly and catches planted bugs."""

import json
import subprocess

import pytest

from support import BUILD


def simulate(*arguments):
    done = subprocess.run([BUILD / "tools" / "simulate", *map(str, arguments)], capture_output=True, text=True)
    *lines, summary = done.stdout.splitlines()
    totals = json.loads(summary)
    assert done.returncode == (totals["failures"] > 0), done.stderr
    return lines, totals


def test_every_history_reads_what_the_model_says():
    failures, totals = simulate("--count", 1000, "--failures", 10)
    assert failures == []
    assert min(totals["done"].values()) >= 20, totals
    assert min(totals["faults"], totals["races"]) >= 1000, totals


def test_a_delete_starts_again_when_its_snapshot_is_replaced():
    trace, totals = simulate("--from", 44704, "--trace")
    assert {"1: delete on main", "2: fast_forward on main"} <= {line.partition(" (")[0] for line in trace}
    assert totals["failures"] == 0


def test_a_seed_replays_exactly():
    first = simulate("--from", 7, "--count", 20, "--trace")
    assert first == simulate("--from", 7, "--count", 20, "--trace")
    last = simulate("--from", 26, "--trace")[0]
    assert first[0][-len(last) :] == last
    assert first[1]["digest"] != simulate("--from", 8, "--count", 20)[1]["digest"]


@pytest.mark.parametrize("bug", ["blind-to-branches", "one-look", "lost-race", "no-lock"])
def test_a_planted_bug_is_caught(bug):
    (failure,), _ = simulate("--count", 5000, "--plant", bug)
    seed = failure.split()[1].rstrip(":")
    assert simulate("--from", seed, "--plant", bug)[0] == [failure]
    assert simulate("--from", seed)[0] == []
