"""`planproof bench`: rebuild one of the papers' tables, or run LIBERO."""

from argparse import ArgumentParser, Namespace

from planproof.cli.options.cell import add_cell_options
from planproof.cli.options.method import add_method_choice, method_choice
from planproof.cli.options.model import add_model_options, open_models
from planproof.cli.options.study import add_study_options, show, study_arguments


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "suite",
        metavar="SUITE",
        help="tabletop, alfred, virtualhome, cleaning, devices or libero",
    )
    add(
        "--data",
        metavar="PATH",
        help="the suite's outside data; for tabletop, a lab's labelled frame folders",
    )
    add(
        "--trials",
        type=int,
        metavar="N",
        help="for tabletop: closed-loop trials for each scene (default: 10)",
    )
    add = parser.add_argument_group("for libero").add_argument
    add("--suite", dest="libero_suite", metavar="NAME", help="such as libero_object")
    add("--python", metavar="PATH", help="an interpreter that has LIBERO")
    add("--starts", metavar="N[-M]", help="which of each task's starts (default: 0)")
    add("--tasks", metavar="N[-M]", help="which of the tasks (default: all)")
    add("--domain", help="a pack, such as one with example pictures")
    add("--detector", help="as for `run` (default: sam2)")
    add_study_options(parser)
    add_cell_options(
        parser,
        "for tabletop: run the trials on this Franka, judged by its operator",
        moves=False,
    )
    add_method_choice(parser, several=True)
    add_model_options(parser)


def execute(args: Namespace) -> int:
    from planproof.evaluation.suites.running import run_bench

    choice = method_choice(args)
    model, critic = open_models(args)
    methods = choice.pop("name") or ()
    variants = choice.pop("variant") or ()
    report = run_bench(
        args.suite,
        model=model,
        critic=critic,
        rounds=args.rounds,
        data=args.data,
        trials=args.trials,
        robot=args.robot,
        cell=args.cell,
        libero_suite=args.libero_suite,
        python=args.python,
        starts=args.starts,
        tasks=args.tasks,
        domain=args.domain,
        detector=args.detector,
        methods=methods,
        variants=variants,
        **choice,
        **study_arguments(args),
    )
    return show(report, args)
