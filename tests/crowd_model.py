"""The rules of a simulation in docs/routes.md, with none of the library's short cuts: every agent
takes a turn in every tick, and SciPy solves every field afresh after each change."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

from test_sssp import expected_tree

OFF_MAP, ON_MAP, ARRIVED, CUT_OFF, DEADLOCKED, REMOVED = range(6)


class Raster:
    def __init__(self, width, costs):
        self.width, self.costs = width, list(costs)
        self.ids = list(range(len(costs)))

    def edges(self):
        width, costs, found = self.width, self.costs, {}
        for u, dx, dy in product(self.ids, (-1, 0, 1), (-1, 0, 1)):
            v = u + dx + dy * width
            if u == v or not (0 <= u % width + dx < width and 0 <= v < len(costs)):
                continue
            if max(costs[u], costs[v], costs[u + dx], costs[v - dx]) < math.inf:
                found[u, v] = (costs[u] + costs[v]) * (math.sqrt(0.5) if dx and dy else 0.5)
        return found

    def change(self, cell, cost):
        self.costs[cell] = cost

    def square(self, u, v):
        """Both diagonals of a square have the same middle."""
        is_diagonal = u % self.width != v % self.width and u // self.width != v // self.width
        return u + v if is_diagonal else None


class Network:
    width = 0

    def __init__(self, arcs):
        self.arcs = dict(arcs)
        self.ids = sorted({end for pair in arcs for end in pair})

    def edges(self):
        return {pair: cost for pair, cost in self.arcs.items() if cost < math.inf}

    def change(self, pair, cost):
        self.arcs[pair] = cost

    def square(self, _u, _v):
        return None


@dataclass(eq=False)
class Agent:
    number: int
    group: str
    at: int
    joined: int
    state: int = OFF_MAP
    ended: int = -1
    paid: float = 0
    right_of_way: int = 0
    path: list = field(default_factory=list)  # Of (tick, id).


class Crowd:
    def __init__(self, world, goals):
        """`goals` has a list of ids for each group's name, or for "" if there are no groups."""
        self.world = world
        self.goals = goals | {"": [goal for ids in goals.values() for goal in ids]}
        self.agents, self.occupant, self.fields = [], {}, None
        self.tick = self.rights_of_way = 0

    def add(self, start, group=""):
        self.agents.append(Agent(len(self.agents), group, start, self.tick))
        self.admit(self.agents[-1])

    def remove(self, number):
        agent = self.agents[number]
        agent.ended = agent.ended if agent.state in (ARRIVED, REMOVED) else self.tick
        agent.state = REMOVED

    def change(self, place, cost):
        self.world.change(place, cost)
        self.fields = None

    def admit(self, agent):
        if agent.state == OFF_MAP and agent.at not in self.occupant:
            agent.state = ON_MAP
            self.enter(agent, agent.at)

    def enter(self, agent, vertex):
        self.occupant[vertex], agent.at = agent, vertex
        agent.path.append((self.tick, vertex))
        self.restless = True
        if vertex in self.goals[agent.group]:
            agent.state, agent.ended = ARRIVED, self.tick

    def solve(self):
        if self.fields is not None:
            return
        self.cost, self.ends = self.world.edges(), defaultdict(list)
        for u, v in self.cost:
            self.ends[u].append(v)
        turned = {(v, u): cost for (u, v), cost in self.cost.items()}
        self.fields = {
            group: expected_tree(turned, self.world.ids, ids) for group, ids in self.goals.items()
        }

    def distance(self, agent):
        self.solve()
        return self.fields[agent.group][0][agent.at]

    def steps(self, agent):
        """Returns the onward steps, and those to give way by, each in order of preference."""
        distance, parent = self.fields[agent.group]
        u = agent.at
        total = {v: distance[v] + self.cost[u, v] for v in self.ends[u]}
        ends = sorted(total, key=lambda v: (total[v], v))
        onward = [v for v in ends if distance[v] < distance[u] or v == parent.get(u)]
        onward = [v for v in onward if total[v] <= total[onward[0]] + self.cost[u, onward[0]]]
        return onward, [v for v in ends if distance[v] < math.inf or distance[u] == math.inf]

    def move(self, agent, vertex):
        self.squares.add(self.world.square(agent.at, vertex))
        self.squares.discard(None)
        agent.paid += self.cost[agent.at, vertex]
        del self.occupant[agent.at]
        self.enter(agent, vertex)

    def take_turn(self, first, later):
        """A breadth-first search, which without groups goes no further than the agent's steps."""
        chain, pushed_by, cornered = [first], {first: None}, True
        for agent in chain:
            for vertex in self.steps(agent)[agent is not first]:
                other = self.occupant.get(vertex)
                if self.world.square(agent.at, vertex) in self.squares:
                    cornered = False
                elif other is None:
                    return self.shift(agent, vertex, pushed_by)
                elif other in pushed_by or len(self.goals) == 1:
                    continue
                elif other not in later or other in self.stuck or other.path[-1][0] == self.tick:
                    cornered = False
                else:
                    chain.append(other)
                    pushed_by[other] = agent
        self.stuck.update(chain)
        self.rights_of_way += 1
        for other in chain[1:] if cornered else []:
            if other.group != first.group and not other.right_of_way and other.state != CUT_OFF:
                other.right_of_way, self.restless = self.rights_of_way, True
        return None

    def shift(self, agent, vertex, pushed_by):
        while agent:
            left = agent.at
            self.move(agent, vertex)
            agent, vertex = pushed_by[agent], left

    def step(self):
        self.tick += 1
        self.restless, self.squares, self.stuck = False, set(), set()
        self.occupant = {v: a for v, a in self.occupant.items() if a.state in (ON_MAP, CUT_OFF)}
        for agent in self.occupant.values():
            agent.state = ON_MAP if self.distance(agent) < math.inf else CUT_OFF
        turns = sorted(
            self.occupant.values(), key=lambda a: (-a.right_of_way or self.distance(a), a.number)
        )
        later = set(turns)
        for agent in turns:
            later.remove(agent)
            if agent.path[-1][0] < self.tick:
                self.take_turn(agent, later)
        for agent in self.agents:
            self.admit(agent)

    def run(self, events):
        """Runs to the end under events (tick, place, cost), which are sorted by tick."""
        events, self.restless = list(events), True
        while self.restless or events:
            while events and events[0][0] <= self.tick + 1:
                self.change(*events.pop(0)[1:])
            self.step()
        self.tick = max((agent.path[-1][0] for agent in self.agents if agent.path), default=0)
        for agent in self.agents:
            if agent.state != ARRIVED:
                agent.state = CUT_OFF if self.distance(agent) == math.inf else DEADLOCKED

    def waiting(self, agent):
        ticks = (self.tick if agent.ended < 0 else agent.ended) - agent.joined
        return ticks - max(len(agent.path) - 1, 0)


def random_world(rng, on_terrain, zeros):
    """Returns a small world, a function that draws a change of it, and goals by group."""
    costs = [1, 1, 2, 7.5] + [0] * 6 * zeros
    if on_terrain:
        width, height = rng.randint(3, 12), rng.randint(3, 12)
        cells = rng.choices([math.inf, *costs, *costs], k=width * height - 1)
        world = Raster(width, [*cells, 3])
        free = [cell for cell in world.ids if world.costs[cell] < math.inf]
        place = lambda: rng.choice(world.ids)  # noqa: E731
    else:
        ids = rng.sample(range(1000), 40)
        pairs = [(u, rng.choice(ids[i + 1 : i + 5])) for i, u in enumerate(ids[:-1]) for _ in "ab"]
        pairs += [pair[::-1] for pair in pairs if rng.random() < 0.8]
        world = Network({pair: rng.choice(costs) for pair in pairs})
        free = world.ids
        place = lambda: rng.choice([rng.choice(pairs), tuple(rng.sample(free, 2))])  # noqa: E731
    names = rng.choice([[""], ["north", "2"], ["north", "2", "south side"]])
    goals = {name: rng.sample(free, rng.randint(1, 3)) for name in names}
    return world, lambda: (place(), rng.choice([math.inf, math.inf, *costs[2:6]])), goals
