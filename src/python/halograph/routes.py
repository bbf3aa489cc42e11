"""Routes: agents that head for the nearest of their goals, by plan or in a live simulation."""

from __future__ import annotations

import enum
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from halograph._arrays import (
    Array,
    Integers,
    Reals,
    copy_of,
    integers,
    pointer_to,
    reals,
    repeated,
    require_length,
)
from halograph._frames import frame, nullable
from halograph._handle import Handle, operation
from halograph._labels import Vertices, objects
from halograph._library import Pointer, ffi, lib, text_of
from halograph._options import FileName, c_string, options_from
from halograph._scratch import scratch_folder
from halograph.errors import BadInputError
from halograph.sssp import ShortestPaths, copy_paths

if TYPE_CHECKING:
    from pandas import DataFrame

    from halograph.graph import Graph


class AgentState(enum.IntEnum):
    """Where an agent is: one that is OFF_MAP waits for its start to become free."""

    OFF_MAP = lib.HLG_AGENT_OFF_MAP
    ON_MAP = lib.HLG_AGENT_ON_MAP
    ARRIVED = lib.HLG_AGENT_ARRIVED
    CUT_OFF = lib.HLG_AGENT_CUT_OFF
    DEADLOCKED = lib.HLG_AGENT_DEADLOCKED
    REMOVED = lib.HLG_AGENT_REMOVED


@dataclass(frozen=True, eq=False)
class Agents:
    """The agents at one moment, as arrays by agent number.

    `states` holds values of AgentState. `arrivals` and `waits` are in ticks, and -1 where there is
    none. A cost is infinite unless the agent reaches a goal. `width` is that of the terrain, or 0.
    """

    positions: Array
    states: Integers
    groups: Array
    arrivals: Integers
    waits: Integers
    costs: Reals
    width: int

    def to_pandas(self) -> DataFrame:
        """Returns the columns of the program's --output-agents."""
        place = {"vertex": self.positions}
        if self.width:
            place = {"x": self.positions % self.width, "y": self.positions // self.width}
        states = [AgentState(state).name.lower().replace("_", " ") for state in self.states]
        return frame(
            {
                "agent": np.arange(len(states)),
                "group": self.groups,
                "state": states,
                "arrival": nullable(self.arrivals),
                "waiting": nullable(self.waits),
                **place,
                "cost": self.costs,
            }
        )


def _group_name(group: str | None) -> Pointer:
    return ffi.NULL if group is None else c_string(str(group))


class Route(Handle):
    """Goals, agents and events on a graph; `Graph.route` makes one.

    `plan` gives shortest paths, `simulate` moves the crowd to the end, and `step` moves it by some
    ticks, between which agents and obstacles may change. A notebook shows routes on terrain.
    """

    def __init__(self, graph: Graph, options: Mapping[str, object]) -> None:
        session = graph._session
        resource = session.create(
            "route", graph._resource, lib.hlg_route_create, options_from(options)
        )
        super().__init__(session, resource, graph)
        self._graph, self._labels = graph, graph._labels
        self._goals_have_changed = False

    @operation
    def _fact(self, fact: int) -> int:
        return int(lib.hlg_route_get(self._pointer, fact))

    @property
    def clock(self) -> int:
        """The tick that the simulation has reached."""
        return max(self._fact(lib.HLG_ROUTE_CLOCK), 0)

    @property
    def under_way(self) -> int:
        """How many agents have neither arrived in a simulation nor been removed from it."""
        count = self._fact(lib.HLG_ROUTE_UNDER_WAY)
        return count if count >= 0 else self._fact(lib.HLG_ROUTE_AGENTS)

    @property
    def at_rest(self) -> bool:
        """Whether no agent of the simulation will move before the next event or change."""
        return self._fact(lib.HLG_ROUTE_AT_REST) > 0

    def _solve_goals(self, time_limit: float | None = None) -> float | None:
        """Finds the distances to the goals if these have changed, and returns the time left."""
        if not self._goals_have_changed:
            return time_limit
        started = time.monotonic()
        self._session.call(lib.hlg_route_solve_goals, self._pointer, time_limit=time_limit)
        self._goals_have_changed = False
        if time_limit is None:
            return None
        return max(time_limit - (time.monotonic() - started), 0)

    @operation
    def add_goals(self, goals: Vertices, group: str | None = None) -> None:
        """Adds goals, for the agents of a group or for those of none. This ends a simulation."""
        ids = self._labels.ids_of(goals)
        self._session.call(
            lib.hlg_route_add_goals, self._pointer, pointer_to(ids), len(ids), _group_name(group)
        )
        self._goals_have_changed = True

    @operation
    def clear_goals(self) -> None:
        """Drops all goals. This ends a simulation."""
        self._session.call(lib.hlg_route_clear_goals, self._pointer)
        self._goals_have_changed = False

    @operation
    def add_agents(self, starts: Vertices, group: str | None = None) -> Integers:
        """Adds agents, which join a running simulation at once, and returns their numbers."""
        ids = self._labels.ids_of(starts)
        numbers = np.empty(len(ids), np.int64)
        arguments = (pointer_to(ids), len(ids), _group_name(group), pointer_to(numbers))
        self._session.call(lib.hlg_route_add_agents, self._pointer, *arguments)
        return numbers

    @operation
    def remove_agents(self, agents: ArrayLike) -> None:
        """Takes the agents with these numbers out of the simulation."""
        numbers = integers(agents, "the agents")
        self._solve_goals()
        self._session.call(
            lib.hlg_route_remove_agents, self._pointer, pointer_to(numbers), len(numbers)
        )

    @operation
    def change(
        self,
        sources: Vertices,
        targets: Vertices | None = None,
        *,
        cost: ArrayLike,
        tick: ArrayLike | None = None,
    ) -> None:
        """Gives new costs to the edges from sources[i] to targets[i], or to cells of terrain.

        Infinity blocks. The change happens at `tick`, for a plan or a simulation, or by default in
        the next tick of the simulation. `cost` and `tick` are one value for all, or one for each.
        """
        tails = self._labels.ids_of(sources)
        heads = None if targets is None else self._labels.ids_of(targets)
        if heads is not None:
            require_length(heads, len(tails), "the targets")
        costs = repeated(cost, reals(cost, "the costs"), len(tails), "the costs")
        events = (pointer_to(tails), pointer_to(heads), pointer_to(costs), len(tails))
        if tick is None:
            self._solve_goals()
            self._session.call(lib.hlg_route_change, self._pointer, *events)
        else:
            ticks = repeated(tick, integers(tick, "the ticks"), len(tails), "the ticks")
            self._session.call(lib.hlg_route_add_events, self._pointer, pointer_to(ticks), *events)

    @operation
    def plan(self, *, time_limit: float | None = None) -> Agents:
        """Gives each agent its shortest path after all events, as if it were alone."""
        left = self._solve_goals(time_limit)
        self._session.call(lib.hlg_route_plan, self._pointer, time_limit=left)
        return self.agents()

    @operation
    def simulate(self, *, time_limit: float | None = None) -> Agents:
        """Steps until no agent can move and no event is left, and then ends the simulation."""
        left = self._solve_goals(time_limit)
        self._session.call(lib.hlg_route_simulate, self._pointer, time_limit=left)
        return self.agents()

    @operation
    def step(self, ticks: int = 1, *, time_limit: float | None = None) -> None:
        """Advances the simulation, and begins one if none is running. A stop ends it."""
        left = self._solve_goals(time_limit)
        self._session.call(lib.hlg_route_step, self._pointer, ticks, time_limit=left)

    @operation
    def reset(self) -> None:
        """Goes back to before tick 0, with the first graph, agents and events. The goals stay."""
        self._session.call(lib.hlg_route_reset, self._pointer)

    @operation
    def solve_scenario(self, path: FileName, *, time_limit: float | None = None) -> Agents:
        """Solves a Moving AI scenario, which brings its own agents, each with a goal."""
        self._session.call(
            lib.hlg_route_solve_scenario, self._pointer, c_string(path), time_limit=time_limit
        )
        return self.agents()

    @operation
    def agents(self) -> Agents:
        """Describes the agents of the last plan, or of the simulation so far."""
        route, count = self._pointer, self._fact(lib.HLG_ROUTE_AGENTS)
        ids, states, groups, arrivals, waits = np.empty((5, count), np.int64)
        lib.hlg_route_positions(route, pointer_to(ids), pointer_to(states))
        lib.hlg_route_times(route, pointer_to(arrivals), pointer_to(waits))
        lib.hlg_route_groups(route, pointer_to(groups))
        lent = lib.hlg_route_costs(route)
        costs = copy_of(lent, count, np.float64) if lent else np.full(count, np.inf)
        numbers = range(1, self._fact(lib.HLG_ROUTE_GROUPS) + 1)
        names = objects([None, *(text_of(lib.hlg_route_group_name(route, n)) for n in numbers)])
        positions = self._labels.vertices_of(ids)
        return Agents(positions, states, names[groups], arrivals, waits, costs, self._graph.width)

    @operation
    def path(self, agent: int) -> tuple[Array, Integers]:
        """Returns the vertices of an agent's path, and the tick at which it reaches each."""
        ids, ticks, length = self._session.fetch(
            lib.hlg_route_path, self._pointer, agent, outputs=["int64_t *", "int64_t *", "int64_t"]
        )
        times = copy_of(ticks, length, np.int64)
        return self._labels.vertices_of(copy_of(ids, length, np.int64)), times

    @operation
    def field(self) -> ShortestPaths:
        """Returns each vertex's distance to the nearest goal. Its parent is the next step there."""
        self._solve_goals()
        return copy_paths(self._graph, lib.hlg_route_field(self._pointer), origins=False)

    @operation
    def verify(self) -> None:
        """Checks the distances and the paths, and raises NotVerifiedError if they are wrong."""
        self._session.call(lib.hlg_route_verify, self._pointer)

    @operation
    def write(self, path: FileName) -> None:
        """Writes the paths to a .csv or .h5 file, or their picture to a .png file."""
        self._session.call(lib.hlg_route_write, self._pointer, c_string(path))

    @operation
    def _repr_png_(self) -> bytes | None:
        with scratch_folder(self._session.ranks) as scratch:
            try:
                self._session.call(lib.hlg_route_write, self._pointer, scratch.path("routes.png"))
            except BadInputError:  # The graph is not terrain, or there are no paths.
                return None
            return scratch.read("routes.png")
