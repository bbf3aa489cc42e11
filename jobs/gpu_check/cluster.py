"""Checks a site: doctor, then each solver on all ranks through NCCL against one rank's CPU."""

import argparse
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from gpu_check.answers import Answers
from gpu_check.session import Check, Session

BUDGET_SECONDS = 1100


def main() -> int:
    parser = argparse.ArgumentParser(prog="jobs/cluster-check.sbatch", description=__doc__)
    parser.add_argument("--halograph", type=Path, required=True, help="the program to check")
    parser.add_argument("--launcher", type=shlex.split, required=True, help="a count follows it")
    parser.add_argument("--most-ranks", type=int, required=True)
    parser.add_argument("--dry", action="store_true", help="small inputs, on the CPU")
    options = parser.parse_args()
    results = Path(tempfile.mkdtemp(prefix="cluster-check-", dir=Path.cwd()))
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as scratch:  # All nodes must see it.
        program, dry = options.halograph.resolve(), options.dry
        session = Session(program, Path(scratch), results, dry, dry, options.launcher, True)
        answers = Answers(session)
        layout = session.layout(options.most_ranks, "nccl")
        doctor = Check("doctor", partial(answers.describe_machine, layout))
        checks = [doctor, *answers.comparisons(layout, answers.cases)]
        session.print_header()
        session.run_stage("cluster", BUDGET_SECONDS, lambda: checks)
    return session.conclude()


sys.exit(main())
