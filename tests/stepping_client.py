"""Plays a random game through ctypes, and compares every tick with the model of the rules.

Usage: [mpirun -np RANKS] python3 stepping_client.py LIBRARY SEED...
"""

import copy
import ctypes
import random
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p

from crowd_model import ARRIVED, Crowd, random_world

ALL_RANKS = -1
hlg = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
hlg.hlg_context_message.restype = c_char_p
context = c_void_p()


def call(name, *arguments):
    words = [c_int64(each) if isinstance(each, int) else each for each in arguments]
    assert hlg[f"hlg_{name}"](*words) == 0, hlg.hlg_context_message(context)


def array(values, kind=c_int64):
    return (kind * len(values))(*values)


def open_route(world, goals):
    graph, route = c_void_p(), c_void_p()
    if world.width:
        shape = world.width, len(world.ids) // world.width
        call("graph_from_raster", context, *shape, array(world.costs, c_double), None, byref(graph))
    else:
        own = list(world.arcs.items())[rank::ranks]
        ends = [array([pair[end] for pair, _ in own]) for end in (0, 1)]
        costs = array([cost for _, cost in own], c_double)
        call("graph_from_edges", context, len(own), *ends, costs, None, byref(graph))
    call("route_create", graph, None, byref(route))
    for group, ids in goals.items():
        call("route_add_goals", route, array(ids), len(ids), group.encode())
    call("route_solve_goals", route)
    return graph, route


def add_agent(route, crowd, start, group):
    number = c_int64()
    call("route_add_agents", route, array([start]), 1, group.encode(), byref(number))
    crowd.add(start, group)
    assert number.value == len(crowd.agents) - 1


def compare(route, crowd):
    ids, states, arrivals, waits = (array([0] * len(crowd.agents)) for _ in range(4))
    hlg.hlg_route_positions(route, ids, states)
    hlg.hlg_route_times(route, arrivals, waits)
    assert list(zip(ids, states, arrivals, waits, strict=True)) == [
        (a.at, a.state, a.ended if a.state == ARRIVED else -1, crowd.waiting(a))
        for a in crowd.agents
    ]


def compare_paths(route, crowd):
    call("route_verify", route)
    for agent in crowd.agents:
        ids, ticks, length = POINTER(c_int64)(), POINTER(c_int64)(), c_int64()
        call("route_path", route, agent.number, byref(ids), byref(ticks), byref(length))
        assert [(ticks[i], ids[i]) for i in range(length.value)] == agent.path


def play(rng, route, crowd, draw_change):
    call("route_step", route, 0)
    for turn in range(20):
        for _ in range(rng.choice([0, 0, 4])):
            add_agent(route, crowd, rng.choice(crowd.world.ids), rng.choice(list(crowd.goals)))
        leaving = rng.choices(range(len(crowd.agents)), k=rng.choice([0, 0, 2]))
        call("route_remove_agents", route, array(leaving), len(leaving))
        for number in leaving:
            crowd.remove(number)
        compare(route, crowd)
        for place, cost in (draw_change() for _ in range(rng.choice([0, 0, 2]))):
            ends = (array([place]), None) if crowd.world.width else (array([end]) for end in place)
            call("route_change", route, *ends, array([cost], c_double), 1)
            crowd.change(place, cost)
        ticks = rng.choice([1, 1, 3])
        call("route_step", route, ticks)
        for _ in range(ticks):
            crowd.step()
        compare(route, crowd)
        if turn % 10 == 9:
            compare_paths(route, crowd)


def play_twice(seed):
    rng = random.Random(seed)
    world, draw_change, goals = random_world(rng, on_terrain=seed % 3, zeros=seed % 2)
    graph, route = open_route(world, goals)
    first = Crowd(world, goals)
    for start in rng.choices(world.ids, k=25):
        add_agent(route, first, start, rng.choice(list(goals)))
    for _ in range(2):
        play(rng, route, copy.deepcopy(first), draw_change)
        call("route_reset", route)
    hlg.hlg_route_destroy(route)
    hlg.hlg_graph_destroy(graph)


assert hlg.hlg_context_create(ALL_RANKS, None, None, None, byref(context)) == 0
rank, ranks = hlg.hlg_context_rank(context), hlg.hlg_context_ranks(context)
for given in sys.argv[2:]:
    play_twice(int(given))
hlg.hlg_context_destroy(context)
