"""The results as Markdown tables and as a chart."""

import math
import platform
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bench.cases import Case, Target
from bench.race import Result
from bench.scaling import MIB, Finding

COLOURS = ("#1f6feb", "#bf6a02", "#1a7f37")


@dataclass(frozen=True)
class Row:
    case: Case
    data: str
    target: Target
    ours: Result
    rival: Result

    @property
    def ratio(self) -> float:
        return self.rival.seconds / self.ours.seconds

    @property
    def title(self) -> str:
        return self.case.title + (", against no merge" if self.target is not self.case.targets[0] else "")


def rows_of(case: Case, data: str, results: list[Result]) -> Iterator[Row]:
    for target in case.targets:
        rivals = [result for result in results if result.timings and result.contender in target.rivals]
        if rivals:
            yield Row(case, data, target, results[0], min(rivals, key=lambda result: result.seconds))


def figure(value: float, rounding: Callable[[float], int] = round) -> str:
    """To three digits. A figure that has a bar is rounded toward missing it, so that no miss looks like a hit."""
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{rounding(value * 10**decimals) / 10**decimals:,.{decimals}f}"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def cost(result: Result) -> str:
    lost, kept = sum(each.lost for each in result.timings), sum(each.count for each in result.timings)
    losses = f", lost {lost} of {lost + kept}" if lost else ""
    return f"{duration(result.seconds)}, {result.peak_bytes / MIB:,.0f} MiB{losses}"


def detail(result: Result, ours: Result) -> str:
    """One line of the log."""
    if result.dropped:
        return f"  {result.contender:22} {' '.join(result.dropped.split())[-300:]}"
    label = f"{result.contender} {result.timings[0].version}"
    line = f"  {label:22} {result.seconds / ours.seconds:7.2f}x  {cost(result)}, {len(result.timings)} runs"
    if result.written_bytes:
        line += f", wrote {result.written_bytes / MIB:.1f} MiB"
    if counts := sorted({timing.count for timing in result.timings} - {0}):
        line += f", counted {', '.join(map(str, counts))}"
    return line + (f", zstd alone {duration(result.floor_seconds)}" if result.floor_seconds else "")


def grouped(rows: list[Row]) -> dict[str, list[Row]]:
    return {title: [row for row in rows if row.title == title] for title in dict.fromkeys(row.title for row in rows)}


def ratio_table(rows: list[Row]) -> Iterator[str]:
    yield "| Work | Data | Cenote | zstd alone | Fastest rival | Its cost | Ratio | Bar | Goal |"
    yield "|---|---|---|---|---|---|---|---|---|"
    for title, group in grouped(rows).items():
        for row in group:
            floor = duration(row.ours.floor_seconds) if row.ours.floor_seconds else ""
            ratio, is_met = f"{figure(row.ratio, math.floor)}x", row.ratio >= row.target.bar
            if row.target.most_size < math.inf:
                size = row.ours.written_bytes / row.rival.written_bytes
                ratio, is_met = f"{ratio} (size {size:.2f})", is_met and size <= row.target.most_size
            if not is_met:
                ratio = f"**{ratio}, missed**"
            cells = [title if row is group[0] else "", row.data, cost(row.ours), floor, row.rival.contender]
            yield (
                "| " + " | ".join([*cells, cost(row.rival), ratio, f"{row.target.bar}x", f"{row.target.goal}x"]) + " |"
            )


def scaling_cell(finding: Finding) -> str:
    text = figure(finding.value, math.floor if finding.at_least else math.ceil) + finding.unit
    if not finding.met:
        text = f"**{text}, missed**"
    return text + (f" ({duration(finding.cost.seconds)}, {finding.cost.peak_mib:,.0f} MiB)" if finding.cost else "")


def scaling_table(findings: dict[str, list[Finding]]) -> Iterator[str]:
    yield f"| Scaling | {' | '.join(findings)} | Bar |"
    yield "|---" * (len(findings) + 2) + "|"
    for same in zip(*findings.values(), strict=True):
        bar = f"{'at least' if same[0].at_least else 'at most'} {same[0].limit}{same[0].unit}"
        yield f"| {same[0].title} | {' | '.join(map(scaling_cell, same))} | {bar} |"


def conditions(results: list[Result], threads: int, runs: int) -> str:
    versions = {result.contender: result.timings[0].version for result in results if result.timings}
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    memory_gib = int(re.findall(r"MemTotal:\s*(\d+)", Path("/proc/meminfo").read_text())[0]) / MIB
    programs = ", ".join(f"{name} {version}" for name, version in versions.items())
    return (
        f"{threads} threads of {models[0]}, {memory_gib:.0f} GiB, {platform.system()}; median of {runs}.\n{programs}."
    )


def chart(rows: list[Row]) -> str:
    """Each ratio as a dot on a logarithmic axis, with a stroke at its bar."""
    groups, left, width, step, least, most = grouped(rows), 290, 480, 22, 0.5, 500
    height = step * (len(groups) + 3)

    def x(ratio: float) -> str:
        return f"{left + width * math.log(min(max(ratio, least), most) / least) / math.log(most / least):.1f}"

    parts = [f'<rect width="{left + width + 30}" height="{height}" fill="#fff"/>']
    for tick in (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500):
        parts.append(f'<path d="M{x(tick)} {step + 8}V{height - step}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x(tick)}" y="{height - 6}" text-anchor="middle">{tick}x</text>')
    names = list(dict.fromkeys(row.data for row in rows))
    for i, name in enumerate(names):
        parts.append(f'<text x="{left + 90 * i}" y="18" fill="{COLOURS[i]}">● {name}</text>')
    parts.append(f'<text x="{left + 90 * len(names)}" y="18" fill="#cf222e">| bar</text>')
    for i, (title, group) in enumerate(groups.items()):
        y = step * (i + 2)
        parts.append(f'<text x="{left - 10}" y="{y + 4}" text-anchor="end">{escape(title)}</text>')
        parts.append(f'<path d="M{x(group[0].target.bar)} {y - 8}v16" stroke="#cf222e" stroke-width="2"/>')
        for row in group:
            parts.append(f'<circle cx="{x(row.ratio)}" cy="{y}" r="4" fill="{COLOURS[names.index(row.data)]}"/>')
    size = f'viewBox="0 0 {left + width + 30} {height}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
