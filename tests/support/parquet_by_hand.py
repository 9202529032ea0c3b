"""Lays out small Parquet files field by field, in forms that no current writer makes.

A Thrift struct is a dict from field id to value. Every integer is sent as an i64, which compact readers accept.
"""

import struct
from dataclasses import dataclass, field

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
UTF8, MAP, MAP_KEY_VALUE, LIST, DECIMAL, UINT_32, INT_8 = 0, 1, 2, 3, 5, 13, 15
RLE, BIT_PACKED = 3, 4


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def type_code(value):
    if isinstance(value, bool):
        return 1 if value else 2
    return {int: 6, bytes: 8, list: 9, dict: 12}[type(value)]


def thrift(value):
    if isinstance(value, bool):
        return bytes([type_code(value)])
    if isinstance(value, int):
        return varint(value << 1 ^ value >> 63)
    if isinstance(value, bytes):
        return varint(len(value)) + value
    if isinstance(value, list):
        return bytes([0xF0 | type_code(value[0] if value else {})]) + varint(len(value)) + b"".join(map(thrift, value))
    fields = (
        bytes([type_code(item)]) + thrift(number) + (b"" if isinstance(item, bool) else thrift(item))
        for number, item in value.items()
        if item is not None
    )
    return b"".join(fields) + b"\0"


def leaf(name, physical, repetition=REQUIRED, converted=None, length=None, precision=None, scale=None):
    return [{1: physical, 2: length, 3: repetition, 4: name.encode(), 6: converted, 7: scale, 8: precision}]


def group(name, repetition, *children, converted=None):
    element = {3: repetition, 4: name.encode(), 5: len(children), 6: converted}
    return [element, *(part for child in children for part in child)]


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def strings(*values):
    return b"".join(ints(len(value)) + value for value in values)


def runs(levels):
    """Levels of up to eight bits, each as a run of its own."""
    return b"" if levels is None else strings(b"".join(bytes([2, level]) for level in levels))


def page(count, values, repetitions=None, definitions=None, level_encoding=RLE):
    body = runs(repetitions) + runs(definitions) + values
    header = {1: 0, 2: len(body), 3: len(body), 5: {1: count, 2: 0, 3: level_encoding, 4: level_encoding}}
    return count, thrift(header) + body


@dataclass
class Chunk:
    pages: list
    statistics: dict | None = None
    column_index: dict | None = None  # brings an offset index with it, for a column that is not repeated
    overrides: dict = field(default_factory=dict)


def lay_out_chunk(data, physical, chunk):
    start, places, count = len(data), [], 0
    for entries, stored in chunk.pages:
        places.append({1: len(data), 2: len(stored), 3: count})
        data += stored
        count += entries
    size = len(data) - start
    metadata = {1: physical, 2: [0], 3: [b"c"], 4: 0, 5: count, 6: size, 7: size, 9: start, 12: chunk.statistics}
    result = {2: start, 3: metadata | chunk.overrides}
    if chunk.column_index:
        for number, index in ((4, {1: places}), (6, chunk.column_index)):
            result |= {number: len(data), number + 1: len(thrift(index))}
            data += thrift(index)
    return result


def parquet_file(columns, row_count, chunks, created_by=b"by hand", column_orders=True):
    """One row group, with a chunk for each leaf of the columns."""
    schema = group("schema", None, *columns)
    data = bytearray(b"PAR1")
    types = [element[1] for element in schema if 1 in element]
    stored = [lay_out_chunk(data, physical, chunk) for physical, chunk in zip(types, chunks, strict=True)]
    orders = [{1: {}}] * len(chunks) if column_orders else None
    footer = thrift({1: 1, 2: schema, 3: row_count, 4: [{1: stored, 2: 0, 3: row_count}], 6: created_by, 7: orders})
    return bytes(data) + footer + ints(len(footer)) + b"PAR1"
