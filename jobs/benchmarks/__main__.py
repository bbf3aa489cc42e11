"""Times halograph against each peer whose path is given, on one core, and prints the ratios."""

import argparse
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import (
    assembly,
    capacity,
    clique,
    clique_networks,
    clique_shapes,
    distances,
    heat,
    heat_meshes,
    host_share,
    python_table,
    route,
    sssp,
    two_cores,
)
from benchmarks.harness import Bench, Comparison, print_table

PEERS = {
    "gap": "folder with the GAP suite's sssp and converter",
    "graph500": "the program graph500_reference_bfs_sssp",
    "path-libraries": "a Python that has SciPy, igraph and NetworKit",
    "python-package": "a Python that has halograph, pandas and SciPy",
    "momc": "the program MoMC",
    "glasgow": "the program glasgow_clique_solver",
    "tsm-mwc": "the program TSM-MWC",
    "mcbrb": "the program MC-BRB",
    "pivoter": "Pivoter's folder",
    "pmc": "the program pmc",
    "igraph": "a Python that has igraph",
    "petsc": "a Python that has petsc4py and SciPy",
    "amgcl": "the program solver, from AMGCL's examples",
    "dolfinx": "a Python that has DOLFINx 0.5",
}
INPUTS = {
    "roads": "DIMACS .gr[.gz] files, for GAP, local queries and the Python package",
    "dimacs": "dense graphs, for MoMC and Glasgow",
    "weighted": "DIMACS text with vertex weights, for TSM-MWC",
    "networks": "sparse graphs, for MC-BRB, PMC, igraph and Pivoter",
    "tables": "graphs or generators, for distance tables and near pairs",
    "maps": "Moving AI maps",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="jobs/benchmark.sh", description=__doc__)
    parser.add_argument("--halograph", type=Path, required=True, help="the program to time")
    parser.add_argument("--runs", type=int, default=5, help="alternating runs of each side")
    parser.add_argument("--scale", type=int, default=20, help="of the generated graphs")
    parser.add_argument("--paley", type=int, metavar="PRIME", help="for Glasgow")
    for name, meaning in PEERS.items():
        parser.add_argument(f"--{name}", type=Path, help=meaning)
    for name, meaning in INPUTS.items():
        parser.add_argument(f"--{name}", type=Path, nargs="*", default=[], help=meaning)
    parser.add_argument(
        "--local-paths", action="store_true", help="local queries, and chains of inserted edges"
    )
    parser.add_argument(
        "--hard-meshes",
        type=Path,
        nargs="*",
        metavar="CONFIG",
        help="with --petsc and --amgcl: hard systems, and these too, instead of Poisson's",
    )
    parser.add_argument("--shapes", action="store_true", help="nearly complete graphs")
    parser.add_argument("--capacity", action="store_true", help="memory, growth and import")
    parser.add_argument("--two-cores", action="store_true", help="two ranks and two threads")
    parser.add_argument(
        "--host-share", type=Path, metavar="EMULATED", help="the program halograph-emulated"
    )
    options = parser.parse_args()
    studies = [
        *PEERS,
        "tables",
        "maps",
        "local_paths",
        "shapes",
        "capacity",
        "two_cores",
        "host_share",
    ]
    if not any(vars(options)[name.replace("-", "_")] for name in studies):
        parser.error("give the path of at least one peer")
    if options.hard_meshes is not None and not (options.petsc and options.amgcl):
        parser.error("--hard-meshes needs both --petsc and --amgcl")
    return options


def comparisons(bench: Bench, options: argparse.Namespace) -> Iterator[Iterable[Comparison]]:
    """A group for each table."""
    if options.gap:
        yield sssp.against_gap(bench, options.gap, options.scale, options.roads)
    if options.graph500:
        yield [sssp.against_graph500(bench, options.graph500, options.scale - 2)]
    yield distances.on_tables(bench, options.path_libraries, options.tables)
    yield distances.on_near_pairs(bench, options.tables)
    if options.python_package:
        yield python_table.against_scipy(bench, options.python_package, options.roads)
    if options.local_paths:
        yield sssp.local_queries(bench, options.roads)
        yield sssp.chains(bench)
    yield clique.on_dense(bench, options.momc, options.glasgow, options.dimacs)
    if options.glasgow and options.paley:
        yield [clique.on_paley(bench, options.glasgow, options.paley)]
    if options.tsm_mwc:
        yield clique.against_tsm(bench, options.tsm_mwc, options.weighted)
    if options.mcbrb:
        yield clique_networks.against_mcbrb(bench, options.mcbrb, options.networks)
    if options.pmc:
        yield clique_networks.against_pmc(bench, options.pmc, options.networks)
    if options.igraph:
        yield clique_networks.against_igraph(bench, options.igraph, options.networks)
    if options.pivoter:
        yield clique_networks.against_pivoter(bench, options.pivoter, options.networks)
    if options.hard_meshes is not None:
        for unloaded in (0, 0.5):
            yield heat_meshes.against_both(
                bench, options.petsc, options.amgcl, options.hard_meshes, unloaded
            )
    else:
        if options.petsc:
            yield assembly.against_petsc(bench, options.petsc)
            yield heat.against_petsc(bench, options.petsc)
        if options.amgcl:
            yield heat.against_amgcl(bench, options.amgcl)
    if options.dolfinx:
        yield assembly.against_dolfinx(bench, options.dolfinx)


def describe(result: Comparison) -> list[str]:
    return [
        result.work,
        result.peer,
        f"{result.ours.solve:.4f}",
        f"{result.theirs.solve:.4f}",
        f"{result.ratio:.2f}",
        f"{result.ours.prepare:.3f}",
        f"{result.ours.process:.2f} / {result.theirs.process:.2f}",
    ]


def show(results: list[Comparison]) -> None:
    header = ["Work", "Peer", "Ours, s", "Peer, s", "Times faster", "Our prepare, s", "Process, s"]
    print_table([header, *map(describe, results)])
    if len(results) > 2:
        print(f"Geometric mean: {statistics.geometric_mean(each.ratio for each in results):.2f}")
        losses = [f"{each.work} ({each.ratio:.2f})" for each in results if each.ratio < 1]
        print(f"Losses: {', '.join(losses) or 'none'}")
    print()


def main() -> None:
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.halograph, Path(scratch), options.runs)
        for group in comparisons(bench, options):
            if results := list(group):
                show(results)
        for land in options.maps:
            print(route.describe(bench, land), end="\n\n")
        if options.maps:
            print_table(list(route.game_figures(bench, options.maps)))
        if options.shapes:
            print_table(list(clique_shapes.figures(bench)))
        if options.two_cores:
            print_table(list(two_cores.figures(bench)))
        if options.host_share:
            print_table(list(host_share.figures(bench, options.host_share)))
        if options.capacity:
            print_table([["Work", "Figure"], *capacity.figures(bench)])


main()
