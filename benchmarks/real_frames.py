"""How many of the objects in labelled real frames the built-in perception finds, and how fast.

    python benchmarks/real_frames.py FOLDER [--perturbed] [--pictures DIR]

FOLDER holds the two frames of NVlabs/M2T2, each with a labels.png and a labels.json. An object is found when
a reported box has an IoU of at least 0.5 with it, one to one. Any other reported object is spurious.
"""

import argparse
import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from planproof.domains import load_pack
from planproof.perception.detectors.masks import box_iou, box_of
from planproof.perception.frame import Frame, load_frame
from planproof.perception.picture import annotate
from planproof.perception.scene import Scene
from planproof.perception.shapes.survey import ShapeSurvey
from planproof.perception.tracking.tracker import Tracker

TOY_PLANE = {"frame0": (106, 110, 111, 112), "frame1": (108, 110, 111, 112)}
"""The labels that are parts of one object."""


def labelled(folder):
    """The frame, and an image with a number for each object."""
    labels = np.array(Image.open(folder / "labels.png"))
    numbers = json.loads((folder / "labels.json").read_text())
    labels[~np.isin(labels, [number for name, number in numbers.items() if name.startswith("obj")])] = 0
    if parts := TOY_PLANE.get(folder.name):
        labels[np.isin(labels, parts)] = parts[0]
    return load_frame(folder), labels


def resampled(frame, labels, step=1, top=0, left=0, right=None):
    window = np.s_[top::step, left:right:step]
    intrinsics = (each / step for each in (frame.fx, frame.fy, frame.cx - left, frame.cy - top))
    return Frame(frame.color[window], frame.depth[window], *intrinsics, frame.camera_to_base), labels[window]


def mirrored(frame, labels, _):
    pose = np.diag([1, -1, 1, 1]) @ frame.camera_to_base @ np.diag([-1, 1, 1, 1])
    flipped = replace(frame, color=frame.color[:, ::-1], depth=frame.depth[:, ::-1], camera_to_base=pose)
    return replace(flipped, cx=labels.shape[1] - 1 - frame.cx), labels[:, ::-1]


def patches(shape, pixels, random):
    """Noise with a spread of 1, alike over so many pixels."""
    noise = ndimage.gaussian_filter(random.standard_normal(shape, dtype=np.float32), pixels)
    return noise / noise.std()


def holed(frame, labels, random):
    lost = (patches(labels.shape, 3, random) > 1.28) | (random.random(labels.shape) < 0.05)
    return replace(frame, depth=frame.depth * ~lost), labels


def noisy(frame, labels, random):
    noise = 0.003 * patches(labels.shape, 3, random) + 0.002 * patches(labels.shape, 0, random)
    return replace(frame, depth=(frame.depth + noise) * (frame.depth > 0)), labels


def warped(frame, labels, random):
    """By 4 mm at a metre, and by more farther away, as a stereo camera's depth is."""
    error = 0.004 * frame.depth**2 * patches(labels.shape, 60, random)
    return replace(frame, depth=frame.depth + error), labels


def lit(*gains):
    return lambda frame, labels, _: (
        replace(frame, color=np.clip(frame.color * np.array(gains), 0, 255).astype(np.uint8)),
        labels,
    )


def moved(frame, shift, turn=(0, 0, 0)):
    pose = frame.camera_to_base.copy()
    pose[:3, :3] = Rotation.from_rotvec(turn).as_matrix() @ pose[:3, :3]
    pose[:3, 3] += shift
    return replace(frame, camera_to_base=pose)


def turned(frame, angle):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_rotvec((0, 0, angle)).as_matrix()
    return replace(frame, camera_to_base=turn @ frame.camera_to_base)


def miscalibrated(frame, labels, random):
    shift, turn = (each / np.linalg.norm(each) for each in random.normal(size=(2, 3)))
    return moved(frame, 0.005 * shift, np.radians(1) * turn), labels


PERTURBATIONS = {
    "as recorded": lambda frame, labels, _: (frame, labels),
    "half resolution": lambda frame, labels, _: resampled(frame, labels, step=2, top=1, left=1),
    "third resolution": lambda frame, labels, _: resampled(frame, labels, step=3),
    "mirrored": mirrored,
    "cropped": lambda frame, labels, _: resampled(frame, labels, top=271, left=191, right=1000),
    "15% more holes": holed,
    "3.6 mm more noise": noisy,
    "warped depth": warped,
    "darker": lit(0.55, 0.55, 0.55),
    "brighter": lit(1.5, 1.5, 1.5),
    "warmer": lit(1.2, 1, 0.75),
    "cooler": lit(0.8, 1, 1.25),
    "5 mm, 1 degree off": miscalibrated,
    "depth 2% too long": lambda frame, labels, _: (replace(frame, depth=frame.depth * 1.02), labels),
    "depth in 4 mm steps": lambda frame, labels, _: (
        replace(frame, depth=np.round(frame.depth * 250) / 250),
        labels,
    ),
    "base turned 40 degrees": lambda frame, labels, _: (turned(frame, np.radians(40)), labels),
    "table 5 cm higher": lambda frame, labels, _: (moved(frame, (0, 0, 0.05)), labels),
    "table 5 cm lower": lambda frame, labels, _: (moved(frame, (0, 0, -0.05)), labels),
}


@dataclass(frozen=True)
class Judged:
    scene: Scene
    objects: int
    found: int
    seconds: float

    @property
    def spurious(self):
        return len(self.scene.objects) - self.found

    @property
    def named(self):
        """None of these things is in the pack, so each name is wrong."""
        return sum(thing.category is not None for thing in self.scene.objects)


def judge(frame, labels, categories):
    began = time.process_time()
    survey = ShapeSurvey(categories.values(), None)
    survey.add(frame)
    scene = Tracker().scene(survey)
    return scored(scene, labels, time.process_time() - began)


def scored(scene, labels, seconds=0.0):
    truth = [box_of(labels == number) for number in np.unique(labels) if number]
    boxes = [thing.box for thing in scene.objects if thing.box]
    hits = np.array([[box_iou(true, box) >= 0.5 for box in boxes] for true in truth], bool)
    return Judged(scene, len(truth), int(hits[linear_sum_assignment(hits, maximize=True)].sum()), seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--perturbed", action="store_true", help="also judge altered copies of the frames")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pictures", type=Path)
    args = parser.parse_args()
    frames = {path.parent.name: labelled(path.parent) for path in sorted(args.folder.glob("*/labels.png"))}
    if not frames:
        parser.error(f"no folder in {args.folder} has a labels.png")
    categories, random = load_pack("tabletop").categories, np.random.default_rng(args.seed)
    print(f"{'':24}{'found':>7}{'spurious':>10}{'misnamed':>10}  CPU seconds")
    for title, alter in list(PERTURBATIONS.items())[: None if args.perturbed else 1]:
        results = []
        for name, original in frames.items():
            frame, labels = alter(*original, random)
            results.append(judge(frame, labels, categories))
            if args.pictures:
                args.pictures.mkdir(parents=True, exist_ok=True)
                annotate(frame, results[-1].scene).save(args.pictures / f"{name} {title}.png")
        found = f"{sum(each.found for each in results)}/{sum(each.objects for each in results)}"
        spurious = ", ".join(str(each.spurious) for each in results)
        seconds = ", ".join(f"{each.seconds:.2f}" for each in results)
        print(f"{title:24}{found:>7}{spurious:>10}{sum(each.named for each in results):>10}  {seconds}")


if __name__ == "__main__":
    main()
