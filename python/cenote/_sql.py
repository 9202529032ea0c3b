"""Python values as the text that the library's SQL and options take."""

import math
import numbers
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

from cenote.errors import InvalidError


def name(column: str) -> str:
    return "`" + column.replace("`", "``") + "`"


def text(value: object) -> str:
    """The value as it is spelled without quotes: in a partition, or as a time to travel to."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return (value.astimezone(timezone.utc) if value.tzinfo else value).isoformat(" ")
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Real | date | time):
        return str(value)
    raise TypeError(f"expected text, a number, a date or a time, not {type(value).__name__}")


def literal(value: object) -> str:
    if type(value).__module__ == "numpy":
        value = str(value) if type(value).__name__ == "datetime64" else value.item()  # type: ignore[attr-defined]
    if value is None:
        return "NULL"
    if isinstance(value, bytes | bytearray):
        return f"X'{value.hex()}'"
    if isinstance(value, float) and not math.isfinite(value):
        return "'NaN'" if math.isnan(value) else "'Infinity'" if value > 0 else "'-Infinity'"
    if isinstance(value, numbers.Real | Decimal):
        return text(value)
    return "'" + text(value).replace("'", "''") + "'"


def milliseconds(duration: timedelta, argument: str) -> int:
    if not isinstance(duration, timedelta):
        raise TypeError(f"{argument}: expected a datetime.timedelta, not {type(duration).__name__}")
    if duration < timedelta(0):
        raise InvalidError(f"{argument} cannot be negative")
    return -(-duration // timedelta(milliseconds=1))
