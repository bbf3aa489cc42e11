"""Shortest paths, routes, cliques, linear systems and heat problems on GPUs or CPUs over MPI.

    import halograph as hg

    roads = hg.Graph.from_pandas(frame, source="a", target="b", weight="km", directed=False)
    roads.sssp("Bern").to_pandas()

Under mpirun every rank makes the same calls with the same data, and gets the whole result.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from halograph._library import lib, text_of
from halograph.errors import (
    BadInputError,
    HalographError,
    HalographWarning,
    NoMemoryError,
    NotConvergedError,
    NotVerifiedError,
    StoppedError,
)

if TYPE_CHECKING:
    from halograph.cliques import Clique, CliqueCounts, MaximalCliques
    from halograph.context import Context, default_context
    from halograph.device import DeviceArray
    from halograph.distances import PairDistances
    from halograph.graph import Graph, circulant, paley
    from halograph.heat import HeatResult
    from halograph.matrix import Matrix, Solution, solve
    from halograph.mesh import Mesh
    from halograph.routes import Agents, AgentState, Route
    from halograph.sssp import PathSolver, ShortestPaths
else:
    # These load on first use, so that the program starts without NumPy.
    _MODULES = {
        "cliques": ["Clique", "CliqueCounts", "MaximalCliques"],
        "context": ["Context", "default_context"],
        "device": ["DeviceArray"],
        "distances": ["PairDistances"],
        "graph": ["Graph", "circulant", "paley"],
        "heat": ["HeatResult"],
        "matrix": ["Matrix", "Solution", "solve"],
        "mesh": ["Mesh"],
        "routes": ["Agents", "AgentState", "Route"],
        "sssp": ["PathSolver", "ShortestPaths"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"halograph.{module}"), name)
        raise AttributeError(f"module 'halograph' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = text_of(lib.hlg_version())
__all__ = [
    "AgentState",
    "Agents",
    "BadInputError",
    "Clique",
    "CliqueCounts",
    "Context",
    "DeviceArray",
    "Graph",
    "HalographError",
    "HalographWarning",
    "HeatResult",
    "Matrix",
    "MaximalCliques",
    "Mesh",
    "NoMemoryError",
    "NotConvergedError",
    "NotVerifiedError",
    "PairDistances",
    "PathSolver",
    "Route",
    "ShortestPaths",
    "Solution",
    "StoppedError",
    "circulant",
    "default_context",
    "paley",
    "solve",
]
