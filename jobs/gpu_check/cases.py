"""What the GPU check runs for each solver."""

import itertools
import random
from dataclasses import dataclass, replace
from pathlib import Path

STORED = "stored.h5"
IN_PIECES = "--knob piece-bytes=4096 --knob narrow-vertices=1"
RELAYED = "--knob cold-arcs=1 --knob hub-degree=40"
TINY_SIZES = "--knob block-frontier=16 --knob segment-arcs=8 --knob mailbox-records=64"


@dataclass(frozen=True)
class Case:
    """A job whose result, and CSV file if it writes one, must equal the CPU's."""

    arguments: str
    keys: tuple[str, ...]
    writes_csv: bool = True
    sanitize: bool = False  # Small enough for compute-sanitizer.
    tolerance: float = 0  # Relative, for results that are equal only to rounding.
    limit: str = ""  # Options for all runs but the one that gives the expected answer.

    @property
    def command(self) -> str:
        return self.arguments.split()[0]


def paths(arguments: str, sanitize: bool = False) -> Case:
    keys = ("reached", "distance_sum", "distance_max", "target", "path")
    return Case(f"sssp {arguments} --verify", keys, sanitize=sanitize)


def table(arguments: str, sanitize: bool = False) -> Case:
    keys = ("pairs", "reached", "distance_sum", "distance_max")
    return Case(f"distances {arguments} --knob dealt-searches=1", keys, sanitize=sanitize)


def routes(arguments: str, sanitize: bool = False) -> Case:
    keys = ("distance_sum", "unreachable", "cost_sum", "ticks")
    return Case(f"route {arguments} --verify", keys, sanitize=sanitize)


def cliques(arguments: str, sanitize: bool = False) -> Case:
    keys: tuple[str, ...] = ("size", "optimal", "size_sum", "maximal_cliques", "sizes")
    if "--weighted" in arguments:
        keys = ("weight", "optimal")
    if "--count" in arguments:
        keys = ("counts",)
    return Case(f"clique {arguments} --verify", keys, "--per-vertex" in arguments, sanitize)


def conduction(arguments: str, sanitize: bool = False) -> Case:
    sides = "--dirichlet xmin=1 --convection ymax=2,y --heat-source 1+t --conductivity 1+x"
    line = f"heat {arguments} {sides} --rtol 1e-11 --verify"
    keys = ("minimum", "maximum", "sides", "regions", "balance.source")
    return Case(line, keys, False, sanitize, 1e-7)


def transient(grid: str, rules: str) -> Case:
    """Its steps are short enough for the lumping and the limiter."""
    line = f"heat {grid} {rules} --dirichlet xmin=1 --end-time 0.01 --steps 3 --rtol 1e-11"
    keys = ("minimum", "maximum", "sides.xmin.heat_flow", "balance.inflow", "balance.stored")
    return Case(line, keys, False, True, 1e-6)


def matrix(arguments: str) -> Case:
    keys = ("nonzeros", "trace", "frobenius_norm")
    return Case(f"assemble {arguments} --conductivity 1+x*y --verify", keys, False, False, 1e-12)


def system(arguments: str, sanitize: bool = False) -> Case:
    line = f"solve springs.mtx {arguments} --rtol 1e-11 --verify"
    return Case(line, ("minimum", "maximum"), False, sanitize, 1e-7)


def springs(count: int) -> list[str]:
    """A ring of springs, each also tied to the ground, whose first row is as long as a vector."""
    entries = [f"{i} {i} {4 + i % 7}" for i in range(2, count + 1)] + [f"1 1 {count}"]
    entries += [f"{i} {i - 1} -1" for i in range(3, count + 1)]
    entries += [f"{i} 1 -0.5" for i in range(2, count + 1)]
    banner = "%%MatrixMarket matrix coordinate real symmetric"
    return [banner, f"{count} {count} {len(entries)}", *entries]


def hexahedron(nodes: int) -> list[str]:
    """A Gmsh file of one second-order hexahedron. Its faces are the quadrilaterals."""
    cube = "000 200 220 020 002 202 222 022 100 010 001 210 201 120 221 021 102 012 212 122"
    cube += " 110 101 011 211 121 112 111"
    places = cube.split()[:nodes]
    kind = {20: 17, 27: 12}[nodes]
    cell = " ".join(map(str, [1, kind, 0, *range(1, nodes + 1)]))
    points = [f"{i} {' '.join(place)}" for i, place in enumerate(places, 1)]
    head = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(nodes)]
    return [*head, *points, "$EndNodes", "$Elements", "1", cell, "$EndElements"]


def constraints(variables: int, values: int) -> list[str]:
    """A weighted graph with a hidden colouring, a class for each variable."""
    rng = random.Random(1)
    count = variables * values
    pairs = itertools.combinations(range(count), 2)
    edges = [f"e {u + 1} {v + 1}" for u, v in pairs if (u - v) % variables and rng.random() < 0.6]
    weights = [f"n {v + 1} {rng.randint(1, 99)}" for v in range(count)]
    return [f"p edge {count} {len(edges)}", *weights, *edges]


def write_inputs(folder: Path) -> None:
    cells = [(7 * i % 30, 11 * i % 29) for i in range(40)]
    files = {
        "updates.txt": [f"{i // 4} {i} {i + 1 + i % 3} {'inf' if i % 2 else 1}" for i in range(40)],
        "f.txt": [f"{i / 3} {i * i % 5}" for i in range(20)],
        "springs.mtx": springs(300),
        "hex20.msh": hexahedron(20),
        "hex27.msh": hexahedron(27),
        "constraints.clq": constraints(9, 6),
        "cycles.txt": [f"{v} {v - v % 5 + (v + 1) % 5}" for v in range(170)],
        "agents.txt": [f"{x} {y}" for x, y in cells],
        "goals.txt": ["0 15 west", "29 14 east", "29 15 east"],
        "groups.txt": [f"{x} {y} {'east' if x < 15 else 'west'}" for x, y in cells],
        "starts.txt": [str(17 * i) for i in range(40)],
        "events.txt": [
            f"{i // 4} {y} {x} {'inf' if i % 3 else 4}" for i, (x, y) in enumerate(cells)
        ],
        "trips.scen": [
            f"0 open 30 30 0 0 {x} {y} {abs(x - y) + 2**0.5 * min(x, y)}" for x, y in cells
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines))


def cases(small: bool) -> list[Case]:
    scale, side = (10, 30) if small else (17, 400)
    return [
        paths(f"kron:scale={scale},weights=0-255 --target 5,6,7"),
        paths(f"uniform:scale={scale},weights=real --source 1,2 --partition hash"),
        paths(f"grid:{side}x{side},weights=1-100000 --target {side * side - 1}"),
        paths(f"kron:scale={scale - 4},weights=1-9 --partition scotch"),
        paths(f"kron:scale=9,weights=0-9 --target 5,6 {TINY_SIZES}", sanitize=True),
        paths("uniform:scale=9,edgefactor=40,weights=1-255", sanitize=True),
        paths(f"kron:scale=8,weights=real {IN_PIECES} --partition hash", sanitize=True),
        paths(f"kron:scale=8,weights=0-9 {RELAYED} --knob narrow-vertices=1", sanitize=True),
        paths("kron:scale=8,weights=1-99 --knob hub-degree=20", sanitize=True),
        paths(STORED, sanitize=True),
        paths("circulant:n=500,diffs=1-9", sanitize=True),
        paths(f"grid:{side}x{side},weights=0-9 --updates updates.txt"),
        paths("grid:30x30,weights=1-9 --sources starts.txt --cutoff 4 --origins --target 18", True),
        paths(f"kron:scale={scale},weights=1-255 --source 1 --cutoff 60 --updates updates.txt"),
        table(f"grid:{side}x{side},weights=real --sources starts.txt --target 0,{side * side - 1}"),
        table(f"kron:scale={scale},weights=1-255 --source 1,2,3 --targets starts.txt --cutoff 200"),
        table(
            "grid:30x30,weights=0-3 --source 5,77 --target 9,400 --paths --partition hash",
            True,
        ),
        routes(
            f"grid:{side}x{side},weights=1-9 --goal 3,4 --agents agents.txt --events events.txt"
        ),
        routes("grid:30x30 --goal 3,4 --agents agents.txt --events events.txt --simulate", True),
        routes("grid:30x30 --goals goals.txt --agents groups.txt --simulate --avoid-crowds"),
        routes("grid:30x30 --scenario trips.scen", sanitize=True),
        cliques(f"paley:{101 if small else 1493}"),
        cliques(f"circulant:n=30011,diffs=1-{20 if small else 700}"),
        cliques(f"kron:scale={scale - 4} --per-vertex"),
        cliques(f"uniform:scale={scale - 4},edgefactor=24 --maximal --memory-limit 64M"),
        cliques(f"kron:scale={scale - 4} --count 6 --per-vertex", sanitize=small),
        cliques(f"paley:{61 if small else 709} --maximal --min-size {5 if small else 9}"),
        cliques("constraints.clq", sanitize=True),
        cliques("constraints.clq --weighted", sanitize=True),
        cliques("cycles.txt --complement --maximal --min-size 69", sanitize=True),
        cliques("paley:181 --knob search-nodes=4", sanitize=True),
        cliques("kron:scale=6 --per-vertex", sanitize=True),
        cliques("kron:scale=6 --maximal --output cliques.txt", sanitize=True),
        cliques(f"kron:scale=8 {IN_PIECES} --partition hash", sanitize=True),
        cliques(f"kron:scale={scale - 2} --memory-limit {'700K' if small else '12M'}"),
        matrix(f"grid:{side // 8}x{side // 8}x9,element=tet"),
        matrix(f"grid:{side // 8}x{side // 8}x9,element=hex"),
        matrix("hex20.msh --convection all=1,2"),
        matrix("hex27.msh --convection all=1,2"),
        conduction(f"grid:{side // 2}x{side // 2},size=1x1 --knob product-nonzeros=10000"),
        conduction("grid:12x11x5 --partition geometric"),
        conduction(f"grid:{side}x{side} --preconditioner amg"),
        conduction("grid:19x17 --preconditioner amg", sanitize=True),
        conduction(f"grid:31x29 --preconditioner amg --knob replicated-rows=1 {IN_PIECES}", True),
        transient("grid:9x7,element=quad", "--initial 'x<4' --capacity 1+x^3"),
        transient("grid:5x4x4,element=tet", "--heat-source '(t>0.003)+(x<400*t)' --flux xmax=y*t"),
        transient("grid:9x7", "--convection 'ymax=1+(t>0.003),x*t'"),
        transient("grid:9x7,element=quad", "--conductivity 'diag(1+T,2)' --capacity 1+T^2"),
        transient("grid:9x7", "--radiation xmax=0.9,900 --heat-source 'f(t+x)-T' --table f=f.txt"),
        conduction("grid:6x5x4 --end-time 1 --steps 3", sanitize=True),
        conduction("grid:9x7,element=tri", sanitize=True),
        system("--preconditioner jacobi", sanitize=True),
        system("--preconditioner amg"),
        system("--method gmres --restart 10", sanitize=True),
    ]


def capacity_cases() -> list[Case]:
    """Each with a limit that one rank refuses and four meet."""
    limited = [(matrix("grid:20x20x30"), 900), (conduction("grid:100x100,size=1x1"), 1000)]
    return [replace(case, limit=f"--memory-limit {kib}K") for case, kib in limited]


def spilling_cases(small: bool) -> list[Case]:
    """Each runs again in a tenth of its memory. The first has 268 million arcs at full size."""
    graph = "kron:scale={},edgefactor=128,weights=1-255"
    found = [
        paths(graph.format(10 if small else 20)),
        routes(f"{graph.format(10 if small else 16)} --goal 0 --agents starts.txt"),
        cliques("uniform:scale=11,edgefactor=16" if small else "uniform:scale=15,edgefactor=128"),
    ]
    return [replace(case, writes_csv=False) for case in found]
