"""Python values as Arrow arrays.

Values keep the types that they have, so that the library's cast can refuse a loss. The table's type only tells a map
from a row. pyarrow infers the rest, except where it would drop a time of day or nanoseconds.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow

from cenote._optional import is_instance
from cenote.errors import InvalidError

_CONVERSION_ERRORS = (ValueError, TypeError, OverflowError, NotImplementedError)


def _offsets(groups: Sequence[Any]) -> Any:
    """A null offset makes a null list."""
    ends = [0, *itertools.accumulate(0 if group is None else len(group) for group in groups)]
    starts = [None if group is None else start for group, start in zip(groups, ends, strict=False)]
    return pyarrow.array([*starts, ends[-1]], pyarrow.int32())


class _Converter:
    def __init__(self, from_pandas: bool) -> None:
        self._from_pandas = from_pandas  # NaN is null

    def array(self, values: Sequence[Any], target: Any) -> Any:
        kinds = set(map(type, values)) - {type(None)}
        containers = {kind for kind in kinds if issubclass(kind, Mapping | list | tuple) or kind.__name__ == "ndarray"}
        if not containers:
            return self._scalars(values, kinds)
        if containers != kinds:
            others = pyarrow.array(
                [each for each in values if type(each) not in containers], from_pandas=self._from_pandas
            )
            if others.null_count < len(others):
                raise TypeError("it mixes lists or dicts with other values")
            values = [value if type(value) in containers else None for value in values]
        if isinstance(target, pyarrow.MapType):
            return self._maps(values, target)
        mappings = {kind for kind in containers if issubclass(kind, Mapping)}
        if mappings and mappings != containers:
            raise TypeError("it mixes lists and dicts")
        return self._rows(values, target) if mappings else self._lists(values, target)

    def _scalars(self, values: Sequence[Any], kinds: set[type]) -> Any:
        kind = None
        if any(issubclass(each, datetime) for each in kinds):
            if date in kinds:
                values = [datetime.combine(value, time()) if type(value) is date else value for value in values]
            if kinds != {datetime} and any(getattr(value, "nanosecond", 0) > 0 for value in values):
                kind = pyarrow.timestamp("ns", "UTC" if any(getattr(v, "tzinfo", None) for v in values) else None)
        if any(issubclass(each, time) for each in kinds) and any(getattr(v, "tzinfo", None) for v in values):
            raise ValueError("Paimon has no type for a time of day with a zone")
        try:
            return pyarrow.array(values, kind, from_pandas=self._from_pandas)
        except OverflowError:
            if not kinds <= {int, Decimal}:
                raise
            return pyarrow.array([None if value is None else Decimal(value) for value in values])

    def _lists(self, values: Sequence[Any], target: Any) -> Any:
        items = [item for value in values if value is not None for item in value]
        return pyarrow.ListArray.from_arrays(_offsets(values), self.array(items, getattr(target, "value_type", None)))

    def _maps(self, values: Sequence[Any], target: Any) -> Any:
        entries = [
            entry
            for value in values
            if value is not None
            for entry in (value.items() if isinstance(value, Mapping) else value)
        ]
        if not all(isinstance(entry, tuple | list) and len(entry) == 2 for entry in entries):
            raise TypeError("a map is a dict, or a list of (key, value) pairs")
        keys = (
            self.array([key for key, _ in entries], target.key_type) if entries else pyarrow.array([], target.key_type)
        )
        if keys.null_count:
            raise ValueError("a map's key cannot be null")
        items = self.array([item for _, item in entries], target.item_type)
        return pyarrow.MapArray.from_arrays(_offsets(values), keys, items)

    def _rows(self, values: Sequence[Any], target: Any) -> Any:
        types = {field.name: field.type for field in target} if isinstance(target, pyarrow.StructType) else {}
        names = list(dict.fromkeys(name for value in values if value is not None for name in value))
        if not all(isinstance(name, str) for name in names):
            raise TypeError("a dict whose keys are not text needs a column of type MAP")
        if not names:
            return pyarrow.array(values)
        fields = [self.array([None if v is None else v.get(name) for v in values], types.get(name)) for name in names]
        return pyarrow.StructArray.from_arrays(fields, names, mask=pyarrow.array([value is None for value in values]))


def _column(name: str, values: Any, target: Any) -> Any:
    from_pandas = is_instance(values, "pandas", "Series")
    try:
        if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__iter__"):
            raise TypeError("expected a list of values")
        if isinstance(values, pyarrow.Array | pyarrow.ChunkedArray):
            return values
        if is_instance(getattr(values, "dtype", None), "pandas", "PeriodDtype"):
            raise TypeError("Paimon has no type for a pandas Period")
        if str(getattr(values, "dtype", "object")).lower() != "object":
            return values.to_arrow() if is_instance(values, "polars", "Series") else pyarrow.array(values)
        return _Converter(from_pandas).array(list(values), target)
    except _CONVERSION_ERRORS as error:
        raise InvalidError(str(error), f"column '{name}'") from error


def table_of(columns: Iterable[tuple[object, Any]], schema: Any) -> Any:
    """`columns` are names and values. `schema` is that of the table that they are meant for, or empty."""
    types = {field.name.lower(): field.type for field in schema} | {field.name: field.type for field in schema}
    given = ((str(name), values) for name, values in columns)
    named = [(name, _column(name, values, types.get(name, types.get(name.lower())))) for name, values in given]
    for name, array in named:
        if len(array) != len(named[0][1]):
            raise InvalidError(
                f"it has {len(array)} values, but '{named[0][0]}' has {len(named[0][1])}", f"column '{name}'"
            )
    return pyarrow.Table.from_arrays([array for _, array in named], [name for name, _ in named])
