"""Make a pack that has one example picture for each thing that a LIBERO suite's tasks move.

    python benchmarks/libero_pictures.py PACK --python PATH [--suite libero_object]
    planproof bench libero --suite libero_object --python PATH --domain PACK

Each is taught under the instruction's own noun, from the fixed camera's first frame of start 0, in the task
where the thing stands nearest to that camera. LIBERO's true state stands in for the person who points at it.
The pictures show LIBERO's assets, so they are not shipped.
"""

import argparse
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from planproof import CellFile, Workspace, teach
from planproof.domains import load_pack
from planproof.domains.english.grammar.new_nouns import said_nouns
from planproof.evaluation.suites.libero.panda import LiberoPanda
from planproof.evaluation.suites.libero.process import LiberoProcess
from planproof.perception.frame import Frame, save_frame


@dataclass
class Start:
    noun: str
    item: str
    """LIBERO's name for what the noun means."""
    places: dict[str, list[float]]
    frame: Frame
    workspace: Workspace

    def distance_to(self, item: str) -> float:
        if item not in self.places:
            return math.inf
        return math.dist(self.places[item], self.frame.camera_to_base[:3, 3])


def first_start(process: LiberoProcess, suite: str, task: int) -> Start:
    instruction = process.call("begin", suite, task, 0)
    noun = said_nouns(instruction, load_pack("arranging"))[0].singular
    truth = process.call("judge")
    _, item, _ = truth["goal"][0]
    robot = LiberoPanda(process)
    return Start(noun, item, truth["at_start"], robot.fixed_frame(), robot.workspace)


def teach_item(pack: Path, noun: str, item: str, starts: list[Start]) -> None:
    start = min(starts, key=lambda each: each.distance_to(item))

    def point_at(_, things):
        return [min(things, key=lambda thing: math.dist(thing.position, start.places[item])).name]

    with tempfile.TemporaryDirectory() as folder:
        save_frame(start.frame, Path(folder))
        (picture,) = teach(pack, noun, folder, cell=CellFile(workspace=start.workspace), choose=point_at)
    print(f"{noun}: {picture}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pack", type=Path, help="a new folder")
    parser.add_argument("--python", required=True)
    parser.add_argument("--suite", default="libero_object")
    args = parser.parse_args()
    if args.pack.exists():
        parser.error(f"{args.pack} exists already")
    process = LiberoProcess(args.python)
    try:
        tasks = range(len(process.call("suite", args.suite)["starts"]))
        starts = [first_start(process, args.suite, task) for task in tasks]
    finally:
        process.close()
    for noun, item in {start.noun: start.item for start in starts}.items():
        teach_item(args.pack, noun, item, starts)


if __name__ == "__main__":
    main()
