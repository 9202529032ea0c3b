"""Converts between Arrow data and rows in the JSON encoding of `cenote read --format jsonl`, with maps as pairs."""

import datetime
import decimal
import math

import numpy
import pyarrow as pa

EPOCH = datetime.datetime(1970, 1, 1)
FRACTION_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def is_binary(kind):
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)


def parse_ticks(text, kind):
    """Python's own types stop at microseconds, so times travel as whole numbers."""
    whole, _, fraction = text.removesuffix("Z").partition(".")
    moment = datetime.datetime.fromisoformat(f"1970-01-01T{whole}" if pa.types.is_time(kind) else whole)
    digits = FRACTION_DIGITS[kind.unit]
    return (moment - EPOCH) // datetime.timedelta(seconds=1) * 10**digits + int("0" + fraction.ljust(digits, "0"))


def format_ticks(ticks, kind):
    digits = FRACTION_DIGITS[kind.unit]
    seconds, fraction = divmod(ticks, 10**digits)
    moment = EPOCH + datetime.timedelta(seconds=seconds)
    text = (moment.time() if pa.types.is_time(kind) else moment).isoformat()
    if fraction:
        text += f".{fraction:0{digits}}".rstrip("0")
    return text + "Z" if getattr(kind, "tz", None) else text


def decode(value, kind):
    """A JSON value as something that pyarrow accepts for that type."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: decode(value.get(field.name), field.type) for field in kind}
    if pa.types.is_map(kind):
        pairs = value.items() if isinstance(value, dict) else value
        return [(decode(key, kind.key_type), decode(item, kind.item_type)) for key, item in pairs]
    if pa.types.is_nested(kind):
        return [decode(item, kind.value_type) for item in value]
    if pa.types.is_date(kind):
        return datetime.date.fromisoformat(value)
    if pa.types.is_temporal(kind):
        return parse_ticks(value, kind)
    if pa.types.is_decimal(kind):
        return decimal.Decimal(value)
    if pa.types.is_floating(kind):
        return float(value)
    return bytes.fromhex(value) if is_binary(kind) else value


def encode_float(number, kind):
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return float(str(numpy.float32(number))) if pa.types.is_float32(kind) else number


def encode(scalar):
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(kind):
        return {field.name: encode(scalar[field.name]) for field in kind}
    if pa.types.is_map(kind):
        return [[encode(entry[0]), encode(entry[1])] for entry in scalar.values]
    if pa.types.is_nested(kind):
        return [encode(item) for item in scalar.values]
    if pa.types.is_date(kind):
        return scalar.as_py().isoformat()
    if pa.types.is_temporal(kind):
        return format_ticks(scalar.value, kind)
    if pa.types.is_decimal(kind):
        return f"{scalar.as_py():.{kind.scale}f}"
    if pa.types.is_floating(kind):
        return encode_float(scalar.as_py(), kind)
    return scalar.as_py().hex() if is_binary(kind) else scalar.as_py()


def to_arrow(rows, schema):
    columns = [pa.array([decode(row.get(field.name), field.type) for row in rows], field.type) for field in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def from_arrow(data):
    """The rows of a table or a record batch."""
    return [dict(zip(data.schema.names, map(encode, row), strict=True)) for row in zip(*data.columns, strict=True)]
