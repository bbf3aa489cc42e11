"""Small inputs for each parser: the fuzzer's seeds, and what it has found.

`samples.py PARSER FOLDER` writes them out.
"""

import gzip
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import test_clique_formats
import test_declared_formats
import test_heat_inputs
import test_names
import test_text_inputs
import test_vertex_weights
from harness import ROOT
from meshes import box_mesh, write_gmsh

MARKET = "%%MatrixMarket matrix "


def tested(*extensions):
    forms = {**test_text_inputs.SAME_PATH, **test_clique_formats.SAME_GRAPH}
    forms |= test_vertex_weights.FILES
    for pairs in (
        test_text_inputs.REFUSED,
        test_clique_formats.REFUSED,
        test_declared_formats.DECLARED,
        test_declared_formats.DOUBTFUL,
        test_vertex_weights.UNUSABLE,
    ):
        forms |= {name: content for name, (content, _) in pairs.items()}
    return [content for name, content in forms.items() if name.lower().endswith(extensions)]


def examples(pattern):
    return [path.read_bytes() for path in sorted((ROOT / "configs").glob(pattern))]


def gmsh(kinds, version, binary):
    with NamedTemporaryFile() as file:
        return Path(write_gmsh(box_mesh(kinds, 1), file.name, version, binary)).read_bytes()


SAMPLES = {
    "edges": [*tested(".txt", ".csv", ".tsv"), gzip.compress(b"1 2\n", mtime=0)],
    "lists": ["Title 1 of it\nv n\n1: 2 3\n2,3\n\n8\n3 : 1\n", "1-4+7\n9\n", ",id\n0,5\n1,7\n"],
    "tables": [
        "0 4 inf\ninf 0 0\n# so\n2.5 Inf 0\n",
        ",a,b\na,0,4\nb,1e3,0\n",
        "0;4\n2,5;0\n",
        ",7,3\n7,0,4\n3,,2\n",
        "ncols 2\nnrows 2\nNODATA_value -9\n1 -9\n2 3\n",
    ],
    "dimacs": tested(".gr", ".clq", ".col", ".mis", ".b"),
    "metis": [*tested(".graph"), "3 2 111 2\n1 4 4 2 7\n1 5 5 1 7 3 9\n1 6 6 2 9\n"],
    "market": [
        *tested(".mtx"),
        *examples("*.mtx"),
        MARKET + "array real general\n3 1\n1\n2.5\n-3\n",
        MARKET + "coordinate integer skew-symmetric\n3 1 1\n2 1 5\n",
        MARKET + "array unsigned-integer symmetric\n2 2\n4\n1\n3\n",
        "0\n1\n2\n3\n",
        MARKET + "coordinate pattern symmetric\n3 3 1\n2 1\n",
        ",b\n0,1.5\n1,2\n2,3\n",
    ],
    "maps": [
        "type octile\nheight 2\nwidth 4\nmap\n.GSW\n@OTW\n",
        "version 1\n0\ta b.map\t4\t3\t0\t0\t3\t2\t3.82842712\n1 a.map 4 3 1 1 1 1 0\n",
    ],
    "records": [
        "x,y\n1,2\n3,0\n",
        "vertex\n3\n7\n",
        "1 2 north\n3 0 7\n",
        'Exits\nGroup,X,Y\n"a ""b"", c",1,2\n,3,0\n7.0,0,0\n',
        "Doors\ncost;y;x;tick\n2,5;1;1;0\ninf;2;2;3\n",
        "batch source target weight\n1 0 1 inf\n1 2 11 0\n2 0 1 7.5\n",
    ],
    "weights": [*test_vertex_weights.TABLES.values(), *test_vertex_weights.REFUSED],
    "names": [
        *test_names.SAME_PATH.values(),
        *(content for content, *_ in test_names.READINGS + test_names.REFUSED),
        'from,to\n"a ""b"", c",\'=1\n" #d",-5\n',
    ],
    "lookups": [
        'a\nb c\n"d, e";7\n#f\na "b c"\n',
        "Stops\n,name,size\n0,a,3\n1,id,4\n",
        'vertex,group\nb c,north\n"d, e",\n',
        "b c\t5\n7\t2\n",
        "tick;from;to;cost\n1;a;b c;2,5\n2;#f;7;inf\n",
    ],
    "gmsh": [
        gmsh(kinds, version, binary)
        for kinds in ("tri6", "quad", "tet", "hex", "prism", "quad8", "hex27")
        for version in ("2.2", "4.1")
        for binary in (False, True)
    ],
    "recipes": [
        "kron:scale=3,edgefactor=2,weights=1-9,seed=4",
        "uniform:scale=2,weights=real",
        "grid:3x2x2,size=1x2.5x3,element=tet",
        "grid:3x2,element=quad",
        "circulant:n=13,diffs=1-3+5",
        "paley:13,power=3",
    ],
    "formulas": [
        "0.2<x<=0.8&&t!=1||y?-2^t**x:min(1,t,.5e1)/(1+abs(y-t))",
        "exp(-(x-t)^2)*sin(9*t)+atan2(t,x)-sqrt(t)*tan(t)+rint(3*t)+avg(sign(t-.3),log(t),_pi)",
        "mod(t,0.3)<0.1?1-T^2:exp(-T)",
    ],
    "heat": [
        *test_heat_inputs.RAMPS,
        *test_heat_inputs.BAD_TABLES,
        "vertex,x,y,z,temperature\n0,0,0,0,1\n1,1,0,0,2\n2,0,1,0,3\n3,1,1,0,4.5\n",
    ],
    "settings": [
        *examples("*heat*.ini"),
        "Title\n[a]\nTime_Limit: 1:30:00 ; so\nmemory-limit = '1.5GiB'\nknob=piece-bytes=9\n"
        "convection = xmin=max(1,x),t\ninput = circulant:diffs-file=a\ncheckpoint-every = 2m\n",
    ],
}
# Each of these once broke a rule of tests/fuzz/parsers.c.
FOUND = {
    "edges": ["a,b\n1,2\n" + 60 * " " + '\n"'],
    "gmsh": ["$MeshFormat\n4e51 0 8\n"],
    "metis": ["222230 0\n"],
}


def write_samples(parser, folder):
    contents = SAMPLES[parser] + FOUND.get(parser, [])
    paths = [Path(folder, f"{parser}-{number}") for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


if __name__ == "__main__":
    write_samples(*sys.argv[1:])
