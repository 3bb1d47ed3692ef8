"""How many of the objects in labelled real frames `planproof observe` finds.

    python benchmarks/real_frames.py FOLDER [--half first|second] [--perturbed] [--detector NAME]

FOLDER holds frame folders, each with a labels.png and a labels.json: those of NVlabs/M2T2, or of the Object
Segmentation Database. An object is found when a reported box has an IoU of at least 0.5 with it, one to one.
Any other reported object is spurious. The first half is every other frame, from the first.
"""

import argparse
import contextlib
import io
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from planproof import cli
from planproof.perception.detectors.masks import box_iou, box_of
from planproof.perception.frame import Frame, load_frame, save_frame

TOY_PLANE = {"frame0": (106, 110, 111, 112), "frame1": (108, 110, 111, 112)}
"""The labels that are parts of one object."""


def labelled(folder):
    """The frame, and an image with a number for each object."""
    labels = np.array(Image.open(folder / "labels.png"))
    listed = json.loads((folder / "labels.json").read_text())
    if isinstance(listed, list):
        numbers = [entry["label"] for entry in listed]
    else:
        numbers = [number for name, number in listed.items() if name.startswith("obj")]
    labels[~np.isin(labels, numbers)] = 0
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
    objects: int
    reported: int
    found: int

    @property
    def spurious(self):
        return self.reported - self.found


def observed(folder, *options):
    """What the command prints with --json."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(io.StringIO()) as printed:
        status = cli.main(["observe", "--camera", str(folder), "--json", "--out", scratch, *options])
    assert status == 0, f"observe failed on {folder}"
    return json.loads(printed.getvalue())


def scored(seen, labels):
    truth = [box_of(labels == number) for number in np.unique(labels) if number]
    boxes = [thing["box"] for thing in seen["objects"] if thing["box"]]
    hits = np.array([[box_iou(true, box) >= 0.5 for box in boxes] for true in truth], bool)
    return Judged(
        len(truth), len(seen["objects"]), int(hits[linear_sum_assignment(hits, maximize=True)].sum())
    )


def judge(frame, labels, *options):
    with tempfile.TemporaryDirectory() as folder:
        save_frame(frame, Path(folder))
        return scored(observed(folder, *options), labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("first", "second"))
    parser.add_argument("--perturbed", action="store_true", help="also judge altered copies of the frames")
    parser.add_argument("--detector", help="by default, none is named")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pictures", type=Path)
    args = parser.parse_args()
    folders = [path.parent for path in sorted(args.folder.glob("*/labels.png"))]
    folders = {None: folders, "first": folders[::2], "second": folders[1::2]}[args.half]
    if not folders:
        parser.error(f"no folder in {args.folder} has a labels.png")
    options = ["--detector", args.detector] if args.detector else []
    options += ["--out", str(args.pictures)] if args.pictures else []
    random = np.random.default_rng(args.seed)
    print(f"{len(folders)} frames{'':15}{'found':>8}{'spurious':>10}{'box F':>7}")
    for title, alter in list(PERTURBATIONS.items())[: None if args.perturbed else 1]:
        results = [judge(*alter(*labelled(folder), random), *options) for folder in folders]
        objects, reported, found = (sum(getattr(each, key) for each in results) for key in vars(results[0]))
        score = 2 * found / (objects + reported)
        print(f"{title:24}{f'{found}/{objects}':>8}{reported - found:>10}{score:>7.3f}", flush=True)


if __name__ == "__main__":
    main()
