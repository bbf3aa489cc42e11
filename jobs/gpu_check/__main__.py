"""Checks the CUDA back end on a real GPU, in stages that each end within 8 minutes."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gpu_check import oracles
from gpu_check.answers import Answers
from gpu_check.session import Check, Session
from gpu_check.timings import Timings

# Each stage's seconds, less a few for killing a last child.
STAGES = {
    "first": 115,
    "answers": 470,
    "timings": 470,
    "spilling": 470,
    "sanitizers": 470,
    "oracles": 470,
}


def first_checks(answers: Answers, timings: Timings) -> list[Check]:
    """An answer and a timing for each solver. Then the machine, which also starts NCCL."""
    checks = []
    for command, timing in timings.headlines().items():
        case = next(case for case in answers.cases if case.command == command)
        checks += [*answers.comparisons(answers.session.gpu, [case]), timing]
    doctor = partial(answers.describe_machine, answers.session.layout(1, "nccl"))
    return [*checks, Check("doctor", doctor)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="jobs/gpu-check.sh", description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"any of {', '.join(STAGES)}; by default all")
    parser.add_argument("--halograph", type=Path, required=True, help="the program to check")
    parser.add_argument("--output", type=Path, help="a folder for table.md and the logs")
    parser.add_argument("--dry", action="store_true", help="small inputs, on the CPU")
    parser.add_argument("--small", action="store_true", help="small inputs, for the emulation")
    parser.add_argument("--roads", type=Path, help="a DIMACS .gr file, as a first case")
    parser.add_argument("--brock", type=Path, help="the DIMACS graph brock800_4")
    options = parser.parse_args()
    if unknown := set(options.stages) - set(STAGES):
        parser.error(f"no stage {unknown.pop()}; choose from {', '.join(STAGES)}")
    if not options.halograph.is_file():
        parser.error(f"there is no program {options.halograph}; run jobs/build.sh")
    return options


def main() -> int:
    options = parse_arguments()
    results = options.output or Path(tempfile.mkdtemp(prefix="gpu-check-"))
    with tempfile.TemporaryDirectory() as scratch:
        program, small = options.halograph.resolve(), options.dry or options.small
        session = Session(program, Path(scratch), results.resolve(), options.dry, small)
        answers, timings = Answers(session, options.roads), Timings(session, options.brock)
        plans: dict[str, Callable[[], list[Check]]] = {
            "first": partial(first_checks, answers, timings),
            "answers": answers.all_answers,
            "timings": timings.others,
            "spilling": answers.spilling,
            "sanitizers": answers.sanitizers,
            "oracles": partial(oracles.checks, session),
        }
        session.print_header()
        for stage in options.stages or STAGES:
            session.run_stage(stage, STAGES[stage], plans[stage])
    return session.conclude()


sys.exit(main())
