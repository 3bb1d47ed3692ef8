"""The options that say what the robot has before it."""

from argparse import ArgumentParser


def add_scene_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--domain",
        help="a built-in pack or a pack's folder (default: tabletop, or arranging "
        "for an instruction with a relation or a new noun)",
    )
    parser.add_argument(
        "--scene",
        default="cans",
        help="cans (the default), cubes-and-balls, kitchen, or a scene file",
    )
    parser.add_argument(
        "--state",
        default="initial",
        choices=("initial", "incomplete", "complete"),
        help="how much of a built-in scene's task is already done (default: initial)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        help="for the layout, the noise and the faults (default: 0)",
    )
    parser.add_argument(
        "--detector",
        help="sam2 (the default for real frames and model objects), sam3, or built-in"
        " (the pack's shapes, with no model: the default for the simulator's plain"
        " scenes); add :WEIGHTS for other weights",
    )
    parser.add_argument(
        "--given",
        action="append",
        default=[],
        metavar="FACT|FILE",
        help='a fact that nothing measures, such as "(fragile red_can_1)", '
        "or a file of them; repeatable",
    )
