"""Repairs, paths and a game loop on a Moving AI map, against halograph's own solve of the field."""

import json
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, run_timed

AGENTS = 10_000
BLOCKED_CELLS = 1_000

GAME = Path(__file__).with_name("route_game.py")
GAME_AGENTS = 5_000
GAME_TICKS = 200  # Few enough that most agents are still walking, and so are dearest.
OBSTACLES_A_TICK = 5


def map_rows(land: Path) -> list[str]:
    lines = land.read_text().split()
    return lines[lines.index("map") + 1 :]


def free_cells(land: Path) -> list[str]:
    rows = map_rows(land)
    return [f"{x} {y}" for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in ".GS"]


def draw_goal(bench: Bench, land: Path, cells: list[str], rng: random.Random) -> str:
    """Returns a cell that most others can reach."""
    while True:
        goal = rng.choice(cells)
        if 2 * bench.run("route", land, "--goal", goal)[0]["result"]["reached"] > len(cells):
            return goal


def measure(bench: Bench, land: Path, seed: int) -> tuple[float, float, float]:
    """Returns the seconds of the field, of the mean repair, and of field, tree and paths."""
    rng = random.Random(seed)
    cells = free_cells(land)
    agents, events = bench.scratch / "agents.txt", bench.scratch / "events.txt"
    goal = draw_goal(bench, land, cells, rng)
    blocked = rng.sample([cell for cell in cells if cell != goal], BLOCKED_CELLS)
    line = ["route", land, "--goal", goal, "--repeat", 5]
    agents.write_text("\n".join(rng.choices(cells, k=AGENTS)))
    events.write_text("".join(f"{tick} {cell} inf\n" for tick, cell in enumerate(blocked)))
    planned = bench.run(*line, "--agents", agents, "--verify")[0]["seconds"]
    repaired = bench.run(*line, "--events", events, "--verify")[0]["seconds"]
    routes = planned["solve"] + planned["parents"] + planned["paths"]
    return planned["solve"], repaired["repair"] / BLOCKED_CELLS, routes


def describe(bench: Bench, land: Path) -> str:
    runs = [measure(bench, land, seed) for seed in range(bench.runs)]
    field, repair, routes = (statistics.median(column) for column in zip(*runs, strict=True))
    return (
        f"{land.name}: the field takes {1e3 * field:.2f} ms. Blocking a cell is repaired in "
        f"{1e6 * repair:.1f} us, {field / repair:.0f} times faster. Routes for {AGENTS:,} agents "
        f"take {1e3 * routes:.2f} ms, {routes / field:.1f} times the field."
    )


def play(bench: Bench, land: Path, seed: int) -> tuple[float, ...]:
    """Returns the seconds of a fresh field, of the median and the slowest step of a game, and of
    the mean tick of whole simulations without events, of that many agents and of ten times more."""
    rng = random.Random(seed)
    cells, width = free_cells(land), len(map_rows(land)[0])
    goal = draw_goal(bench, land, cells, rng)
    cells.remove(goal)
    line = ["route", land, "--goal", goal]
    agents, obstacles = bench.scratch / "agents.txt", bench.scratch / "obstacles.txt"

    def id_of(cell: str) -> str:
        x, y = map(int, cell.split())
        return str(x + width * y)

    ticks = []
    for count in (10 * GAME_AGENTS, GAME_AGENTS):
        agents.write_text("\n".join(rng.sample(cells, count)))
        report = bench.run(*line, "--agents", agents, "--simulate")[0]
        ticks.append(report["seconds"]["simulate"] / report["result"]["ticks"])
    drawn = (map(id_of, rng.sample(cells, OBSTACLES_A_TICK)) for _ in range(GAME_TICKS))
    obstacles.write_text("".join(" ".join(ids) + "\n" for ids in drawn))
    library = bench.halograph.with_name("libhalograph.so")
    field = bench.run(*line, "--repeat", 5)[0]["seconds"]["solve"]
    output = run_timed(sys.executable, GAME, library, land, id_of(goal), agents, obstacles)[0]
    steps = json.loads(output)
    return field, statistics.median(steps), max(steps), ticks[1], ticks[0]


def game_figures(bench: Bench, lands: list[Path]) -> Iterator[list[str]]:
    """A table with a row for each map, and for open ground."""
    ground = bench.scratch / "open512.map"
    ground.write_text("type octile\nheight 512\nwidth 512\nmap\n" + ("." * 512 + "\n") * 512)
    crowds = [f"Tick of {count:,} agents" for count in (GAME_AGENTS, 10 * GAME_AGENTS)]
    yield ["Map, times in ms", "Fresh field", "Median step", "Slowest step", *crowds]
    for land in [*lands, ground]:
        runs = [play(bench, land, seed) for seed in range(bench.runs)]
        medians = (statistics.median(column) for column in zip(*runs, strict=True))
        yield [land.name, *(f"{1e3 * seconds:.2f}" for seconds in medians)]
