"""A warehouse of many like tables, t0, t1 and so on, each with one real commit."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.command import Cenote

DATABASE = "bench"
COLUMNS = (
    "id BIGINT, customer BIGINT, status STRING, city STRING, note STRING, price DECIMAL(12, 2), quantity INT, "
    "is_paid BOOLEAN, placed TIMESTAMP(3), tags ARRAY<STRING>"
)


def table_path(folder: Path, number: int) -> Path:
    return folder / "warehouse" / f"{DATABASE}.db" / f"t{number}"


def fill(folder: Path, count: int) -> None:
    """The tables share their files through hard links, which is safe because no file is ever changed in place."""
    folder.mkdir()
    cenote, model = Cenote(folder), folder / "model"
    cenote("create", model, "--schema", COLUMNS)
    cenote("write", model, "-", "--input-format", "csv", "--fill-missing", input="id\n1\n")
    parts = [(path, path.relative_to(model), path.is_dir()) for path in sorted(model.rglob("*"))]
    for number in range(count):
        table = table_path(folder, number)
        table.mkdir(parents=True)
        for path, name, is_directory in parts:
            if is_directory:
                os.mkdir(f"{table}/{name}")
            elif path.name == "LATEST":  # replacing a mere link would be cheaper than a real commit
                shutil.copyfile(path, f"{table}/{name}")
            else:
                os.link(path, f"{table}/{name}")


def remove(folder: Path, count: int) -> None:
    """In threads, because a disk that discards freed blocks makes each removal wait."""
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(shutil.rmtree, (table_path(folder, number) for number in range(count))))


def empty_commit(folder: Path) -> dict[str, object]:
    """A snapshot, but for its id and uuid, that may follow any other of any table."""
    first = json.loads((folder / "model" / "snapshot" / "snapshot-1").read_text())
    snapshot = {key: value for key, value in first.items() if key not in ("id", "uuid")}
    for suffix in ("ManifestList", "ManifestListSize"):
        snapshot[f"base{suffix}"], snapshot[f"delta{suffix}"] = first[f"delta{suffix}"], first[f"base{suffix}"]
    return snapshot | {"deltaRecordCount": 0}


def latest_ids(folder: Path, count: int) -> list[int]:
    names = (os.listdir(table_path(folder, number) / "snapshot") for number in range(count))
    return [sum(name.startswith("snapshot-") for name in own) for own in names]


def check_commits(folder: Path, count: int, acknowledged: int) -> None:
    stored = sum(latest_ids(folder, count)) - count
    if stored < acknowledged:
        sys.exit(f"{acknowledged} commits were acknowledged, and only {stored} are in storage")
    if Cenote(folder).count(str(table_path(folder, 0))) != 1:
        sys.exit("the commits changed a table's rows")
