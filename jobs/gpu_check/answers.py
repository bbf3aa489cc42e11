"""Checks that the GPU's answers equal the CPU's, also under compute-sanitizer."""

import itertools
import math
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import getitem
from pathlib import Path

from gpu_check import cases
from gpu_check.cases import Case
from gpu_check.session import CPU, Check, CheckError, Layout, Outcome, Session

Answer = dict[str, object]

# NCCL refuses two ranks on one GPU unless it takes them for two hosts, which is unsupported.
PRETEND_HOSTS = ("bash", "-c", 'NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK exec "$@"', "bash")
OVER_LOOPBACK = {
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_NET": "Socket",
    "NCCL_P2P_DISABLE": "1",
    "NCCL_SHM_DISABLE": "1",
}

# Each tool's ranks and options. With beta = 0, racecheck reports races inside cuSPARSE's product
# that its manual calls false, so that tool alone leaves cuSPARSE's kernels out.
SANITIZERS = {
    "memcheck": (2, ""),
    "initcheck": (1, ""),
    "racecheck": (1, "--kernel-name-exclude kns=cusparse --kernel-name-exclude kns=csrmv"),
    "synccheck": (1, ""),
}
REFUSED_DEVICE = "Device not supported"


def difference(key: str, ours: object, theirs: object, tolerance: float) -> str:
    """Says where the GPU's value departs from the CPU's; empty if it does not."""
    if isinstance(ours, list) and isinstance(theirs, list):
        pairs = enumerate(itertools.zip_longest(ours, theirs), 1)
        found = (difference(f"{key}, item {at},", *pair, tolerance) for at, pair in pairs)
        return next(filter(None, found), "")
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        found = (difference(f"{key}.{name}", ours[name], theirs[name], tolerance) for name in ours)
        return next(filter(None, found), "")
    if tolerance and isinstance(ours, int | float) and isinstance(theirs, int | float):
        same = math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=1e-6 * tolerance)
    else:
        same = ours == theirs
    return "" if same else f"{key} is {ours!r}, and on the CPU {theirs!r}"


class Answers:
    def __init__(self, session: Session, roads: Path | None = None) -> None:
        self.session = session
        self.cases = cases.cases(session.small)
        self.small_cases = [case for case in self.cases if case.sanitize]
        if roads:
            self.cases.insert(0, cases.paths(f"{shlex.quote(str(roads.resolve()))} --source 1"))
        self.expected: dict[Case, Answer] = {}
        cases.write_inputs(session.scratch)

    def answer(self, layout: Layout, case: Case) -> Answer:
        output = self.session.scratch / "answer.csv"
        output.unlink(missing_ok=True)
        if cases.STORED in case.arguments and not (self.session.scratch / cases.STORED).exists():
            self.session.run(CPU, f"convert kron:scale=9,weights=1-999 --output {cases.STORED}")
        writing = f" --output {output.name}" if case.writes_csv else ""
        result = self.session.run(layout, case.arguments + writing)["result"]
        lines = output.read_text().splitlines() if case.writes_csv else []
        values = {f"result.{key}": reduce(getitem, key.split("."), result) for key in case.keys}
        return {**values, output.name: lines}

    def compare(self, layout: Layout, case: Case) -> str:
        if case not in self.expected:
            self.expected[case] = self.answer(CPU, case)
        found = (
            difference(key, ours, self.expected[case][key], case.tolerance)
            for key, ours in self.answer(layout, case).items()
        )
        if differences := "; ".join(filter(None, found)):
            raise CheckError(differences)
        return "equals the CPU's"

    def comparisons(self, layout: Layout, chosen: Sequence[Case]) -> list[Check]:
        supported = layout.wrapper != PRETEND_HOSTS
        return [
            Check(
                f"{layout.name}: {case.arguments}", partial(self.compare, layout, case), supported
            )
            for case in chosen
        ]

    def describe_machine(self, layout: Layout) -> str:
        report = self.session.run(layout, "doctor")
        placement = report["result"]["placement"]
        gpus = {rank["gpu"]["uuid"]: rank["gpu"]["name"] for rank in placement if rank["gpu"]}
        found = f"{len(gpus)} x {next(iter(gpus.values()))}" if gpus else "no GPU"
        nodes = len({rank["host"] for rank in placement})
        libraries = report["result"]["libraries"].items()
        versions = ", ".join(f"{name} {version}" for name, version in libraries if version)
        return f"{found} on {nodes} node(s), over {report['transport']}; {versions}"

    @cached_property
    def gpus(self) -> int:
        """Of at most 4. If they cannot be counted, the checks for one GPU will show why."""
        try:
            report = self.session.run(self.session.layout(4, "mpi"), "doctor")
        except CheckError:
            return 1
        return len({rank["gpu"]["uuid"] for rank in report["result"]["placement"] if rank["gpu"]})

    def over_nccl(self) -> Layout:
        """On several ranks, which share the GPU if there is only one."""
        if self.gpus > 1:
            return self.session.layout(self.gpus, "nccl")
        layout = self.session.layout(2, "nccl")
        name = f"{layout.name}, posing as two hosts"
        return replace(layout, name=name, environment=OVER_LOOPBACK, wrapper=PRETEND_HOSTS)

    def check_capacity(self, case: Case) -> str:
        four = self.session.layout(4, "nccl" if self.gpus > 3 else "mpi")
        self.session.run(self.session.gpu, f"{case.arguments} {case.limit}", expected_exit=3)
        self.compare(replace(four, options=f"{four.options} {case.limit}"), case)
        return "1 rank refuses it; 4 equal the CPU's"

    def check_spilling(self, case: Case) -> str:
        gpu = self.session.gpu
        whole = self.session.run(gpu, case.arguments)
        if self.session.dry:
            return "ran without a limit"
        limit = whole["memory"]["peak_device_bytes"] // 10
        spilled = self.session.run(gpu, f"{case.arguments} --memory-limit {limit}")
        if not spilled["memory"]["spilled_bytes"]:
            raise CheckError(f"nothing was spilled under a limit of {limit} bytes")
        for key in case.keys:
            if (ours := spilled["result"][key]) != whole["result"][key]:
                raise CheckError(
                    f"result.{key} is {ours!r}, and unlimited {whole['result'][key]!r}"
                )
        slowdown = spilled["seconds"]["solve"] / whole["seconds"]["solve"]
        found = f"verified in {limit} bytes, and took {slowdown:.1f} times as long"
        if case.command != "sssp":
            return found
        search = self.session.run(
            gpu, f"{case.arguments.removesuffix('--verify')} --memory-limit {limit}"
        )
        # The hardware does not count mapped reads, so there this is only what was copied.
        copies = search["counters"]["bytes_to_device"] / (5 * 2 * search["edges"])
        if copies > 2:
            raise CheckError(f"a search moved {copies:.1f} times the arcs", Outcome.MISSED)
        rate = search["memory"]["spilled_bytes"] / search["seconds"]["solve"] / 1e9
        return f"{found}; a search covers {rate:.1f} GB of spilled arcs a second"

    def spilling(self) -> list[Check]:
        return [
            Check(f"in a tenth of the memory: {case.arguments}", partial(self.check_spilling, case))
            for case in cases.spilling_cases(self.session.small)
        ]

    def all_answers(self) -> list[Check]:
        return [
            *self.comparisons(self.session.layout(1, "nccl"), self.cases),
            *self.comparisons(self.session.layout(3, "mpi"), self.cases),
            *(
                Check(f"{case.arguments} {case.limit}", partial(self.check_capacity, case))
                for case in cases.capacity_cases()
            ),
            *self.comparisons(self.over_nccl(), self.cases if self.gpus > 1 else self.small_cases),
        ]

    @cached_property
    def sanitizer_fault(self) -> str:
        """Why compute-sanitizer cannot run here; empty if it can."""
        if not shutil.which("compute-sanitizer"):
            return "compute-sanitizer is not on the PATH"
        command = ["compute-sanitizer", self.session.halograph, "doctor", "--backend", "cuda"]
        done = self.session.execute(command, 60, {})
        refused = REFUSED_DEVICE in done.stdout + done.stderr
        return "compute-sanitizer does not support this device" if refused else ""

    def sanitize(self, tool: str, case: Case) -> str:
        ranks, options = SANITIZERS[tool]
        layout = self.session.layout(ranks, "mpi")
        if self.session.dry:
            return f"{self.compare(layout, case)}, without the tool"
        if self.sanitizer_fault:
            raise CheckError(self.sanitizer_fault, Outcome.NOT_RUN)
        wrapper = f"compute-sanitizer --tool {tool} --error-exitcode 9 {options}".split()
        return self.compare(replace(layout, wrapper=wrapper, seconds=90), case)

    def sanitizers(self) -> list[Check]:
        return [
            Check(f"{tool}: {case.arguments}", partial(self.sanitize, tool, case))
            for tool in SANITIZERS
            for case in self.small_cases
        ]
