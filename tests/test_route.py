"""Routes against a graph built here from the rules of movement, and SciPy's Dijkstra on it."""

import csv
import math
import random
from collections import defaultdict
from itertools import pairwise, product

import h5py
import numpy as np
import pytest

from harness import TINY_PIECES, oracle, refusal, run, seeds, write
from test_sssp import expected_tree

BACKENDS = ["cpu", "nccl", "cpu", "staged", "cpu"]


class Terrain:
    def __init__(self, rng, as_map):
        self.width, self.height = rng.randint(2, 14), rng.randint(2, 14)
        self.cells = [(x, y) for y in range(self.height) for x in range(self.width)]
        letters = {cell: rng.choice("........GS@OTW") for cell in self.cells}
        self.goal = rng.choice(self.cells)
        letters[self.goal] = "."
        self.water = {cell for cell in self.cells if as_map and letters[cell] == "W"}
        self.cost = {
            cell: math.inf if letter in "@OT" else 1 if as_map else rng.choice([1, 1, 2, 7.5])
            for cell, letter in letters.items()
        }
        shown = letters if as_map else self.cost
        rows = [[str(shown[x, y]) for x in range(self.width)] for y in range(self.height)]
        head = f"type octile\nheight {self.height}\nwidth {self.width}\nmap\n" * as_map
        body = "".join(("" if as_map else ",").join(row) + "\n" for row in rows)
        self.path = write("land.map" if as_map else "land.csv", head + body)

    def steps(self):
        found = {}
        for (x, y), dx, dy in product(self.cells, (-1, 0, 1), (-1, 0, 1)):
            to = (x + dx, y + dy)
            touched = [(x, y), to, (x + dx, y), (x, y + dy)]
            free = all(self.cost.get(cell, math.inf) < math.inf for cell in touched)
            if (dx or dy) and free and len({cell in self.water for cell in touched}) == 1:
                found[(x, y), to] = math.hypot(dx, dy) * (self.cost[x, y] + self.cost[to]) / 2
        return found

    def random_events(self, rng):
        count = rng.randint(0, 12)
        costs = [math.inf, math.inf, 1, 3, 0]
        events = [
            (rng.randint(0, 8), rng.choice(self.cells), rng.choice(costs)) for _ in range(count)
        ]
        write("events.txt", "".join(f"{t} {x} {y} {cost}\n" for t, (x, y), cost in events))
        return sorted(events, key=lambda event: event[0])

    def apply(self, events, tick):
        self.cost |= {cell: cost for when, cell, cost in events if when <= tick}


def distances_to(goal, steps, places):
    return expected_tree({(v, u): cost for (u, v), cost in steps.items()}, places, [goal])[0]


def read_paths(name="paths.csv"):
    """Returns {agent: {step: position}}."""
    paths = defaultdict(dict)
    with open(name) as file:
        for agent, step, *at in list(csv.reader(file))[1:]:
            paths[int(agent)][int(step)] = tuple(map(int, at)) if len(at) == 2 else int(at[0])
    return paths


def check_plan(result, starts, goals, steps, costs):
    paths = read_paths()
    assert result["unreachable_agents"] == [i for i, cost in enumerate(costs) if cost == math.inf]
    assert result["cost_sum"] == pytest.approx(sum(cost for cost in costs if cost < math.inf))
    assert list(paths) == [i for i, cost in enumerate(costs) if cost < math.inf]
    for agent, path in paths.items():
        assert list(path) == list(range(len(path)))
        assert (path[0], path[len(path) - 1]) == (starts[agent], goals[agent])
        assert sum(steps[step] for step in pairwise(path.values())) == pytest.approx(costs[agent])


def check_simulation(result, starts, goal, steps_at, final_distances):
    paths, paid = read_paths(), 0
    ticks = sorted({tick for path in paths.values() for tick in path})
    for before, tick in pairwise([-1, *ticks]):
        here = [path[tick] for path in paths.values() if tick in path]
        assert len(set(here)) == len(here)
        steps = steps_at(tick)
        both = [(i, path) for i, path in paths.items() if before in path and tick in path]
        moves = {(path[before], path[tick]): i for i, path in both if path[before] != path[tick]}
        assert all(move in steps and move[::-1] not in moves for move in moves)
        paid += sum(steps[move] for move, i in moves.items() if goal in paths[i].values())
    assert all(next(iter(path.values())) == starts[agent] for agent, path in paths.items())
    ends = [[start, *paths[agent].values()][-1] for agent, start in enumerate(starts)]
    stranded = [agent for agent, end in enumerate(ends) if end != goal]
    assert all(final_distances()[ends[agent]] == math.inf for agent in stranded)
    assert result["unreachable_agents"] == stranded
    assert (result["arrived"], result["ticks"]) == (len(starts) - len(stranded), ticks[-1])
    assert result["cost_sum"] == pytest.approx(paid)


def run_on_terrain(seed, options=""):
    rng = random.Random(seed)
    land = Terrain(rng, as_map=seed % 2)
    starts = rng.choices(land.cells, k=rng.randint(1, 30))
    write("agents.txt", "".join(f"{x} {y}\n" for x, y in starts))
    events = land.random_events(rng)
    line = (
        f"route {land.path} --goal {land.goal[0]},{land.goal[1]} --agents agents.txt "
        f"--events events.txt --verify --output paths.csv {options}"
    )
    run(line)
    alone = read_paths()
    line += f" --partition {rng.choice(['block', 'hash'])} {TINY_PIECES}"
    result = run(line, 1 + seed % 4, BACKENDS[seed % 5])["result"]
    assert read_paths() == alone
    return land, starts, events, result


@pytest.mark.parametrize("seed", seeds(12))
def test_plans_on_terrain_are_shortest(seed):
    land, starts, events, result = run_on_terrain(seed)
    land.apply(events, math.inf)
    distance = distances_to(land.goal, land.steps(), land.cells)
    costs = [distance[start] for start in starts]
    check_plan(result, starts, [land.goal] * len(starts), land.steps(), costs)


@pytest.mark.parametrize("seed", seeds(16))
def test_simulations_on_terrain_keep_the_rules(seed):
    land, starts, events, result = run_on_terrain(seed, "--simulate")

    def steps_at(tick):
        land.apply(events, tick)
        return land.steps()

    final = lambda: distances_to(land.goal, steps_at(math.inf), land.cells)  # noqa: E731
    check_simulation(result, starts, land.goal, steps_at, final)


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.gpu
def test_directed_graphs_with_events(seed):
    rng = random.Random(seed)
    ids = sorted(rng.sample(range(1000), 25))
    pairs = [*pairwise(ids), *(tuple(rng.sample(ids, 2)) for _ in range(40))]
    arcs = {pair: rng.choice([0, 1, 2, 5]) for pair in pairs}
    events = [
        (tick, rng.choice([*pairs, *pairwise(ids[::-1])]), rng.choice([math.inf, 0, 3]))
        for tick in sorted(rng.choices(range(6), k=10))
    ]
    starts, goal = rng.choices(ids, k=15), rng.choice(ids)
    write("graph.txt", "".join(f"{u} {v} {cost}\n" for (u, v), cost in arcs.items()))
    write("events.txt", "".join(f"{t} {u} {v} {cost}\n" for t, (u, v), cost in events))
    write("agents.txt", "".join(f"{start}\n" for start in starts))

    def steps_at(tick):
        changed = arcs | {pair: cost for when, pair, cost in events if when <= tick}
        return {pair: cost for pair, cost in changed.items() if cost < math.inf}

    line = f"route graph.txt --goal {goal} --agents agents.txt --events events.txt --verify"
    line += " --knob cold-arcs=1 --knob hub-degree=4" * (seed % 2)
    how = (1 + seed % 4, BACKENDS[seed % 5])
    distance = distances_to(goal, steps_at(math.inf), ids)
    result = run(f"{line} --output paths.csv", *how)["result"]
    check_plan(result, starts, [goal] * 15, steps_at(math.inf), [distance[s] for s in starts])
    result = run(f"{line} --output paths.csv --simulate", *how)["result"]
    check_simulation(result, starts, goal, steps_at, lambda: distance)


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.gpu
def test_scenarios(seed):
    rng = random.Random(seed)
    land = Terrain(rng, as_map=seed % 2)
    steps = land.steps()
    free = [cell for cell in land.cells if land.cost[cell] < math.inf]
    starts, goals = rng.choices(free, k=9), rng.choices(free, k=9)
    trips = list(zip(starts, goals, strict=True))
    costs = [distances_to(goal, steps, land.cells)[start] for start, goal in trips]
    text = "version 1\n" + "".join(
        f"0\tmy map\t{land.width}\t{land.height}\t{x}\t{y}\t{gx}\t{gy}\t{cost:.2f}\n"
        for ((x, y), (gx, gy)), cost in zip(trips, costs, strict=True)
    )
    line = f"route {land.path} --scenario trips.scen --verify --threads 2"
    write("trips.scen", text)
    result = run(f"{line} --output paths.csv", 1 + seed % 4, BACKENDS[seed % 5])["result"]
    check_plan(result, starts, goals, steps, costs)
    x, y = land.goal
    write("trips.scen", text + f"0 m {land.width} {land.height} {x} {y} {x} {y} 5\n")
    assert "line 11" in refusal(line, code=4)


def test_an_hdf5_raster_in_and_all_formats_out():
    costs = np.array([[1, 1, 9, 1], [1, np.inf, 1, 1], [2, 1, 1, 1]])
    np.savetxt("costs.txt", costs)
    with h5py.File("costs.h5", "w") as file:
        file["survey/cost"] = costs.astype(np.float32)
    line = "--goal 3,0 --agents " + write("agents.csv", "y,x\n2,0\n1,1\n")
    outputs = "--output paths.csv --output paths.h5 --output paths.png"
    result = run(f"route costs.h5 {line} {outputs}", 2)["result"]
    assert result == run(f"route costs.txt {line}")["result"]
    assert (result["unreachable"], result["cost_sum"]) == (1, pytest.approx(3.5 + math.sqrt(2)))
    with h5py.File("paths.h5") as file:
        stored = list(zip(file["result/x"][:], file["result/y"][:], strict=True))
        assert stored == list(read_paths()[0].values())
        assert file["agents/cost"][:].tolist() == [result["cost_sum"], math.inf]
    picture = oracle("PIL.Image").open("paths.png")
    assert picture.getpixel((20 + 210, 20 + 210)) == (70, 74, 80)  # The wall, 200 pixels a cell.
    assert picture.getpixel((20 + 700, 20 + 100)) == (40, 230, 60)  # The goal.


def test_a_path_may_be_as_long_as_the_map():
    line = "route grid:30000x1 --goal 0,0 --verify --agents " + write("agents.txt", "29999 0\n")
    assert run(line, 3)["result"]["cost_sum"] == 29999


MAP = "height 2\nwidth 3\nmap\n..@\n...\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.map", MAP, "--goal 2,0", "the goal 2,0 is a blocked cell"),
        ("a.map", MAP, "--goal 3,0", "the goal 3,0 is outside"),
        ("a.map", MAP, "--goal 0,0 --agents far.txt", "far.txt:2: 1,2 is outside"),
        ("a.map", MAP, "--goal 0,0 --events cheap.txt", "cheap.txt:1: cost '-1' is negative"),
        ("a.map", MAP[:-2], "--goal 0,0", "a.map:5: this row has 2 cells"),
        ("a.map", MAP[:-4], "--goal 0,0", "cut short"),
        ("a.map", MAP.replace("@", "?"), "--goal 0,0", "a.map:4: the cell at 2,0 is '?'"),
        ("a.csv", "1,2\n3,-4\n", "--goal 0,0", "a.csv:2: the cell at 1,1 costs -4"),
        ("a.csv", "1,2\n3\n", "--goal 0,0", "a.csv:2: this row has fewer"),
    ],
)
def test_bad_input_names_the_place(name, content, options, cause):
    write("far.txt", "0 0\n1 2\n")
    write("cheap.txt", "1 0 0 -1\n")
    assert cause in refusal(f"route {write(name, content)} {options}", 2)
