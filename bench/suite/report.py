"""Repeats measurements, and shows their medians."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from .tools import RESULTS, say

PER_CPU = "Events per CPU-second"
PER_WALL = "Per wall second"
MEMORY = "Peak MiB"
FIRST_OUTPUT = "First output, ms"

Figures = dict[str, float]
Table = dict[str, Figures]


@dataclass(frozen=True)
class Options:
    runs: int
    scale: float
    only: str

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)

    def wants(self, name: str) -> bool:
        return self.only in name

    def medians(self, rows: Mapping[str, Callable[[], Figures]]) -> Table:
        """The rows take turns, so that a slow spell of the machine hits them alike."""
        runs: dict[str, list[Figures]] = {name: [] for name in rows if self.wants(name)}
        for _ in range(self.runs):
            for name, results in runs.items():
                results.append(rows[name]())
                say(f"{name}: {'; '.join(rounded(value) for value in results[-1].values())}")
        return {
            name: {key: statistics.median(run[key] for run in results) for key in results[0]}
            for name, results in runs.items()
        }


def throughput(events: float, cpu_seconds: float, seconds: float, memory_mib: float) -> Figures:
    return {PER_CPU: events / cpu_seconds, PER_WALL: events / seconds, MEMORY: memory_mib}


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def add_ratios(table: Table, own: str, peers: Sequence[str]) -> None:
    for peer in peers:
        if own in table and peer in table:
            for column, title in ((PER_CPU, "weir's lead, CPU"), (PER_WALL, "weir's lead, wall")):
                table[peer][title] = table[own][column] / table[peer][column]


def print_table(title: str, table: Table) -> None:
    columns = list(dict.fromkeys(column for figures in table.values() for column in figures))
    print(f"\n| {' | '.join([title, *columns])} |\n|---{'|--:' * len(columns)}|")
    for name, figures in table.items():
        cells = [rounded(figures[column]) if column in figures else "" for column in columns]
        print(f"| {' | '.join([name, *cells])} |", flush=True)


def draw_chart(table: Table, file_name: str) -> None:
    """Prints bars, and writes the same as SVG."""
    rates = {name: figures[PER_CPU] for name, figures in table.items()}
    row_height, label_width, bar_width = 28, 210, 400
    shapes = [f'<text x="8" y="20" font-weight="bold">{PER_CPU}</text>']
    print()
    for row, (name, rate) in enumerate(rates.items(), start=1):
        share = rate / max(rates.values())
        print(f"{name:<26}{'█' * round(50 * share)} {rounded(rate)}")
        top, end = row * row_height + 4, label_width + share * bar_width
        shapes += [
            f'<text x="8" y="{top + 15}">{escape(name)}</text>',
            f'<rect x="{label_width}" y="{top}" width="{end - label_width:.0f}" height="20"'
            f' fill="{"#0b7285" if name == "weir" else "#adb5bd"}"/>',
            f'<text x="{end + 6:.0f}" y="{top + 15}">{rounded(rate)}</text>',
        ]
    (RESULTS / file_name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{label_width + bar_width + 90}"'
        f' height="{(len(rates) + 1) * row_height + 8}" font-family="sans-serif" font-size="14">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
    say(f"The chart is in {RESULTS / file_name}")
