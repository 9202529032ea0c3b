"""Replicas that first meet a warehouse of many tables at the same moment."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from support.databases import PASSWORD, USER
from support.served import Served


def test_each_table_gets_one_id(cenote, postgresql, tmp_path):
    names = [f"t{number:03}" for number in range(250)]
    cenote.create("db.t000", "id INT")
    for name in names[1:]:
        shutil.copytree(cenote.table_path("db.t000"), cenote.table_path(f"db.{name}"))
    cenote.table_path("db.t100-is-no-table").mkdir()
    flags = ("--no-credentials", "--database", f"{postgresql.uri}?user={USER}&password={quote(PASSWORD)}")

    def list_ids(server):
        listed = server("GET", "databases/db/table-details?maxResults=1000")["tableDetails"]
        return [(table["name"], table["id"]) for table in listed]

    with (
        Served(tmp_path / "first", *flags, warehouse=cenote.warehouse) as first,
        Served(tmp_path / "second", *flags, warehouse=cenote.warehouse) as second,
        ThreadPoolExecutor(4) as pool,
    ):
        listings = list(pool.map(list_ids, [first, second] * 2))
    assert [name for name, _ in listings[0]] == names
    assert listings == [listings[0]] * 4
