"""The Python package's solvers against SciPy and NetworkX. test_python_jobs.py runs this file on
three ranks too, so every rank makes the same calls."""

import collections
import itertools
import math
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve

from harness import ROOT, write
from test_python_staging import UNSANITIZED, imported

pytestmark = UNSANITIZED
PNG = b"\x89PNG"
LABELS = {
    "integers": lambda v: 3 * v + 5,
    "names": lambda v: f'{"Zürich, Nord" if v % 2 else "=東京"} "{v}"',
    "objects": lambda v: (v // 7, v % 7),
}


@pytest.fixture(scope="module")
def hg():
    return imported()


@pytest.fixture(params=LABELS)
def label(request):
    return LABELS[request.param]


def random_matrix(seed, size=60, density=0.04):
    matrix = sparse.random(size, size, density, "csr", random_state=seed)
    matrix.data = np.ceil(matrix.data * 9)
    return matrix


def random_network(label, seed, directed=False, size=40, density=0.06):
    network = nx.gnp_random_graph(size, density, seed, directed)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(network, {e: int(rng.integers(1, 9)) for e in network.edges}, "weight")
    nx.set_node_attributes(network, {v: int(rng.integers(1, 9)) for v in network}, "value")
    return nx.relabel_nodes(network, label)


def laplacian(size):
    return sparse.diags([-1.0, 2.5, -1.0], [-1, 0, 1], (size, size)).tocsr()


class OnDevice:
    """Host memory behind the CUDA array interface, which is device memory to the CPU back end."""

    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = {**array.__array_interface__, "stream": None}


def empty_like(other):
    """The package looks for this in the module of an array's type, as it finds CuPy's."""
    return OnDevice(np.empty_like(other.array))


@pytest.mark.parametrize("directed", [True, False])
def test_every_input_gives_scipys_distances(hg, directed):
    matrix = random_matrix(1)
    entries, everyone = matrix.tocoo(), range(60)
    frame = pd.DataFrame({"a": entries.row, "b": entries.col.astype(float), "km": entries.data})
    context = hg.default_context()
    own = frame[context.rank :: context.ranks]
    extra = {"directed": directed, "vertices": everyone}
    for graph in [
        hg.Graph.from_scipy(matrix, directed=directed),
        hg.Graph.from_numpy(matrix.toarray(), directed=directed),
        hg.Graph.from_numpy(np.ma.masked_equal(matrix.toarray(), 0), no_edge=-1, directed=directed),
        hg.Graph.from_edges(entries.row.tolist(), entries.col, entries.data, **extra),
        hg.Graph.from_pandas(frame, "a", "b", "km", partition="scotch", **extra),
        hg.Graph.from_pandas(own, "a", "b", "km", share=True, **extra),
    ]:
        expected = csgraph.dijkstra(matrix, directed)
        assert graph.vertices.tolist() == list(everyone)
        assert np.array_equal(graph.distances(everyone, verify=True), expected)
        assert np.array_equal(graph.sssp(7).distances, expected[7])


def test_a_masked_cell_is_blocked(hg):
    land = hg.Graph.from_raster(np.ma.masked_equal([[1, 1, 9, 1]], 9))
    assert land.distances([(0, 0)], [(1, 0), (3, 0)]).tolist() == [[1, np.inf]]


def test_names_from_one_ranks_share(hg):
    mine = hg.default_context().rank == 0
    graph = hg.Graph.from_edges(["7", "007"] * mine, ["007", "é"] * mine, share=True)
    assert graph.vertices.tolist() == ["007", "7", "é"]
    assert graph.sssp("7").path("é") == ["7", "007", "é"]


def test_a_named_file(hg):
    graph = hg.Graph.load(write("links.csv", 'from,to,km\nBern,"Biel, Bienne",3\n'))
    assert graph.sssp("Bern").distance("Biel, Bienne") == 3
    assert graph.maximal_cliques().cliques == [["Bern", "Biel, Bienne"]]


def test_a_file(hg):
    frame = pd.read_csv(ROOT / "configs/town.csv", comment="#")
    expected = nx.from_pandas_edgelist(frame, *frame.columns[:3])
    graph = hg.Graph.load(ROOT / "configs/town.csv", directed=False, columns=list(frame.columns))
    assert graph.degrees().tolist() == [expected.degree[v] for v in graph.vertices]
    lengths = nx.shortest_path_length(expected, 1, weight=frame.columns[2])
    assert graph.sssp(1).distances.tolist() == pytest.approx([lengths[v] for v in graph.vertices])


@pytest.mark.parametrize("directed", [True, False])
def test_shortest_paths(hg, label, directed):
    network = random_network(label, 2, directed)
    network.add_node(label(99))
    sources = [label(0), label(9)]
    with hg.Graph.from_networkx(network) as graph:
        paths = graph.sssp(sources, origins=True, cutoff=12, verify=True)
        near = graph.sssp(label(0), targets=[label(0)])
    expected = nx.multi_source_dijkstra_path_length(network, sources, cutoff=12)
    frame = paths.to_pandas()
    assert list(frame) == ["vertex", "distance", "parent", "origin"]
    assert set(frame.vertex) == set(network)
    assert frame.parent.isna().sum() == len(network) - len(expected) > 0
    for vertex, origin in zip(frame.vertex, frame.origin, strict=True):
        path = paths.path(vertex)
        assert paths.distance(vertex) == expected.get(vertex, math.inf)
        if vertex in expected:
            assert (path[0], nx.path_weight(network, path, "weight")) == (origin, expected[vertex])
        else:
            assert path == []
    assert np.isfinite(near.distances).sum() == 1


def test_updates(hg, label):
    network = random_network(label, 3, directed=True)
    solver = hg.Graph.from_networkx(network).path_solver()
    solver.solve(label(0))
    first = next(iter(network[label(0)]))
    solver.update([label(0)] * 2, [first, label(33)], [math.inf, 0.5])
    network.remove_edge(label(0), first)
    network.add_edge(label(0), label(33), weight=0.5)
    expected = nx.single_source_dijkstra_path_length(network, label(0))
    assert dict(zip(*solver.reached(), strict=True)) == expected
    assert solver.distances(list(expected)).tolist() == list(expected.values())
    assert solver.nearest([first, label(33)]) == (label(33), 0.5)
    assert solver.path(label(33)) == solver.result().path(label(33)) == [label(0), label(33)]
    solver.verify()


def test_pairs_and_their_paths(hg, label):
    network = random_network(label, 4)
    sources, targets = ([label(v) for v in range(first, first + 12)] for first in (0, 20))
    graph = hg.Graph.from_networkx(network)
    frame = graph.pair_distances(sources, targets, paths=True, cutoff=14, verify=True).to_pandas()
    assert (list(frame.source), list(frame.target)) == (sources, targets)
    assert 0 < np.isinf(frame.distance).sum() < 12
    for source, target, distance, path in frame.itertuples(index=False):
        expected = nx.single_source_dijkstra_path_length(network, source, cutoff=14)
        assert distance == expected.get(target, math.inf)
        assert distance == (nx.path_weight(network, path, "weight") if path else math.inf)
    assert np.array_equal(graph.distances(sources, targets, cutoff=14).diagonal(), frame.distance)


@pytest.mark.parametrize("directed", [False, True])
def test_cliques(hg, label, directed):
    given = random_network(label, 5, directed, size=25, density=0.3)
    graph, network = hg.Graph.from_networkx(given, vertex_weight="value"), given.to_undirected()
    maximal = [set(clique) for clique in nx.find_cliques(network)]
    largest = graph.max_clique(verify=True)
    assert (largest.size, largest.optimal) == (max(map(len, maximal)), True)
    assert set(largest.vertices) in maximal
    assert graph.max_clique(at_least=largest.size + 1).found is False
    assert graph.max_clique(weighted=True).weight == nx.max_weight_clique(network, "value")[1]
    graph.set_vertex_weights({label(3): 100})
    assert label(3) in graph.max_clique(weighted=True).vertices.tolist()
    independent = nx.max_weight_clique(nx.complement(network), None)[1]
    assert graph.max_clique(complement=True).size == independent

    through = [max(len(c) for c in maximal if v in c) for v in graph.vertices.tolist()]
    assert graph.clique_sizes().tolist() == through
    listed = graph.maximal_cliques(min_size=3)
    assert set(map(frozenset, listed.cliques)) == {frozenset(c) for c in maximal if len(c) >= 3}
    assert listed.count == sum(listed.sizes) == len(listed.cliques)
    assert graph.maximal_cliques(keep=False).count == len(maximal)
    counted = graph.count_cliques(3, per_vertex=True)
    sizes = collections.Counter(map(len, nx.enumerate_all_cliques(network)))
    assert counted.counts == [sizes[1], sizes[2], sizes[3]]
    assert counted.per_vertex.tolist() == [nx.triangles(network, v) for v in graph.vertices]


@pytest.mark.parametrize("implicit", [False, True])
def test_residue_graphs(hg, implicit):
    assert hg.paley(125, implicit=implicit).max_clique().size == 7
    expected = max(map(len, nx.find_cliques(nx.circulant_graph(35, [1, 2, 3, 11]))))
    graph = hg.circulant(35, {1, -2, 3 + 35**20, 11}, implicit=implicit)
    assert graph.clique_sizes().tolist() == [expected] * 35


def test_counts_are_exact_past_64_bits(hg):
    counts = hg.Graph.from_numpy(np.ones((70, 70)), directed=False).count_cliques(35).counts
    assert counts == [math.comb(70, size) for size in range(1, 36)]


def test_a_plan_on_a_graph(hg, label):
    network = random_network(label, 6, density=0.15)
    goals, starts = {"red": [label(0)], "blue": [label(1)]}, [label(v) for v in (5, 6, 7)]
    route = hg.Graph.from_networkx(network).route(goals, {"red": starts, "blue": starts})
    cut = next(iter(network.edges(label(0))))
    route.change([cut[0]], [cut[1]], cost=math.inf, tick=1)
    network.remove_edge(*cut)
    frame = route.plan().to_pandas()
    assert list(frame.group) == ["red"] * 3 + ["blue"] * 3
    pairs = itertools.product([label(0), label(1)], starts)
    assert list(frame.cost) == [nx.dijkstra_path_length(network, *pair) for pair in pairs]
    assert nx.path_weight(network, route.path(0)[0].tolist(), "weight") == frame.cost[0]
    assert route._repr_png_() is None
    route.verify()


def test_a_live_simulation(hg):
    route = hg.Graph.from_raster(np.ones((1, 10))).route((9, 0), [(0, 0)])
    assert route.field().distances.tolist() == list(range(9, -1, -1))
    route.step(2)
    route.change((5, 0), cost=math.inf)
    (late,) = route.add_agents((7, 0))
    route.step(3)
    agents = route.agents()
    assert agents.states.tolist() == [hg.AgentState.CUT_OFF, hg.AgentState.ARRIVED]
    assert (route.clock, route.under_way, route.at_rest) == (5, 1, True)
    route.remove_agents(late)
    route.change((5, 0), cost=1)
    frame = route.simulate().to_pandas()
    assert (frame.x[0], frame.arrival[0], list(frame.state)) == (9, 12, ["arrived", "removed"])
    assert route._repr_png_().startswith(PNG)
    route.reset()
    assert route.simulate().arrivals.tolist() == [9]


def test_a_scenario(hg):
    land = hg.Graph.load(write("row.map", "type octile\nheight 1\nwidth 3\nmap\n...\n"))
    scenario = write("row.scen", "version 1\n0\trow.map\t3\t1\t0\t0\t2\t0\t2\n")
    assert land.route().solve_scenario(scenario).costs.tolist() == [2]


def test_linear_systems(hg):
    matrix, b = laplacian(50), np.random.default_rng(7).random(50)
    skewed = matrix + sparse.diags([0.5], [1], (50, 50))
    assert hg.solve(matrix, b, verify=True) == pytest.approx(spsolve(matrix, b), abs=1e-6)
    assert hg.solve(skewed.toarray(), b, method="gmres") == pytest.approx(spsolve(skewed, b), 1e-5)
    with pytest.raises(hg.BadInputError, match="gmres"):
        hg.solve(skewed, b)
    kept = hg.Matrix.from_scipy(matrix)
    kept.fill(2 * matrix.data)
    assert kept @ b == pytest.approx(2 * matrix @ b)
    assert (kept.to_scipy() != 2 * matrix).nnz == 0
    with pytest.raises(hg.NotConvergedError) as caught:
        kept.solve(b, max_iterations=2, preconditioner="jacobi")
    assert caught.value.partial.x.shape == (50,)
    stored = hg.Matrix.load(ROOT / "configs/springs.mtx")
    assert stored @ stored.solve(method="gmres").x == pytest.approx(1)


def test_device_arrays_pass_without_a_copy(hg):
    matrix, b = laplacian(50), np.random.default_rng(8).random(50)
    with hg.Context(backend="cpu") as context:
        own = slice(*(50 * rank // context.ranks for rank in (context.rank, context.rank + 1)))
        rows, expected = matrix[own], pytest.approx(spsolve(matrix, b)[own], abs=1e-6)
        parts = map(OnDevice, (rows.indptr, rows.indices, rows.data))
        system = hg.Matrix.from_device_csr(*parts, context=context)
        vector = OnDevice(b[own].copy())
        assert hg.solve(matrix, vector, context=context).array == expected
        assert system.solve(vector, guess=vector, out=vector).x is vector
        assert vector.array == expected
        for wrong, message in [
            (b[own].astype("f4"), "type"),
            (np.repeat(b[own], 2)[::2], "contig"),
        ]:
            with pytest.raises(hg.BadInputError, match=message):
                system.solve(OnDevice(wrong))
        least = (b.min(), b.argmin())
        assert context.argmin(OnDevice(b[own])) == context.argmin(b[own]) == least

        offsets, columns, _, _ = hg.paley(13, context=context).device_csr()
        view = type("View", (), {"__array_interface__": offsets.__cuda_array_interface__})
        assert np.asarray(view()).tolist() == list(range(0, len(columns) + 1, 6))


def test_heat_on_a_mesh_from_arrays(hg):
    points = [(x, y) for x in range(5) for y in (0, 1)]
    quads = np.array([[0, 2, 3, 1]]) + 2 * np.arange(4)[:, None]
    blocks = [("quad", quads[:2], "steel"), ("quad", quads[2:], "foam")]
    mesh = hg.Mesh.from_arrays(
        points, [*blocks, ("line", [[0, 1]], "hot"), ("line", [[8, 9]], "air")]
    )
    assert mesh.groups == {"steel": 2, "foam": 2, "hot": 1, "air": 1}
    problem = {
        "conductivity": {"steel": (2, 7), None: 1},
        "dirichlet": {"hot": 50},
        "convection": {"air": (1, 10)},
    }
    result = mesh.heat(**problem, probes=[(2, 0.5)], picture=True, verify=True)
    assert result.temperature == pytest.approx(np.repeat([50, 45, 40, 30, 20], 2))
    assert result.probes == pytest.approx([40])
    assert result.to_pandas("sides").heat_flow.to_dict() == pytest.approx({"hot": 10, "air": -10})
    assert result.regions["foam"]["mean"] == pytest.approx(30)
    assert result.balance["relative_error"] < 1e-6
    assert result._repr_png_().startswith(PNG)
    assert spsolve(*mesh.assemble(**problem)) == pytest.approx(result.temperature)


def test_a_transient_and_its_history(hg):
    mesh = hg.Mesh.load("grid:4x4x4,size=1x1x1,element=tet")
    result = mesh.heat(heat_source="2*3", initial=1, end_time=2, steps=4, history=True)
    history = result.to_pandas("history")
    assert list(history["regions.all.mean"]) == pytest.approx(list(1 + 6 * history.time))
    assert (len(history), result.steps, result._repr_png_()) == (5, 4, None)
    with pytest.raises(hg.StoppedError):
        mesh.heat(heat_source=1, end_time=2, steps=10**7, time_limit=0.05)


def test_a_time_limit_belongs_to_one_call(hg):
    stopped = hg.paley(9973, implicit=True).max_clique(time_limit=0.05)
    assert not stopped.optimal
    assert len(stopped.vertices) == stopped.size < stopped.upper_bound
    grid = hg.Graph.load("grid:30x30")
    with pytest.raises(hg.StoppedError, match="time limit"):
        grid.distances(range(900), time_limit=0)
    assert grid.distances([0], [899]).tolist() == [[58]]


def test_warnings_point_at_the_caller(hg):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        hg.Graph.load(write("roads.csv", "from,to,length\nid,id,km\n1,2,3\n"))
    expected = [(hg.HalographWarning, __file__)] * (hg.default_context().rank == 0)
    assert [(each.category, each.filename) for each in caught] == expected


def test_bad_input_is_refused_and_the_context_goes_on(hg):
    edges, numbered = hg.Graph.from_edges, hg.Graph.from_edges([1, 2], [2, 3])
    named, last = edges(["a"], ["b"]), hg.default_context().rank == hg.default_context().ranks - 1
    for message, call in [
        ("weighs -1", lambda: edges([1], [2], [-1])),
        ("masked", lambda: edges([1], [2], np.ma.masked_equal([9], 9))),
        ("by a unit", lambda: edges([1], [2], pd.to_timedelta([3], unit="min"))),
        ("2 item", lambda: edges([1, 2], [2])),
        ("2 item", lambda: edges([1, 2], [2, 3], [1])),
        ("integers", lambda: edges(np.array([1.5]), np.array([2]))),
        ("missing", lambda: edges(pd.Series(["a", None]), ["b", "c"])),
        ("item|another rank", lambda: edges([1], [2] * (1 + last), share=True)),
        ("no column 'source'", lambda: hg.Graph.from_pandas(pd.DataFrame({"a": [1]}))),
        ("colour", lambda: edges([1], [2], colour="red")),
        ("absent.txt", lambda: hg.Graph.load("absent.txt")),
        ("9", lambda: numbered.sssp(9)),
        ("integers", lambda: numbered.sssp("1")),
        ("no vertex 'c'", lambda: named.distances("a", ["b", "c"])),
        ("outside", lambda: hg.Graph.from_raster([[1, 1]]).sssp((2, 0))),
        ("3 item", lambda: hg.solve(laplacian(3), [1, 2])),
        ("one row", lambda: hg.solve(np.empty((0, 0)), [])),
        ("complex", lambda: hg.solve(laplacian(3) * 1j, [1, 2, 3])),
        ("one call", lambda: hg.Context(time_limit=1)),
        ("backend", lambda: hg.Context(backend="abacus")),
    ]:
        with pytest.raises(hg.BadInputError, match=message):
            call()
    with hg.Context(memory_limit="1M") as small, pytest.raises(MemoryError):
        hg.Graph.load("kron:scale=22", context=small)
    solver = numbered.path_solver()
    assert numbered.sssp(1).distances.tolist() == [0, 1, 2]
    numbered.close()
    with pytest.raises(hg.BadInputError, match="closed"):
        solver.solve(1)
