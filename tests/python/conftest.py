"""Here `cenote` is the package, so the command's fixture has another name."""

import pytest

import cenote
from support.command import Cenote


@pytest.fixture
def command(tmp_path):
    return Cenote(tmp_path)


@pytest.fixture
def catalog(tmp_path):
    """On the same warehouse as `command` and the peers."""
    return cenote.connect(tmp_path / "warehouse")


@pytest.fixture
def orders(catalog):
    """A key table whose first snapshot has the ids 1 and 2, and whose second changes 2 and adds 3."""
    table = catalog.create_table("shop.orders", "id BIGINT, item STRING", primary_key=["id"], options={"bucket": 1})
    table.write({"id": [1, 2], "item": ["tea", "jam"]})
    table.write({"id": [2, 3], "item": ["fig", "nut"]})
    return table
