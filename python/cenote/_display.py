"""Rows as aligned text and as HTML, for `repr` and notebooks."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

_MAX_CELL = 60


def _cell(value: object) -> str:
    shown = "null" if value is None else str(value)
    shown = "".join(character if character.isprintable() else repr(character)[1:-1] for character in shown[:200])
    return shown if len(shown) <= _MAX_CELL else shown[: _MAX_CELL - 1] + "…"


def as_text(names: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    lines = [[_cell(name) for name in names], *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def as_html(caption: str, names: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    def line(tag: str, values: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(_cell(value))}</{tag}>" for value in values) + "</tr>"

    body = "".join(line("td", [row.get(name) for name in names]) for row in rows)
    heading = f"<p><code>{html.escape(caption)}</code></p>" if caption else ""
    return f"{heading}<table><thead>{line('th', names)}</thead><tbody>{body}</tbody></table>"
