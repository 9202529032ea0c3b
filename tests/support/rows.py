"""Rows in the JSON encoding of `cenote read --format jsonl`, and how to compare them."""

import json
import math
from collections import Counter


def parse_json(text):
    """Like json.loads, but -0 keeps its sign."""
    return json.loads(text, parse_int=lambda digits: -0.0 if digits == "-0" else int(digits))


def parse_json_lines(text):
    return [parse_json(line) for line in text.split("\n") if line]


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def comparable(value):
    """A hashable form in which an object equals its list of pairs, true is not 1, and -0.0 is not 0.0."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return tuple(map(comparable, value))
    if isinstance(value, bool):
        return ("boolean", value)
    if isinstance(value, float) and value == 0 and math.copysign(1, value) < 0:
        return ("float", "-0.0")
    return value


def assert_same_rows(actual, expected):
    """The same rows, each as often, in any order."""
    __tracebackhide__ = True
    have, want = Counter(map(comparable, actual)), Counter(map(comparable, expected))
    if have == want:
        return
    missing, unexpected = list((want - have).elements()), list((have - want).elements())
    lines = [f"{len(actual)} rows where {len(expected)} were expected"]
    if missing and unexpected:
        nearest = max(unexpected, key=lambda row: len(set(row) & set(missing[0])))
        lines.append(f"expected {[cell for cell in missing[0] if cell not in nearest]}")
        lines.append(f"but got  {[cell for cell in nearest if cell not in missing[0]]}")
    lines += [f"{len(missing)} missing: {missing[:3]}"[:1000], f"{len(unexpected)} unexpected: {unexpected[:3]}"[:1000]]
    raise AssertionError("\n".join(lines))


def records(columns, *values):
    """records("id v", (1, "a"), (2, "b")) gives those two rows. A row of one column needs no tuple."""
    names = columns.split()
    return [dict(zip(names, row if len(names) > 1 else [row], strict=True)) for row in values]
