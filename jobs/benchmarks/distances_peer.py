"""One distance table by SciPy, igraph or NetworKit, as JSON. It runs in the Python that has them.

Usage: distances_peer.py PEER ARCS SOURCES TARGETS
ARCS has lines "U V WEIGHT", and the ids are small enough to serve as indices.
"""

import importlib
import json
import sys
import time

numpy = importlib.import_module("numpy")
peer = sys.argv[1]
arcs = numpy.loadtxt(sys.argv[2])
tails, heads = arcs[:, :2].T.astype(numpy.int64)
weights = arcs[:, 2].copy()
sources, targets = (numpy.loadtxt(name, dtype=int).tolist() for name in sys.argv[3:5])
count = int(arcs[:, :2].max()) + 1

if peer == "SciPy":
    csgraph = importlib.import_module("scipy.sparse.csgraph")
    sparse = importlib.import_module("scipy.sparse")
    matrix = sparse.csr_matrix((weights, (tails, heads)), shape=(count, count))
    started = time.perf_counter()
    table = [
        csgraph.dijkstra(matrix, indices=sources[at : at + 32])[:, targets]
        for at in range(0, len(sources), 32)
    ]
elif peer == "igraph":
    edges = numpy.column_stack([tails, heads])
    graph = importlib.import_module("igraph").Graph(count, edges, directed=True)
    listed = weights.tolist()
    started = time.perf_counter()
    table = [graph.distances(sources, targets, weights=listed, algorithm="dijkstra")]
else:
    networkit = importlib.import_module("networkit")
    graph = networkit.Graph(count, weighted=True, directed=True)
    for tail, head, weight in zip(tails.tolist(), heads.tolist(), weights.tolist(), strict=True):
        graph.addEdge(tail, head, weight)
    started = time.perf_counter()
    search = networkit.distance.SPSP(graph, sources)
    search.setTargets(targets)
    table = [search.run().getDistances()]
seconds = time.perf_counter() - started

found = numpy.concatenate(table)
found = found[found < 1e300]  # NetworKit's infinity is the largest double.
print(json.dumps({"seconds": seconds, "reached": found.size, "distance_max": found.max()}))
