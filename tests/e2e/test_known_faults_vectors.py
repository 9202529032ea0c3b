"""Kinds of fault that lake table libraries have shipped in limits, counts and the positions of deleted rows."""

import pyarrow.parquet
import pytest

from support.layout import data_files
from support.rows import records

VECTORS = {"deletion-vectors.enabled": "true"}


@pytest.mark.parametrize(
    "table",
    [{"options": VECTORS}, {"primary_key": ["id"], "options": {"bucket": 1, "write-only": "true"}}],
    ids=["deletion vectors", "delete records"],
)
def test_limits_and_counts_do_not_trust_physical_row_counts(cenote, table):
    cenote.create("t", "id INT", **table)
    cenote.write("t", records("id", *range(1, 6)))
    cenote.write("t", records("id", *range(6, 11)))
    cenote("delete", "t", "--where", "id <= 4")
    assert sum(file["record_count"] for file in cenote.read("t$files")) >= 10
    assert cenote.read("t", limit=3) == records("id", 5, 6, 7)
    assert cenote.read("t", where="id > 8", limit=2) == records("id", 9, 10)
    assert cenote.count("t") == 6


def test_positions_count_from_the_start_of_the_file_whatever_is_skipped(cenote, java):
    small = {"parquet.block.size": 4096, "parquet.page.size": 256, "parquet.enable.dictionary": "false"}
    cenote.create("t", "id INT", options=VECTORS | small)
    cenote.write("t", records("id", *range(10_000)))
    cenote("delete", "t", "--where", "id = 7500")
    [path] = data_files(cenote.table_path("t"))
    assert pyarrow.parquet.ParquetFile(path).num_row_groups > 3
    rows = records("id", *range(7500), *range(7501, 10_000))
    assert cenote.read("t", where="id >= 7000") == rows[7000:]
    assert cenote.read("t") == java.read("t") == rows
