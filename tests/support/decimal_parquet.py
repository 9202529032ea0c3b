"""Writes a DECIMAL(9,2) column in a chosen Parquet physical type. No library at hand lets its caller choose."""

import struct

PHYSICAL_TYPES = {"INT32": 1, "INT64": 2, "BYTE_ARRAY": 6, "FIXED_LEN_BYTE_ARRAY": 7}
FIXED_LENGTH = 5


class I64(int):
    """A Thrift i64. A plain int is an i32, a dict from field id to value is a struct."""


THRIFT_TYPES = {int: 5, I64: 6, bytes: 8, list: 9, dict: 12}


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def thrift(value):
    """The compact protocol, for numbers that are not negative, short lists and small steps between field ids."""
    if isinstance(value, int):
        return varint(value << 1)
    if isinstance(value, bytes):
        return varint(len(value)) + value
    if isinstance(value, list):
        return bytes([len(value) << 4 | THRIFT_TYPES[type(value[0])]]) + b"".join(map(thrift, value))
    encoded, previous = b"", 0
    for field, item in sorted(value.items()):
        encoded += bytes([(field - previous) << 4 | THRIFT_TYPES[type(item)]]) + thrift(item)
        previous = field
    return encoded + b"\0"


def value_bytes(unscaled, physical):
    if physical in ("INT32", "INT64"):
        return struct.pack("<i" if physical == "INT32" else "<q", unscaled)
    length = FIXED_LENGTH if physical == "FIXED_LEN_BYTE_ARRAY" else unscaled.bit_length() // 8 + 1
    return unscaled.to_bytes(length, "big", signed=True)


def decimal_file(name, unscaled_values, physical, size):
    """A file of one required column, with statistics, padded to exactly `size` bytes."""
    values = [value_bytes(value, physical) for value in unscaled_values]
    if physical == "BYTE_ARRAY":
        values = [struct.pack("<I", len(value)) + value for value in values]
    body, count = b"".join(values), len(values)
    page = thrift({1: 0, 2: len(body), 3: len(body), 5: {1: count, 2: 0, 3: 3, 4: 3}}) + body

    code, page_size = PHYSICAL_TYPES[physical], I64(len(page))
    bounds = {3: I64(0), 5: value_bytes(max(unscaled_values), physical), 6: value_bytes(min(unscaled_values), physical)}
    chunk = {
        1: code,
        2: [0],
        3: [name.encode()],
        4: 0,
        5: I64(count),
        6: page_size,
        7: page_size,
        9: I64(4),
        12: bounds,
    }
    column = {1: code, 3: 0, 4: name.encode(), 6: 5, 7: 2, 8: 9, 9: 0}
    if physical == "FIXED_LEN_BYTE_ARRAY":
        column[2] = FIXED_LENGTH
    row_group = {1: [{2: I64(4), 3: chunk}], 2: page_size, 3: I64(count)}
    footer = thrift({1: 1, 2: [{4: b"table", 5: 1}, column], 3: I64(count), 4: [row_group], 7: [{1: {}}]})

    tail = footer + struct.pack("<I", len(footer)) + b"PAR1"
    content = (b"PAR1" + page).ljust(size - len(tail), b"\0") + tail
    assert len(content) == size, "the file is already larger than asked"
    return content
