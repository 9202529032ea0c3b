"""Processes that race to create one object, round after round."""

import contextlib
from collections import Counter

from support.object_stores import StoreError, StoreShell

BODY_BYTES = 64 * 1024


def wins(shell):
    try:
        shell.receive()
    except StoreError as error:
        if error.status != "already exists":
            raise
        return False
    return True


def race(options, location, processes, rounds, operation="create"):
    """How many rounds had each number of winners. In each, the stored bytes must be a winner's."""
    outcomes = Counter()
    with contextlib.ExitStack() as stack:
        shells = [stack.enter_context(StoreShell(options)) for _ in range(processes)]
        # Each body is prepared first, so that one short line starts each racer.
        for number, shell in enumerate(shells):
            shell("hold", "", f"{number:08}" * (BODY_BYTES // 8))
            assert shell("create", f"{location}/warm-up-{number}", "x") == "protected"
        for turn in range(rounds):
            path = f"{location}/round-{turn}"
            for shell in shells[turn % processes :] + shells[: turn % processes]:
                shell.send(operation, path, None)
            winners = [number for number, shell in enumerate(shells) if wins(shell)]
            assert shells[0]("get", path) in [f"{number:08}" * (BODY_BYTES // 8) for number in winners]
            outcomes[len(winners)] += 1
    return outcomes
