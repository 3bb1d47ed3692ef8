"""The options that name a real cell, and let its arm move."""

from argparse import ArgumentParser, Namespace

CAMERAS = "sim, realsense, a recording (.db3 or .bag), a frame folder, or MODULE:CLASS"


def add_cell_options(parser: ArgumentParser, robot: str, moves: bool = True) -> None:
    add = parser.add_argument_group("a real cell").add_argument
    add(
        "--cell",
        metavar="FILE",
        help="the cell's description (default: planproof.toml, if there is one)",
    )
    add("--robot", metavar="ROBOT", help=robot)
    if moves:
        add("--yes", action="store_true", help="move a real arm without asking first")


def take_cells_model(args: Namespace, real: bool) -> None:
    """The simulator ignores a cell's file that merely lies in the current folder."""
    if args.model is None and (real or args.cell):
        from planproof.environments.arm.cell_file import load_cell

        args.model = load_cell(args.cell).model
