"""Every command does on an object store what it does on a directory."""

import re
import shlex

import pytest

from support.command import Cenote
from support.gateway import Gateway
from support.layout import file_names
from support.rows import assert_same_rows, records

SCRIPT = """
create t --schema 'id INT, day STRING, v STRING' --primary-key id,day --partition-by day --set bucket=2
write t 1.csv
tag create t first
write t 2.csv
branch create t side
write t 3.csv --branch side
branch rename t side work
branch fast-forward t work
alter t add-column 'extra INT'
consumer set t reader 2
consumer list t
consumer drop t reader
restore t --tag first
branch create t other
write t 2.csv --branch other --fill-missing
write t 3.csv --overwrite=dynamic --fill-missing
branch fast-forward t other --discard
branch list t
branch drop t work --yes
branch drop t other --yes
partition list t
rollback t --snapshot 2 --yes
tag list t
tag drop t first
branch create t staging
update t --branch staging --assign "v = 'new'" --where 'id = 1'
delete t --where 'id = 2'
branch merge t staging
branch drop t staging --yes
changes t --after 1 --consumer feed
compact t --full
consumer drop t feed
expire t --keep 1
read t --output 'TABLE/day=c d/bucket-0/data-orphan.parquet'
vacuum t --older-than 0s --allow-recent
verify t --deep
"""


def play(cenote, list_files):
    """After each command of the script: how many rows it printed, the table's rows, and its files without their ids."""
    for n in (1, 2, 3):
        (cenote.folder / f"{n}.csv").write_text(f"id,day,v\n{n},a/b,{n}\n{n + 1},a/b,{n}\n1,c d,{n}\n")
    for line in SCRIPT.strip().splitlines():
        printed = cenote(*shlex.split(line.replace("TABLE", f"{cenote.warehouse}/default.db/t"))).stdout
        files = [
            re.sub(r"-\w{8}(-\w{4}){3}-\w{12}(-\d+)?", "", name) for name in list_files() if not name.endswith("/")
        ]
        yield line, printed.count("\n"), sorted(map(str, cenote.read("t"))), sorted(files)


@pytest.fixture(scope="module")
def on_a_directory(tmp_path_factory):
    cenote = Cenote(tmp_path_factory.mktemp("directory"))
    return list(play(cenote, lambda: file_names(cenote.table_path("t"))))


def check_script(endpoint, remote, expected):
    steps = play(remote, lambda: endpoint.names(f"{remote.warehouse}/default.db/t"))
    for step, wanted in zip(steps, expected, strict=True):
        assert step == wanted


def test_table_commands(endpoint, remote, on_a_directory):
    check_script(endpoint, remote, on_a_directory)


def test_table_commands_never_need_to_replace_a_snapshot(tmp_path, on_a_directory):
    with Gateway(tmp_path, "--protect-snapshots") as gateway:
        check_script(gateway.s3, Cenote(tmp_path, gateway.s3.fresh_location(), gateway.s3.options), on_a_directory)


def test_catalog_commands_and_files(endpoint, remote):
    remote("db", "create", "empty")
    remote.create("shop.orders", "id INT, day STRING, v STRING", ["id", "day"], ["day"], {"bucket": "2"})
    remote.write("shop.orders", records("id day v", (1, "a", "old"), (2, "b", "kept")))
    remote.write("shop.orders", records("id day v", (1, "a", "new")))
    remote("rename", "shop.orders", "sales")
    table = f"{remote.warehouse}/shop.db/sales"
    assert_same_rows(remote.read(table), records("id day v", (1, "a", "new"), (2, "b", "kept")))
    assert remote.rows("ls") == records("database table", ("empty", None), ("shop", "sales"))
    assert len(remote.rows("log", "shop.sales")) == 2
    assert remote.rows("describe", "shop.sales")
    assert remote.rows("explain", "shop.sales")
    remote("read", "shop.sales", "--output", f"{remote.warehouse}/export.parquet")
    remote("write", "shop.copy", f"{remote.warehouse}/export.parquet", "--create")
    assert_same_rows(remote.read("shop.copy"), remote.rows("cat", f"{remote.warehouse}/export.parquet"))
    remote("drop", "shop.sales", "--yes")
    remote("db", "drop", "shop", "--cascade", "--yes")
    assert endpoint.names(remote.warehouse) in (["empty.db/", "export.parquet"], ["export.parquet"])
    assert remote.rows("ls") == [{"database": "empty", "table": None}]
