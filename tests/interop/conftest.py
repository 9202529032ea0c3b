"""Fixtures that run a test between Cenote and each peer, in both directions."""

import pytest

PEERS = ["java", "pypaimon", "rust"]


@pytest.fixture(
    params=[*(("cenote", name) for name in PEERS), *((name, "cenote") for name in PEERS)],
    ids=lambda names: " to ".join(names),
)
def writer_and_reader(cenote, peers, request):
    return [{"cenote": cenote, **peers}[name] for name in request.param]
