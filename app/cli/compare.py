"""`planproof compare`: model checks and symbolic checks side by side."""

from argparse import ArgumentParser, Namespace

from planproof.cli.options.model import add_model_options, open_several
from planproof.cli.options.study import add_study_options, show, study_arguments

_CHECKERS = (
    "symbolic (the validator); critic, judge or imagine (a model alone); hybrid"
    " (the validator and the critics); goal-critic (a model, on each goal and its"
    " near misses); rules (a few English verbs, as a baseline); recorded (the cases'"
    " stored verdicts); or MODULE:CLASS"
)


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s CASES.jsonl --checker NAME... [options]"
    parser.add_argument(
        "cases", metavar="CASES.jsonl", help="a case file; `planproof cases` makes one"
    )
    parser.add_argument(
        "--checker",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help=_CHECKERS,
    )
    add_study_options(parser)
    add_model_options(parser, critic=False, several=True)


def execute(args: Namespace) -> int:
    from planproof.evaluation.compare.comparing import compare

    models = open_several(args)
    report = compare(args.cases, args.checker, models=models, **study_arguments(args))
    return show(report, args)
