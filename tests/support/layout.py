"""Looks at the files of a local table directly, without Cenote."""

from collections import defaultdict

import pyarrow.parquet

from support.arrow_rows import from_arrow


def file_names(table_path):
    """Every file of the table, named from the table's directory."""
    return sorted(str(path.relative_to(table_path)) for path in table_path.rglob("*") if path.is_file())


def data_files(table_path):
    return sorted(table_path.glob("**/bucket-*/data-*.parquet"))


def partition_folders(names):
    """The partition directories that hold data, given the table's file names."""
    return {name.partition("/bucket-")[0] for name in names if "/bucket-" in name}


def snapshot_ids(names):
    return sorted(
        int(name.removeprefix("snapshot/snapshot-")) for name in names if name.startswith("snapshot/snapshot-")
    )


def stored_rows(path, columns):
    return from_arrow(pyarrow.parquet.ParquetFile(path).read(columns))


def buckets_by_key(table_path, key_columns):
    """For each key in any data file, the set of `partition/bucket-N` directories that hold a version of it."""
    buckets = defaultdict(set)
    for path in data_files(table_path):
        for row in stored_rows(path, key_columns):
            buckets[tuple(row.values())].add(str(path.parent.relative_to(table_path)))
    return dict(buckets)
