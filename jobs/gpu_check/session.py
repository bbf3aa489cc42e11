"""Runs checks within a time budget, and reports each as a row of a table as soon as it is known."""

import enum
import json
import os
import shlex
import subprocess
import time
import traceback
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Report = dict[str, Any]

TIMED_OUT = (124, 137)  # The exit codes of timeout(1).
WITHOUT_SCOTCH = "built without Scotch"  # Such a build refuses --partition scotch in these words.


class Outcome(enum.Enum):
    OK = "ok"
    FAILED = "FAILED"
    MISSED = "MISSED"  # A timing is short of its target.
    NOT_RUN = "not run"  # The machine lacks what the check needs.
    UNSUPPORTED = "failed (unsupported)"  # NVIDIA does not promise that it works.


class CheckError(Exception):
    """Ends a check with an outcome other than ok."""

    def __init__(self, detail: str, outcome: Outcome = Outcome.FAILED) -> None:
        super().__init__(detail)
        self.outcome = outcome


@dataclass(frozen=True)
class Check:
    title: str
    step: Callable[[], str]  # Returns the detail of its row, or raises CheckError.
    supported: bool = True


@dataclass(frozen=True)
class Layout:
    """How a job is spread over ranks and devices."""

    name: str
    ranks: int = 1
    options: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()
    seconds: float = 120  # The limit for one job.


CPU = Layout("CPU", options="--backend cpu")


@dataclass
class Session:
    halograph: Path
    scratch: Path  # Where the jobs run.
    results: Path  # Gets table.md, and a log for each stage.
    dry: bool  # The CPU stands in for the GPU.
    small: bool  # Inputs that the emulation can manage.
    launcher: Sequence[str] = ("mpirun", "-np")  # The count of ranks follows.
    launch_one: bool = False  # Whether a single rank needs the launcher too.
    stage: str = "start"
    deadline: float = float("inf")  # Of the running check, by time.monotonic().
    outcomes: Counter[Outcome] = field(default_factory=Counter)

    @property
    def gpu(self) -> Layout:
        return Layout("1 rank", options="--backend cpu" if self.dry else "--backend cuda")

    def layout(self, ranks: int, transport: str) -> Layout:
        options = f"{self.gpu.options} --transport {'mpi' if self.dry else transport}"
        return Layout(f"{ranks} rank(s) over {transport}", ranks, options, seconds=40)

    def log(self, text: str) -> None:
        with open(self.results / f"{self.stage}.log", "a", encoding="utf-8") as file:
            print(text, file=file)

    def execute(
        self, command: Sequence[object], seconds: float, environment: Mapping[str, str]
    ) -> "subprocess.CompletedProcess[str]":
        """Runs and logs any child. It is killed after `seconds`, or at the check's deadline."""
        seconds = min(seconds, self.deadline - time.monotonic())
        if seconds < 0.1:
            raise CheckError("out of time")
        words = [str(word) for word in command]
        log = self.scratch / "child.log"
        # Files, not pipes: a stuck rank that outlives mpirun would hold a pipe open.
        with open(log.with_suffix(".out"), "w+b") as out, open(log, "w+b") as errors:
            code = subprocess.call(
                ["timeout", "--kill-after=2", f"{seconds:.1f}", *words],
                cwd=self.scratch,
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
            )
        texts = [path.read_text(errors="replace") for path in (log.with_suffix(".out"), log)]
        self.log(f"$ {shlex.join(words)}\n{''.join(texts)}[exit {code}]")
        if code in TIMED_OUT or code < 0:
            raise CheckError(f"killed, with a limit of {seconds:.0f} s")
        return subprocess.CompletedProcess(words, code, *texts)

    def run(self, layout: Layout, arguments: str, expected_exit: int = 0) -> Report:
        """Runs halograph, and returns its report."""
        launched = layout.ranks > 1 or self.launch_one
        launcher = [*self.launcher, layout.ranks] if launched else []
        words = shlex.split(f"{arguments} {layout.options} --json --quiet")
        command = [*launcher, *layout.wrapper, self.halograph, *words]
        done = self.execute(command, layout.seconds, layout.environment)
        reports = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        if done.returncode != expected_exit or not reports:
            cause = (reports and reports[0].get("message")) or first_words(done)
            outcome = Outcome.NOT_RUN if WITHOUT_SCOTCH in cause else Outcome.FAILED
            raise CheckError(f"{layout.name}: exit {done.returncode}: {cause}", outcome)
        report: Report = reports[0]
        return report

    def print_row(self, *cells: str) -> None:
        line = " | ".join(" ".join(cell.replace("|", "/").split()) for cell in cells)
        print(f"| {line} |", flush=True)
        with open(self.results / "table.md", "a", encoding="utf-8") as file:
            print(f"| {line} |", file=file)

    def print_header(self) -> None:
        self.results.mkdir(parents=True, exist_ok=True)
        if self.dry:
            print("Dry run: everything below runs on the CPU, and no target is judged.")
        if not (self.results / "table.md").exists():
            self.print_row("Stage", "Check", "Outcome", "Detail", "Seconds")
            self.print_row(*["---"] * 5)

    def try_check(self, check: Check) -> None:
        started = time.monotonic()
        self.log(f"\n## {check.title}")
        try:
            outcome, detail = Outcome.OK, check.step()
        except CheckError as error:
            outcome, detail = error.outcome, str(error)
        except Exception as error:  # A report that lacks a key must not end the other checks.
            self.log(traceback.format_exc())
            outcome, detail = Outcome.FAILED, repr(error)
        if outcome is Outcome.FAILED and not check.supported:
            outcome = Outcome.UNSUPPORTED
        self.outcomes[outcome] += 1
        seconds = f"{time.monotonic() - started:.1f}"
        self.print_row(self.stage, check.title, outcome.value, detail, seconds)

    def run_stage(self, name: str, seconds: float, plan: Callable[[], Sequence[Check]]) -> None:
        """Two thirds of its even share are kept for each check, so one that hangs cannot use up
        the time of those after it."""
        self.stage = name
        self.deadline = end = time.monotonic() + seconds
        checks = plan()
        for done, check in enumerate(checks, 1):
            self.deadline = end - seconds * 2 / 3 * (len(checks) - done) / len(checks)
            self.try_check(check)

    def conclude(self) -> int:
        """Returns the exit code: 1 if a check failed, else 3 if a target was missed."""
        counts = (f"{self.outcomes[kind]} {kind.value}" for kind in Outcome if self.outcomes[kind])
        print(f"{', '.join(counts)}. The table and the logs are in {self.results}")
        return 1 if self.outcomes[Outcome.FAILED] else 3 if self.outcomes[Outcome.MISSED] else 0


def first_words(done: "subprocess.CompletedProcess[str]") -> str:
    """The start of what a failed child said; its log has the rest."""
    lines = (done.stderr + done.stdout).splitlines()
    return " ".join(line for line in lines if not line.startswith("{"))[:240]
