"""Files large enough for dictionaries, their fall-back and the delta encodings, read and searched by the peers."""

import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from support.command import flags
from support.rows import assert_same_rows

OPTIONS = {"parquet.page.row.count.limit": 400, "parquet.dictionary.page.size": 2000}


def write_table(cenote):
    """Returns the rows. Pages of different columns end at different rows, so that a search has to skip values."""
    pick = random.Random(1)

    def column(kind, make):
        return pa.array([None if pick.random() < 0.1 or 900 <= i < 1800 else make(i) for i in range(3000)], kind)

    table = pa.table(
        {
            "id": pa.array(range(3000), pa.int32()),
            "short": column(pa.int16(), lambda i: 9000 - 7 * i),
            "wrapping": column(pa.int32(), lambda i: pick.choice([-(2**31) + i, 2**31 - 1 - i])),
            "wide": column(pa.int64(), lambda _: pick.getrandbits(45) - 2**44),
            "price": column(pa.decimal128(15, 2), lambda _: Decimal(pick.randrange(-(10**6), 10**6)).scaleb(-2)),
            "word": column(pa.string(), lambda i: "abc"[i % 3] * (i % 5)),
            "text": column(pa.string(), lambda i: "same" if i < 400 else f"{'é' * (i % 90)}{i}"),
            "numbers": column(pa.list_(pa.int64()), lambda i: [i * 1000 + k for k in range(i % 9)]),
        }
    )
    pq.write_table(table, cenote.folder / "in.parquet")
    cenote("write", "t", "in.parquet", "--create", *flags("--set", OPTIONS | {"parquet.page.size": 8000}))
    (path,) = cenote.table_path("t").glob("bucket-0/*.parquet")
    group = pq.read_metadata(path).row_group(0)
    assert "DELTA_BINARY_PACKED" in group.column(2).encodings
    assert {"RLE_DICTIONARY", "DELTA_LENGTH_BYTE_ARRAY"} <= set(group.column(6).encodings)
    return [row | {"price": None if row["price"] is None else str(row["price"])} for row in table.to_pylist()]


def test_peers_read_every_encoding(cenote, peer):
    rows = write_table(cenote)
    assert_same_rows(peer.read("t"), rows)


def test_java_finds_rows_through_the_page_indexes(cenote, java):
    rows = write_table(cenote)
    names = ("id", "short", "wrapping", "wide", "price", "text")
    keys = [{name: row[name]} for row in rows[450::311] for name in names]
    for key, found in zip(keys, java.lookup("t", keys), strict=True):
        assert_same_rows(found, [row for row in rows if key.items() <= row.items()])
