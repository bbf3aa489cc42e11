"""One game loop on the library, with the seconds of each tick as JSON.

Usage: route_game.py LIBRARY MAP GOAL AGENTS OBSTACLES, whose lines each have a tick's cell ids.
"""

import ctypes
import json
import math
import sys
import time
from ctypes import byref, c_char_p, c_double, c_int64, c_void_p
from pathlib import Path

THIS_RANK = -2
ROUTE_AGENTS = 0

library, land, goal, agents, obstacles = sys.argv[1:]
hlg = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
hlg.hlg_context_message.restype = c_char_p
hlg.hlg_options_create.restype = c_void_p
hlg.hlg_route_get.restype = c_int64
context, graph, route = c_void_p(), c_void_p(), c_void_p()


def call(name: str, *arguments: object) -> None:
    if hlg[f"hlg_{name}"](*arguments) != 0:
        sys.exit(hlg.hlg_context_message(context).decode())


def options_with(name: bytes, value: bytes) -> c_void_p:
    options = c_void_p(hlg.hlg_options_create())
    call("options_set", options, name, value)
    return options


call("context_create", THIS_RANK, options_with(b"backend", b"cpu"), None, None, byref(context))
call("graph_load", context, land.encode(), None, byref(graph))
call("route_create", graph, options_with(b"no-history", b"true"), byref(route))
call("route_solve", route, c_int64(int(goal)))
call("route_load_agents", route, agents.encode())
call("route_step", route, c_int64(0))
positions = (c_int64 * hlg.hlg_route_get(route, ROUTE_AGENTS))()

seconds = []
for line in Path(obstacles).read_text().splitlines():
    cells = [int(word) for word in line.split()]
    ids, costs = (c_int64 * len(cells))(*cells), (c_double * len(cells))(*[math.inf] * len(cells))
    started = time.perf_counter()
    call("route_change", route, ids, None, costs, c_int64(len(cells)))
    call("route_step", route, c_int64(1))
    hlg.hlg_route_positions(route, positions, None)
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))

hlg.hlg_route_destroy(route)
hlg.hlg_graph_destroy(graph)
hlg.hlg_context_destroy(context)
