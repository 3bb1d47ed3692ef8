"""The options that `compare` and `bench` share."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from planproof.cli import UNUSABLE, YES, whole

if TYPE_CHECKING:
    from planproof.report.study.tables import Report


def add_study_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        metavar="DIR",
        help="a folder for the results and the report; the same command resumes there",
    )
    add("--sample", type=whole, metavar="N", help="take N of the cases at random")
    add(
        "--seed",
        type=int,
        default=0,
        help="for the sample, and whatever is generated (default: 0)",
    )
    add("--json", action="store_true", help="print the figures as JSON")
    add("--quiet", action="store_true", help="show no progress")
    add = parser.add_argument_group("pace").add_argument
    add(
        "--jobs",
        type=whole,
        metavar="N",
        help="processes, for work without a model (default: every core)",
    )
    add(
        "--requests",
        type=whole,
        metavar="N",
        help="requests to a model's server at once (default: 4)",
    )
    add("--ray", metavar="ADDRESS", help="work on this Ray cluster")
    parser.epilog = (
        "Exit status: 0 the figures are whole, "
        "2 an input could not be used or a call failed."
    )


def study_arguments(args: Namespace) -> dict[str, Any]:
    from planproof.evaluation.runner import Pace

    pace = Pace(args.jobs, args.requests, args.ray, not args.quiet)
    return {"out": args.out, "sample": args.sample, "seed": args.seed, "pace": pace}


def show(report: "Report", args: Namespace) -> int:
    if args.json:
        print(json.dumps(report.to_json()))
    else:
        print(report)
    return UNUSABLE if report.failed else YES
