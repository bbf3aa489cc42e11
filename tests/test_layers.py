"""The code keeps to the table of layers in docs/architecture.md, by include and by symbol."""

import functools
import graphlib
import re
import subprocess

from harness import BUILD, ROOT

SOURCES = [
    path.relative_to(ROOT)
    for top in ["src", "partition", "cuda"]
    for path in (ROOT / top).rglob("*")
    if path.suffix in {".c", ".h", ".cu", ".cuh"}
]


def read_depths():
    section = (ROOT / "docs/architecture.md").read_text().split("\n## Layers")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return {name: depth for depth, row in enumerate(rows) for name in re.findall("`(.*?)`", row)}


DEPTHS = read_depths()


def module_of(path):
    return next(str(folder) for folder in path.parents if str(folder) in DEPTHS)


def may_use(user, used):
    return module_of(user) == module_of(used) or DEPTHS[module_of(user)] < DEPTHS[module_of(used)]


def includes_of(path):
    for name in re.findall(r'^#include "(.*)"', (ROOT / path).read_text(), re.MULTILINE):
        yield next(
            found for found in SOURCES if str(found) in {name, f"src/{name}", f"src/include/{name}"}
        )


@functools.cache
def read_symbols():
    """Returns where each symbol is defined, and a (source, symbol) for each that a source needs."""
    defined, needed = {}, []
    for source in SOURCES:
        objects = [
            BUILD / f"CMakeFiles/halograph_objects.dir/{source}.o",
            BUILD / f"CMakeFiles/halograph_program_objects.dir/{source}.o",
            BUILD / f"cuda/CMakeFiles/halograph_gpu.dir/{source.name}.o",
        ]
        found = [path for path in objects[: 2 + (source.parts[0] == "cuda")] if path.exists()]
        assert found or source.suffix != ".c" or source.name in {"main.c", "absent.c"}, source
        for path in found:
            for line in subprocess.check_output(["nm", "-gP", path], text=True).splitlines():
                name, kind = line.split()[:2]
                if kind == "U":
                    needed.append((source, name))
                elif kind in "TDRB":
                    defined[name] = source
    return defined, needed


def test_the_table_lists_every_folder():
    assert {module_of(path) for path in SOURCES} == set(DEPTHS)


def test_each_folder_includes_only_from_those_below_it():
    for path in SOURCES:
        for header in includes_of(path):
            assert may_use(path, header), f"{path}: {header}"
            assert header.name != "private.h" or header.parent == path.parent, f"{path}: {header}"
            if module_of(path) == "src/cli":
                assert module_of(header) in {"src/cli", "src/include"}, f"{path}: {header}"


def test_no_header_includes_itself_by_way_of_others():
    graphlib.TopologicalSorter({path: list(includes_of(path)) for path in SOURCES}).prepare()


def test_each_folder_links_only_to_those_below_it():
    defined, needed = read_symbols()
    ours = [(source, name) for source, name in needed if name in defined]
    assert len(ours) > len(SOURCES)
    for source, name in ours:
        assert may_use(source, defined[name]), f"{source} uses {name} of {defined[name]}"
        if module_of(source) == "src/cli" != module_of(defined[name]):
            assert name.startswith("hlg_"), f"{source} uses {name}"


def test_only_comm_calls_mpi():
    """The program is a caller of the library, and has its own few calls in one file."""
    callers = {source for source, name in read_symbols()[1] if re.match("P?MPI_", name)}
    assert {str(path) for path in callers if module_of(path) != "src/comm"} == {"src/cli/ranks.c"}
