"""Draws STUDY.png beside the scaling.csv that is given."""

import csv
import sys
import textwrap
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

Row = dict[str, str]

# A column, its label and the factor to that unit.
PANELS = [
    ("seconds", "Solve, s", 1),
    ("efficiency", "Efficiency, %", 100),
    ("bytes_per_rank", "Memory per rank, MB", 1e-6),
    ("communication_share", "Communication, % of the solve", 100),
]
LEGEND_COLUMNS = 125  # The characters that fit across the figure.


def by_solver(rows: list[Row]) -> list[list[Row]]:
    solvers = dict.fromkeys(row["solver"] for row in rows)
    return [[row for row in rows if row["solver"] == solver] for solver in solvers]


def ideal_values(runs: list[Row], first_value: float) -> list[float]:
    """Ideally, time and memory are proportional to a rank's share of the vertices."""
    shares = [int(run["vertices"]) / int(run["ranks"]) for run in runs]
    return [first_value * share / shares[0] for share in shares]


def draw_panel(axes: Axes, rows: list[Row], column: str, factor: float) -> None:
    for index, runs in enumerate(by_solver(rows)):
        ranks = [int(run["ranks"]) for run in runs]
        values = [float(run[column]) * factor for run in runs]
        crowded = [i for i, run in enumerate(runs) if run["oversubscribed"] == "True"]
        axes.plot(ranks, values, "o-", color=f"C{index}")
        axes.plot(ranks, values, "o", markevery=crowded, color=f"C{index}", mfc="white")
        if factor != 100:
            axes.plot(ranks, ideal_values(runs, values[0]), "--", color=f"C{index}", linewidth=1)
    if column == "efficiency":
        axes.axhline(100, linestyle="--", color="black", linewidth=1)
    counts = sorted({int(row["ranks"]) for row in rows})
    axes.set_xscale("log", base=2)
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.set_xlabel("Ranks")
    if factor == 100:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    else:
        axes.set_yscale("log")


def describe_problem(runs: list[Row]) -> str:
    """The command and its size; where the problem grows, also the largest input."""
    first, last = runs[0], runs[-1]
    text = f"{first['solver']} {first['arguments']}: {int(first['vertices']):,} vertices"
    if last["arguments"] != first["arguments"]:
        text += f", growing to {int(last['vertices']):,} in {last['arguments'].split()[0]}"
    return textwrap.fill(text, LEGEND_COLUMNS).replace("$", r"\$")  # Dollars would start TeX.


def legend_entries(rows: list[Row]) -> list[Line2D]:
    entries = [
        Line2D([], [], marker="o", color=f"C{index}", label=describe_problem(runs))
        for index, runs in enumerate(by_solver(rows))
    ]
    ideal = "Ideal: time and memory follow a rank's share of the vertices"
    entries.append(Line2D([], [], linestyle="--", color="black", linewidth=1, label=ideal))
    if any(row["oversubscribed"] == "True" for row in rows):
        crowded = "More ranks than cores, so the time says nothing about scaling"
        entries.append(Line2D([], [], ls="", marker="o", color="black", mfc="white", label=crowded))
    return entries


def draw(rows: list[Row], study: str) -> Figure:
    entries = legend_entries(rows)
    legend_inches = 0.21 * sum(len(str(entry.get_label()).splitlines()) for entry in entries) + 0.2
    figure = Figure(figsize=(10, 7 + legend_inches), layout="constrained")
    panels, key = figure.subfigures(2, height_ratios=[7, legend_inches], squeeze=False).flat
    for place, (column, label, factor) in enumerate(PANELS, 1):
        draw_panel(panels.add_subplot(2, 2, place, ylabel=label), rows, column, factor)
    key.legend(handles=entries, loc="center", fontsize=9, frameon=False)
    panels.suptitle(f"{study.capitalize()} scaling, back end {rows[0]['backend']}")
    return figure


def main(path: Path) -> None:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for study in {row["study"] for row in rows}:
        own = [row for row in rows if row["study"] == study]
        draw(own, study).savefig(path.with_name(f"{study}.png"))
    print(f"The table and the plots are in {path.parent}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
