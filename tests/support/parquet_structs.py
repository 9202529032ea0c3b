"""The Thrift structs of a Parquet file that pyarrow does not show, as dictionaries keyed by field number."""

import io


def varint(stream):
    value = shift = 0
    while True:
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value


def read_value(stream, kind):
    if kind in (1, 2):
        return stream.read(1) == b"\x01"
    if kind == 3:
        return stream.read(1)[0]
    if kind in (4, 5, 6):
        value = varint(stream)
        return (value >> 1) ^ -(value & 1)
    if kind == 8:
        return stream.read(varint(stream))
    if kind == 9:
        count, item = divmod(stream.read(1)[0], 16)
        return [read_value(stream, item) for _ in range(varint(stream) if count == 15 else count)]
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else read_value(stream, 4)
        fields[number] = kind == 1 if kind in (1, 2) else read_value(stream, kind)
    return fields


def struct_at(data, offset):
    """The struct that starts at `offset`, and where it ends."""
    stream = io.BytesIO(data)
    stream.seek(offset)
    return read_value(stream, 12), stream.tell()


def footer(data):
    return struct_at(data, len(data) - 8 - int.from_bytes(data[-8:-4], "little"))[0]
