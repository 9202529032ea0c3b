"""A scan as a lazy source of Polars, which asks it for columns, a filter and a number of rows.

Polars' filter is applied to every batch. What the scan gets is a SQL condition that keeps at least the same rows, so a
part that has no sure translation is left out of it.
"""

from __future__ import annotations

import contextlib
import io
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import polars
from polars.io.plugins import register_io_source

from cenote import _native, _sql
from cenote._rows import pull_all, pull_each

if TYPE_CHECKING:
    from cenote._scan import Scan

_BATCHES_IN_FRAME = 4
_OPERATORS = {"Eq": "=", "NotEq": "<>", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_JOINS = {"And": True, "LogicalAnd": True, "Or": False, "LogicalOr": False}  # whether it is a conjunction
_BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}


class _UntranslatableError(Exception):
    pass


def _spell(values: polars.Series, column: polars.DataType) -> list[str]:
    """Literals that compare with the column in SQL as the values do in Polars."""
    kind = values.dtype
    if values.has_nulls():
        raise _UntranslatableError
    if isinstance(kind, polars.Datetime) and kind == column:
        in_utc = values.dt.convert_time_zone("UTC") if kind.time_zone else values
        return [_sql.literal(text) for text in in_utc.dt.to_string("%Y-%m-%d %H:%M:%S%.9f")]
    if kind == column == polars.Date:
        return [_sql.literal(text) for text in values.dt.to_string("%Y-%m-%d")]
    is_exact = all(each.is_integer() or each.is_decimal() for each in (kind, column))
    # Polars has one zero, and Paimon two.
    is_plain_real = kind == column == polars.Float64 and (values.is_finite() & (values != 0)).all()
    if is_exact or is_plain_real or (kind == column and kind in (polars.String, polars.Binary, polars.Boolean)):
        return [_sql.literal(value) for value in values]
    raise _UntranslatableError


class _Translator:
    """Reads the JSON form of an expression."""

    def __init__(self, schema: Mapping[str, polars.DataType]) -> None:
        self._schema = schema

    def without_widening(self, node: Any) -> Any:
        """An integer compares alike in any width."""
        match node:
            case {"Cast": {"expr": {"Column": name} as column, "dtype": {"Literal": "Int64" | "Int128"}}}:
                return column if self._schema[name].is_integer() else node
        return node

    def condition(self, node: Any, wanted: bool = True) -> str | None:
        """Holds wherever the expression is `wanted`, and perhaps elsewhere. None holds everywhere."""
        match node:
            case {"BinaryExpr": {"left": left, "op": str(operator), "right": right}} if operator in _JOINS:
                parts = [self.condition(left, wanted), self.condition(right, wanted)]
                if _JOINS[operator] == wanted:
                    return " AND ".join(part for part in parts if part) or None
                return f"({parts[0]} OR {parts[1]})" if all(parts) else None
            case {"Function": {"function": {"Boolean": "Not"}, "input": [operand]}}:
                return self.condition(operand, not wanted)
        try:
            return f"({self._test(node)})" if wanted else f"NOT ({self._test(node)})"
        except _UntranslatableError:
            return None

    def _test(self, node: Any) -> str:
        match node:
            case {"Column": str(name)} if self._schema.get(name) == polars.Boolean:
                return f"{_sql.name(name)} = TRUE"
            case {"BinaryExpr": {"left": {"Column": name}, "op": str(op), "right": value}} if op in _OPERATORS:
                return self._compare(name, _OPERATORS[op], value)
            case {"BinaryExpr": {"left": value, "op": str(op), "right": {"Column": name}}} if op in _OPERATORS:
                return self._compare(name, _MIRRORED[_OPERATORS[op]], value)
            case {"Function": {"function": function, "input": [{"Column": name}, *operands]}}:
                return self._call(function, name, operands)
        raise _UntranslatableError

    def _call(self, function: Any, name: str, operands: list[Any]) -> str:
        column = _sql.name(name)
        match function, operands:
            case {"Boolean": "IsNull"}, []:
                return f"{column} IS NULL"
            case {"Boolean": "IsNotNull"}, []:
                return f"{column} IS NOT NULL"
            case {"Boolean": {"IsBetween": {"closed": closed}}}, [low, high] if closed in _BETWEEN:
                above, below = _BETWEEN[closed]
                return f"{self._compare(name, above, low)} AND {self._compare(name, below, high)}"
            case {"Boolean": {"IsIn": {"nulls_equal": False}}}, [operand]:
                members = self._constant(operand)
                if isinstance(members.dtype, polars.List) and members[0] is not None and len(members[0]):
                    return f"{column} IN ({', '.join(_spell(members[0], self._schema[name]))})"
            case {"StringExpr": "StartsWith"}, [operand] if self._schema[name] == polars.String:
                if isinstance(prefix := self._constant(operand)[0], str):
                    escaped = "".join("\\" + letter if letter in "\\%_" else letter for letter in prefix)
                    return f"{column} LIKE {_sql.literal(escaped + '%')}"
        raise _UntranslatableError

    def _compare(self, name: str, operator: str, value: Any) -> str:
        return f"{_sql.name(name)} {operator} {_spell(self._constant(value), self._schema[name])[0]}"

    @staticmethod
    def _constant(node: Any) -> polars.Series:
        """A literal, as one value. Polars reads it, since its encoding differs between versions."""
        if not isinstance(node, dict) or "Literal" not in node:
            raise _UntranslatableError
        values = polars.select(polars.Expr.deserialize(io.StringIO(json.dumps(node)), format="json")).to_series()
        if len(values) != 1:
            raise _UntranslatableError
        return values


def condition_of(predicate: polars.Expr, schema: Mapping[str, polars.DataType]) -> str | None:
    """SQL that holds for every row that the predicate keeps, or None."""
    translator = _Translator(schema)
    try:
        tree = json.loads(predicate.meta.serialize(format="json"), object_hook=translator.without_widening)
        return translator.condition(tree)
    except (polars.exceptions.PolarsError, RecursionError, KeyError):
        return None


def _open(scan: Scan, columns: list[str] | None, condition: str | None, rows: int | None) -> _native.Handle:
    selection = scan._selection
    limit = min((each for each in (rows, selection["limit"]) if each is not None), default=None)
    narrowed = {"columns": selection["columns"] if columns is None else columns, "limit": limit}
    # Polars' filter comes after both limits, and the scan's own before them.
    if condition and limit is None:
        where = f"({selection['where']}\n) AND {condition}" if selection["where"] else condition
        with contextlib.suppress(ValueError):  # a literal or a depth that the library's SQL does not take
            return scan._open(**narrowed, where=where)
    return scan._open(**narrowed)


def lazy_frame(scan: Scan) -> polars.LazyFrame:
    schema = polars.DataFrame(pull_all(scan._open(limit=0))).schema

    def source(
        columns: list[str] | None, predicate: polars.Expr | None, rows: int | None, _batch_rows: int | None
    ) -> Iterator[polars.DataFrame]:
        condition = None if predicate is None else condition_of(predicate, schema)
        for batch in pull_each(_open(scan, columns, condition, rows), _BATCHES_IN_FRAME):
            frame = polars.DataFrame(batch)
            yield frame if predicate is None else frame.filter(predicate)

    return register_io_source(source, schema=schema)
