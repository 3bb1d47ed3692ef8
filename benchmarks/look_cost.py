"""What a first look at real things costs on one core, and a later one at a table where one thing has moved.

    python benchmarks/look_cost.py SCENE.json

The scene has model objects. Its frames are cut to 640 by 480, and each look is one frame. The first object is
moved by 5 cm between the looks. A first run on a machine also fetches the weights, so run it twice.
"""

import argparse
import os
import resource
import time
from dataclasses import replace

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

from planproof.domains import load_pack  # noqa: E402
from planproof.perception.detectors import open_detector  # noqa: E402
from planproof.perception.facts import measure  # noqa: E402
from planproof.perception.naming.vocabulary import for_instruction  # noqa: E402
from planproof.perception.perceiver import Perceiver  # noqa: E402
from planproof.perception.tracking.tracker import Tracker  # noqa: E402
from planproof.robot.sim.simulation import Simulation  # noqa: E402


def cut(frame):
    left = (frame.depth.shape[1] - 640) // 2
    part = slice(left, left + 640)
    return replace(frame, color=frame.color[:, part], depth=frame.depth[:, part], cx=frame.cx - left)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scene")
    pack = load_pack("tabletop")
    simulation = Simulation(parser.parse_args().scene, pack.categories)
    world, workspace = simulation.world, simulation.cell.workspace
    frames = [cut(simulation.cell.camera.capture())]
    x, y, _ = world.truth()[0].position
    world.set_down(0, (x + 0.05, y), 1.0)
    frames.append(cut(simulation.cell.camera.capture()))

    began, tracker = time.process_time(), Tracker()
    detector = open_detector(None, "cpu", primitive=False)
    nouns = [prop.category.name.replace("_", " ") for prop in world.props]
    pack = for_instruction(pack, f"put the {nouns[0]} in the {nouns[1]}", detector, primitive=False)
    perceiver = Perceiver(pack.categories.values(), workspace.table, tracker, detector)
    print(f"loading the models: {time.process_time() - began:.1f} s")
    seconds = []
    for frame in frames:
        began = time.process_time()
        perceiver.begin_look()
        perceiver.add(frame)
        scene = perceiver.scene()
        measure(scene, pack, workspace)
        tracker.remember(scene)
        seconds.append(time.process_time() - began)
        print(f"a look: {seconds[-1]:.1f} s, {', '.join(thing.name for thing in scene.objects)}")
    print(f"the later look costs {seconds[1] / seconds[0]:.2f} of the first")
    print(f"most memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


if __name__ == "__main__":
    main()
