"""One rank of three has its Nth allocation, CUDA call, NCCL call or write fail, or is killed.

By default N and the rank are a sample that the commit seeds. HALOGRAPH_ALL_FAULTS=1 tries every N.
"""

import os
import random
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ALL_TESTS, BACKENDS, FAULTY, HAS_CUDA, PROGRAM, ROOT, launch, write
from meshes import box_mesh, write_gmsh

EVERY_CALL = bool(os.environ.get("HALOGRAPH_ALL_FAULTS"))
COMMIT = (
    os.environ.get("HALOGRAPH_FAULT_SEED")
    or subprocess.run(
        ["git", "-C", ROOT, "rev-parse", "HEAD"], capture_output=True, text=True
    ).stdout.strip()
)
PRECIOUS = b"an earlier result"
# Selecting the GPU and freeing its memory report nothing. A real fault there fails later calls too.
LEFT_TO_LATER_CALLS = {"cudaSetDevice", "cudaFree", "cudaStreamQuery", "cudaStreamSynchronize"}

RUNS = {
    "sssp": "sssp edges.txt --target 5 --updates updates.txt --verify --output a.csv --output a.h5",
    "local": "sssp edges.txt --sources ids.txt --targets ids.txt --cutoff 3 --origins"
    " --updates insertions.txt --verify --output a.csv",
    "table": "distances edges.txt --sources ids.txt --target 1,5,6 --paths --verify"
    " --knob dealt-searches=1 --output a.csv --output a.h5",
    "pairs": "distances edges.txt --pairs pairs.txt --knob dealt-searches=1 --knob eliminate=1"
    " --output a.h5",
    "names": "distances names.txt --source 2 --source 4 --target 5 --names --paths --output a.csv"
    " --output a.h5",
    "route": "route grid:4x3,weights=1-9 --goal 0,0 --agents agents.txt --events events.txt"
    " --simulate --verify --output a.png --output a.h5",
    "crowds": "route grid:4x3 --goals goals.txt --agents groups.txt --events zeros.txt --simulate"
    " --avoid-crowds --verify --output-agents a.csv",
    "plans": "route grid:4x3 --goals goals.txt --agents groups.txt --verify --output a.h5",
    "clique": "clique edges.txt --per-vertex --verify --output a.csv",
    "maximal": "clique edges.txt --maximal --checkpoint saved --output a.txt --output a.h5",
    "orbits": "clique paley:29 --maximal --min-size 4 --output a.txt",
    "heat": "heat mesh.msh --dirichlet all=x --heat-source 1 --end-time 1 --steps 2"
    " --probe 0.5,0.5 --verify --checkpoint saved --checkpoint-every 0 --output a.vtkhdf"
    " --history a.csv",
    "radiation": "heat grid:3x2 --conductivity diag(k(T),2) --table k=weights.txt --flux xmin=9"
    " --radiation xmax=1,300 --initial steady --end-time 1 --steps 1 --rtol 1e-3 --output a.csv",
    "assemble": "assemble grid:4x3 --dirichlet xmin=1 --output a.mtx --output a.h5",
    "solve": f"solve {ROOT}/configs/springs.mtx --preconditioner amg --verify --output a.mtx",
    "gmres": f"solve {ROOT}/configs/springs.mtx --method gmres --verify --output a.mtx",
    "partition": "partition edges.txt --parts 2 --vertex-weights weights.txt --output a.h5",
}
FAULTS = [
    ("memory", "cpu"),
    ("write", "cpu"),
    ("write+", "cpu"),
    ("kill", "cpu"),
    ("memory", "nccl"),
    ("cuda", "nccl"),
    ("cuda+", "staged"),
    ("nccl", "nccl"),
]
# Runs that differ from an earlier one only in what they allocate and launch.
KINDS = {
    "names": ["memory"],
    "crowds": ["memory", "cuda"],
    "plans": ["memory"],
    "gmres": ["memory", "cuda", "nccl"],
}
CASES = [
    (name, *fault)
    for name in RUNS
    for fault in FAULTS
    if fault[0] in KINDS.get(name, fault[:1]) and (name != "partition" or fault[1] == "cpu")
] + [("sssp", "program-memory", "cpu")]


def write_inputs():
    pairs = [(u, v) for u in range(7) for v in range(7) if (u * u + v) % 3 == 1]
    write("edges.txt", "".join(f"{u} {v} {1 + u * v % 4}\n" for u, v in pairs))
    write("names.txt", "".join(f"{u} {'via' * 20}{u}\n{'via' * 20}{u} {v}\n" for u, v in pairs))
    write("updates.txt", "1 0 1 inf\n1 2 5 0.5\n")
    write("insertions.txt", "1 0 1 1\n2 2 5 0.5\n2 5 6 0.5\n")
    write("ids.txt", "2\n4\n")
    write("pairs.txt", "2 5\n4 1\n2 6\n")
    write("weights.txt", "1 5\n2 7\n")
    write("agents.txt", "3 2\n2 2\n")
    write("events.txt", "1 1 1 inf\n")
    write("goals.txt", "0 0 west\n3 2 east\n")
    write("groups.txt", "3 1 west\n2 1 west\n2 0 west\n2 2 west\n1 1 east\n0 1 east\n0 1 east\n")
    write("zeros.txt", "0 1 0 0\n0 2 0 0\n6 1 2 inf\n")
    write_gmsh(box_mesh("tri", 2))


def content_of(path):
    """HDF5 files hold times. Cliques may come in any order."""
    if not h5py.is_hdf5(path):
        return sorted(Path(path).read_bytes().splitlines())
    arrays = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: (
                arrays.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
            )
        )
    if "result/clique" in arrays:
        starts = np.flatnonzero(np.diff(arrays["result/clique"])) + 1
        return sorted(clique.tolist() for clique in np.split(arrays["result/vertex"], starts))
    return {name: (values.shape, values.tobytes()) for name, values in arrays.items()}


class Job:
    def __init__(self, name, backend):
        if backend != "cpu" and not HAS_CUDA:
            pytest.skip("the emulation needs the CUDA toolkit's headers")
        words = shlex.split(RUNS[name])
        self.command = [FAULTY, *words, *BACKENDS[backend][1:], "--threads", 1, "--quiet"]
        self.outputs = [word for word in words if word.startswith("a.")]
        write_inputs()
        self.inputs = set(os.listdir())

    def run(self, kind, rank, call):
        for name in set(os.listdir()) - self.inputs:
            Path(name).unlink()
        for name in self.outputs:
            write(name, PRECIOUS)
        fault = f"{kind.rstrip('+')} {rank} {call}{'+' if call and '+' in kind else ''}"
        return launch(self.command, 3, {"HALOGRAPH_FAULT": fault}, seconds=30)

    def count_calls(self, kind, rank):
        done = self.run(kind, rank, 0)
        assert done.returncode == 0, done.stderr
        self.whole = {name: content_of(name) for name in self.outputs}
        return int(re.search(r"fault: counted (\d+)", done.stderr)[1])

    def broken_rule(self, done, kind):
        struck = re.search(r"fault: struck (.*)", done.stderr)
        messages = re.findall(r"^halograph: (?!warning)", done.stderr, re.MULTILINE)
        written = [name for name in self.outputs if Path(name).read_bytes() != PRECIOUS]
        if done.returncode in (124, -signal.SIGKILL) or "left before MPI" in done.stderr:
            return "it hangs"
        if re.search("fault: leaked|Sanitizer|emulation:", done.stderr):
            return "it leaks, or misuses memory"
        if any(content_of(name) != self.whole[name] for name in written):
            return "an output is damaged"
        if done.returncode == 0:
            # Work is shared by the clock, so a call may not come.
            excused = not struck or struck[1] in LEFT_TO_LATER_CALLS
            return None if excused and written == self.outputs else "the fault goes unnoticed"
        if kind == "kill":
            return None
        if done.returncode not in (1, 3):
            return f"it exits with {done.returncode}"
        if len(messages) != 1:
            return f"it gives {len(messages)} messages"
        if "NCCL" not in done.stderr and any(name.endswith(".part") for name in os.listdir()):
            return "a part of a file is left"  # As it may be when NCCL's failure ends the job.
        return None


@pytest.mark.parametrize(
    ("name", "kind", "backend"),
    CASES if EVERY_CALL or ALL_TESTS else CASES[random.Random(COMMIT).randrange(3) :: 3],
)
def test_a_fault_on_one_rank(name, kind, backend):
    job = Job(name, backend)
    chooser = random.Random(f"{name} {kind} {backend} {COMMIT}")
    broken = []
    ranks = [1, 0] if backend == "cpu" else [1]  # On the host, rank 0 has work of its own.
    for rank in ranks if EVERY_CALL else [chooser.choice(ranks)]:
        calls = range(1, job.count_calls(kind, rank) + 1)
        print(f"rank {rank} makes {len(calls)} calls")
        for call in calls if EVERY_CALL else chooser.sample(calls, min(len(calls), 2)):
            done = job.run(kind, rank, call)
            if rule := job.broken_rule(done, kind):
                broken.append(f"{kind} {rank} {call}: {rule}\n{done.stderr}")
    assert not broken, f"HALOGRAPH_FAULT_SEED={COMMIT}\n" + "\n".join(broken)


def test_no_memory_for_the_arguments():
    job = Job("sssp", "cpu")
    done = job.run("program-memory", 1, 1)
    assert "ran out of host memory" in done.stderr
    assert job.broken_rule(done, "program-memory") is None, done.stderr


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("sssp grid:90x90", "a.h5"),
        ("clique uniform:scale=9 --maximal", "a.h5"),
        ("heat grid:60x60 --dirichlet all=x", "a.vtkhdf"),
        ("route grid:300x300,weights=1-99 --goal 0,0", "a.png"),
    ],
)
def test_a_disk_that_really_fills(line, output):
    Path("disk").mkdir()
    private = [shutil.which("unshare") or "/bin/false", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=32k none disk && cd disk"
    if launch([*private, mount]).returncode != 0:
        pytest.skip("needs a mount namespace")
    job = f"mpirun -np 3 {PROGRAM} {line} --backend cpu --output {output}"
    done = launch([*private, f"{mount} && echo old > {output}; {job}; echo $? *; cat *"])
    assert done.stdout == f"1 {output}\nold\n", done.stderr
    assert done.stderr.count(f"halograph: {output}: cannot write") == 1
