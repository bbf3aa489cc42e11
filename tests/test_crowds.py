"""Several goals, groups and crowds, against the model of the rules and SciPy's Dijkstra."""

import csv
import json
import math
import random
import sys
from itertools import pairwise
from pathlib import Path

import h5py
import pytest

from crowd_model import ARRIVED, CUT_OFF, DEADLOCKED, Crowd, Raster, random_world
from harness import BUILD, ROOT, SANITIZED, TINY_PIECES, launch, oracle, refusal, run, seeds, write
from test_route import BACKENDS, read_paths

STATES = {ARRIVED: "arrived", CUT_OFF: "cut off", DEADLOCKED: "deadlocked"}


def table(name, rows):
    return write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))


def read_agents(name="agents-out.csv"):
    with open(name, newline="") as file:
        return list(csv.DictReader(file))


def random_job(seed):
    """Writes a job's files. Returns its command, its model with the agents, and its events."""
    rng = random.Random(seed)
    world, draw_change, goals = random_world(rng, on_terrain=seed % 3, zeros=seed % 2)
    width = world.width
    spell = lambda at: [at % width, at // width] if width else [at]  # noqa: E731
    header = [*(["x", "y"] if width else ["vertex"]), "group"]
    crowd = Crowd(world, goals)
    for start in rng.choices(world.ids, k=rng.randint(5, len(world.ids))):
        crowd.add(start, rng.choice([*goals, *goals, ""]))
    events = [(tick, *draw_change()) for tick in sorted(rng.choices(range(20), k=10))]
    if width:
        table("world.csv", [world.costs[i : i + width] for i in world.ids[::width]])
    else:
        table("world.csv", [(*pair, cost) for pair, cost in world.arcs.items()])
    table("goals.csv", [header, *([*spell(at), name] for name in goals for at in goals[name])])
    table("agents.csv", [header, *([*spell(a.at), a.group] for a in crowd.agents)])
    table("events.csv", [[t, *(spell(at) if width else at), cost] for t, at, cost in events])
    line = (
        "route world.csv --header no --goals goals.csv --agents agents.csv --events events.csv "
        f"--partition {rng.choice(['block', 'hash'])} {TINY_PIECES} --verify "
        "--output paths.csv --output-agents agents-out.csv"
    )
    return line, crowd, events


def paths_by_id(width):
    return {
        agent: {step: at[0] + at[1] * width if width else at for step, at in path.items()}
        for agent, path in read_paths().items()
    }


def moves_of(path):
    return [b for a, b in pairwise([(None, None), *path.items()]) if a[1] != b[1]]


@pytest.mark.parametrize("seed", seeds(16))
@pytest.mark.gpu
def test_a_simulation_follows_the_model(seed):
    line, crowd, events = random_job(seed)
    result = run(f"{line} --simulate", 1 + seed % 4, BACKENDS[seed % 5])["result"]
    crowd.run(events)
    paths = paths_by_id(crowd.world.width)
    for agent, row in zip(crowd.agents, read_agents(), strict=True):
        assert moves_of(paths.get(agent.number, {})) == agent.path
        arrives = agent.state == ARRIVED
        assert (row["group"], row["state"]) == (agent.group, STATES[agent.state])
        assert row["arrival"] == (str(agent.ended) if arrives else "")
        assert int(row["waiting"]) == crowd.waiting(agent)
        assert float(row["cost"]) == (agent.paid if arrives else math.inf)
    for key, state in [("unreachable_agents", CUT_OFF), ("deadlocked_agents", DEADLOCKED)]:
        assert result[key] == [agent.number for agent in crowd.agents if agent.state == state]
    waits = [crowd.waiting(agent) for agent in crowd.agents if agent.state == ARRIVED]
    assert (result["ticks"], result["arrived"]) == (crowd.tick, len(waits))
    assert (result["waiting_sum"], result["waiting_max"]) == (sum(waits), max(waits, default=0))


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.gpu
def test_a_plan_leads_to_the_nearest_goal_of_each_group(seed):
    line, crowd, events = random_job(seed)
    run(line, 1 + seed % 4, BACKENDS[seed % 5])
    for _, place, cost in events:
        crowd.change(place, cost)
    paths = paths_by_id(crowd.world.width)
    for agent, row in zip(crowd.agents, read_agents(), strict=True):
        assert float(row["cost"]) == crowd.distance(agent)
        parent = crowd.fields[agent.group][1]
        expected = [agent.at] if agent.at in parent else []
        while expected and parent[expected[-1]] != expected[-1]:
            expected.append(parent[expected[-1]])
        assert list(paths.get(agent.number, {}).values()) == expected


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.gpu
def test_avoiding_crowds_is_the_same_on_any_ranks(seed):
    line = random_job(seed)[0] + " --simulate --avoid-crowds"
    alone = run(f"{line} --partition block")["result"], read_paths()
    assert (run(line, 2 + seed % 3, BACKENDS[(seed + 1) % 5])["result"], read_paths()) == alone


@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
@pytest.mark.parametrize("ranks", [1, 3])
def test_a_game_loop_follows_the_model(ranks):
    client = [sys.executable, "-B", ROOT / "tests/stepping_client.py", BUILD / "libhalograph.so"]
    done = launch([*client, *(100 * ranks + seed for seed in seeds(12))], ranks)
    assert done.returncode == 0, done.stderr


def hall(width, height, wall=lambda _x, _y: False):
    rows = ("".join(".@"[wall(x, y)] for x in range(width)) + "\n" for y in range(height))
    return write("hall.map", f"type octile\nheight {height}\nwidth {width}\nmap\n{''.join(rows)}")


def block(columns, rows, *group):
    return [(x, y, *group) for x in columns for y in rows]


def simulate(place, goals, agents, options=""):
    files = f"--goals {table('goals.csv', goals)} --agents {table('agents.csv', agents)}"
    return run(f"route {place} {files} --simulate --verify {options}")["result"]


def two_roads():
    """From a square of 10 by 10 vertices, one short road and three longer ones lead to goals."""
    square = [(v, v + 1) for v in range(100) if v % 10 < 9] + [(v, v + 10) for v in range(90)]
    lanes = {0: 2, 9: 20, 90: 20, 99: 20}
    roads = [[v, *range(1000 * v + 101, 1000 * v + 101 + n), -1 - v] for v, n in lanes.items()]
    arcs = square + [pair for road in roads for pair in pairwise(road)]
    return table("roads.csv", arcs) + " --undirected --header no"


CROWDED = {
    "a narrow door and a far wide one": lambda: (
        hall(40, 20),
        [(0, 10), *block([39], range(8, 12))],
        block(range(1, 16), range(20)),
    ),
    "two gaps in a wall": lambda: (
        hall(40, 30, lambda x, y: x == 25 and y not in (15, 1, 2, 3, 4)),
        block([39], range(10, 20)),
        block(range(5, 20), range(8, 28)),
    ),
    "a graph": lambda: (
        two_roads(),
        [(-1,), (-10,), (-91,), (-100,)],
        [(v,) for v in range(100)] * 3,
    ),
}


@pytest.mark.parametrize("name", CROWDED)
def test_avoiding_crowds_empties_a_place_sooner(name):
    plain, avoiding = (simulate(*CROWDED[name](), how) for how in ("", "--avoid-crowds"))
    assert avoiding["arrived"] == plain["arrived"] == plain["agents"]
    assert avoiding["ticks"] <= 0.6 * plain["ticks"]


@pytest.mark.parametrize("options", ["", "--avoid-crowds"])
@pytest.mark.parametrize("height", [2, 8])
def test_solid_groups_pass_each_other(height, options):
    rows = range(height)
    goals = block([0], rows, "west") + block([29], rows, "east")
    agents = block(range(1, 11), rows, "east") + block(range(19, 29), rows, "west")
    result = simulate(hall(30, height), goals, agents, options)
    assert result["arrived"] == len(agents)
    assert result["ticks"] <= 150


def test_the_cornered_get_out_of_a_dead_end():
    place = hall(14, 5, lambda x, y: x < 5 and y != 2)
    agents = block(range(1, 4), [2], "out") + block(range(4, 7), [2], "in")
    assert simulate(place, [(0, 2, "in"), (13, 2, "out")], agents)["arrived"] == 6


def test_a_deadlock_is_a_result():
    goals, agents = [(0, 0, "west"), (9, 0, "east")], [(2, 0, "east"), (6, 0, "west")]
    result = simulate(hall(10, 1), goals, agents, "--avoid-crowds")
    assert (result["deadlocked_agents"], result["unreachable"]) == ([0, 1], 0)


def test_each_goal_passes_one_agent_a_tick():
    line = "route grid:3x1 --goal 0,0 --goal 2,0 --simulate --agents "
    report = run(line + table("agents.csv", [(0, 0), (2, 0)] * 5))
    assert (report["result"]["ticks"], report["result"]["waiting_sum"]) == (4, 20)
    assert report["options"]["goal"] == ["0,0", "2,0"]


def test_a_queue_shows_in_the_picture():
    agents = block(range(10, 20), range(10))
    simulate(hall(20, 10), [(0, 5)], agents, "--output use.png")
    picture = oracle("PIL.Image").open("use.png").convert("L")
    light = lambda x, y: picture.getpixel((20 + 40 * x + 3, 440 + 20 + 40 * y + 3))  # noqa: E731
    assert light(1, 5) > 200 > 60 > light(15, 5)


@pytest.mark.parametrize(
    ("goals", "agents"),
    [
        ("0 0 north\n8 0 2\n", "5 0 north\n5 1 2\n"),
        (
            "Exits\r\n\r\nGroup;Y;X\r\nnorth;0;0\r\n;;\r\n2;0;8\r\n",
            'x,y,team\n5,0,"NORTH"\n5,1,2.0\n',
        ),
        ("x\ty\tgroup\n0\t0\tnorth\n8\t0\t2\n", ",group_id,x,y\n0,North,5,0\n1,2,5,1\n"),
    ],
)
def test_groups_as_people_save_them(goals, agents):
    line = f"route grid:9x2 --goals {write('g.csv', goals)} --agents {write('a.csv', agents)}"
    groups = run(line, 2)["result"]["groups"]
    costs = {group["name"]: group["cost_sum"] for group in groups}
    assert costs == pytest.approx({"north": 5, "2": 2 + math.sqrt(2)})


def test_a_groups_name_stays_text():
    names = ["007", "7", 'the "old", west gate', "=1+1", "Tür"]
    rows = [
        ("vertex", "group"),
        *((i, json.dumps(n, ensure_ascii=False)) for i, n in enumerate(names)),
    ]
    write("both.csv", Path(table("both.csv", rows)).read_text().replace('\\"', '""'))
    line = "route grid:9x1 --goals both.csv --agents both.csv --simulate --output out.h5"
    result = run(f"{line} --output-agents agents-out.csv", 3)["result"]
    assert [group["name"] for group in result["groups"]] == names
    assert [row["group"] for row in read_agents()] == [*names[:3], "'=1+1", "Tür"]
    with h5py.File("out.h5") as file:
        assert file["group_names"].asstr()[:][file["agents/group"][:]].tolist() == names
        assert file["agents/arrival"][:].tolist() == file["agents/waiting"][:].tolist() == [0] * 5


def test_a_column_of_groups_is_a_remark_where_the_goals_have_none():
    report = run("route grid:9x1 --goal 0,0 --agents " + write("a.csv", "x,y,group\n4,0,red\n"))
    assert (report["result"]["cost_sum"], report["options"]["goal"]) == (4, "0,0")
    assert "ignoring the agents' groups" in report["warnings"][0]


@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("hall.map --goals t.csv", "x,y\n", "t.csv: holds no goals"),
        ("hall.map --goals t.csv", "0 0\n\n1 1\n", "t.csv:3: the goal 1,1 is a blocked cell"),
        ("hall.map --goals t.csv", "0 0\n3 0\n", "t.csv:2: 3,0 is outside"),
        ("grid:9x1 --goals t.csv", "vertex\n2\n9\n", "t.csv:3: 9 is not a vertex"),
        (
            "hall.map --goals a.csv --agents t.csv",
            "0 0 a\n0 1 b\n",
            "t.csv:2: the group 'b' has no",
        ),
        ("hall.map --goal 0,0 --agents t.csv", "0 2 1\n", "t.csv:1: the group '1' has no goal"),
        ("hall.map --goal 0,0 --goal 2", "", "--goal 2: give X,Y"),
        ("hall.map --goal 0,0 --avoid-crowds", "", "needs --simulate"),
        ("hall.map --goal 0,0 --agents t.csv --output-agents t.csv", "", "would overwrite"),
    ],
)
def test_bad_input_names_the_place(options, content, cause):
    hall(3, 3, lambda x, y: x == y == 1)
    write("a.csv", "2 2 a\n")
    write("t.csv", content)
    assert cause in refusal(f"route {options}", 2)


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_a_sea_of_cost_0_is_crossed_as_a_pond_is(backend):
    costs = [2 if at % 20 in (0, 19) else 0 for at in range(200)]
    crowd = Crowd(Raster(20, costs), {"": [100]})
    for start in range(19, 200, 20):
        crowd.add(start)
    table("sea.csv", [costs[i : i + 20] for i in range(0, 200, 20)])
    table("agents.csv", [(19, y) for y in range(10)])
    line = "route sea.csv --goal 0,5 --agents agents.csv --simulate --output paths.csv --events "
    run(line + table("events.csv", [(6, 8, 4, "inf")]), 2, backend)
    crowd.run([(6, 88, math.inf)])
    assert list(map(moves_of, paths_by_id(20).values())) == [a.path for a in crowd.agents]


def test_cells_of_cost_0_need_no_parents():
    events = table("events.csv", [(0, 5, 5, 0), (0, 6, 5, 0), *((t, t, 9, 3) for t in range(9))])
    line = f"route grid:20x10 --goal 0,5 --events {events} --simulate --agents "
    report = run(line + table("agents.csv", [(9, 5)]))
    assert (report["result"]["cost_sum"], report["seconds"]["parents"]) == (7, None)
