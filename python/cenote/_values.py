"""Finishes the values of a column that the extension gives as numbers, bytes or entries."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

from cenote.errors import InvalidError

_NANOSECONDS = {"m": 1_000_000, "u": 1_000, "n": 1}
_EPOCH = datetime(1970, 1, 1)


def _after(start: datetime, nanoseconds: int) -> datetime:
    if nanoseconds % 1000:
        raise InvalidError("a time has nanoseconds, which Python's datetime cannot hold; use to_arrow()")
    return start + timedelta(microseconds=nanoseconds // 1000)


def _converter(arrow_format: str) -> Callable[[Any], date | time | Decimal | list[tuple[Any, ...]]]:
    if arrow_format == "+m":
        return lambda entries: [tuple(entry.values()) for entry in entries]
    if arrow_format.startswith("d:"):
        scale = arrow_format.split(",")[1]
        return lambda raw: Decimal(f"{int.from_bytes(raw, 'little', signed=True)}E-{scale}")
    if arrow_format == "tdD":
        return lambda days: _EPOCH.date() + timedelta(days)
    unit = _NANOSECONDS[arrow_format[2]]
    if arrow_format.startswith("tt"):
        return lambda ticks: _after(_EPOCH, ticks * unit).time()
    start = _EPOCH if arrow_format.endswith(":") else _EPOCH.replace(tzinfo=timezone.utc)
    return lambda ticks: _after(start, ticks * unit)


def finish(arrow_format: str, values: list[Any]) -> list[Any]:
    convert = _converter(arrow_format)
    try:
        return [None if value is None else convert(value) for value in values]
    except OverflowError:
        raise InvalidError("a date is outside the years that Python's datetime can hold; use to_arrow()") from None
