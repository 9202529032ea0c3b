"""Turns a schema in the command's SQL spelling into the JSON form of a Paimon schema file, which every peer reads."""

import itertools
import re


def split_at_commas(text):
    """Splits at the commas that are outside all brackets and backticks."""
    parts, depth, quoted = [""], 0, False
    for character in text:
        quoted ^= character == "`"
        if not quoted:
            depth += (character in "<(") - (character in ">)")
        if character == "," and depth == 0 and not quoted:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def parse_fields(text, ids=None):
    ids = ids or itertools.count()
    columns = [re.fullmatch(r"(`[^`]+`|\S+)\s+(.+)", part, re.DOTALL).groups() for part in split_at_commas(text)]
    return [{"id": next(ids), "name": name.strip("`"), "type": parse_type(kind, ids)} for name, kind in columns]


def parse_type(text, ids=None):
    if vector := re.fullmatch(r"VECTOR<(\w+), (\d+)>", text):
        return {"type": "VECTOR", "element": vector[1], "length": int(vector[2])}
    nested = re.fullmatch(r"(ARRAY|MULTISET|MAP|ROW)<(.+)>( NOT NULL)?", text, re.DOTALL)
    if not nested:
        return text
    ids = ids or itertools.count()
    kind, inside, not_null = nested.groups(default="")
    if kind == "ROW":
        parts = {"fields": parse_fields(inside, ids)}
    else:
        names = ["key", "value"] if kind == "MAP" else ["element"]
        parts = {name: parse_type(part, ids) for name, part in zip(names, split_at_commas(inside), strict=True)}
    return {"type": kind + not_null, **parts}
