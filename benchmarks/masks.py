"""How well a detector outlines labelled objects from their boxes, and what that does for the scene.

    python benchmarks/masks.py FOLDER [--detector sam2] [--pictures DIR]

FOLDER holds frame folders, each with a labels.png and a labels.json whose objects are called obj_*.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from PIL import Image

from planproof import observe
from planproof.perception.detectors import open_detector
from planproof.perception.detectors.masks import box_iou, box_of, mask_iou
from planproof.perception.picture import mark

LOOSE = 0.15
"""A loose box has each side moved by up to this share of its size, as a language model's might."""


def labelled(folder):
    labels = np.asarray(Image.open(folder / "labels.png"))
    numbers = json.loads((folder / "labels.json").read_text())
    masks = {name: labels == number for name, number in numbers.items() if name.startswith("obj")}
    return {name: mask for name, mask in masks.items() if mask.any()}


def loosened(box, random):
    size = np.tile(np.subtract(box[2:], box[:2]), 2)
    return tuple(np.rint(box + random.uniform(-LOOSE, LOOSE, 4) * size).astype(int).tolist())


def spread(values):
    return f"mean {np.mean(values):.3f}, median {np.median(values):.3f}, least {min(values):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--detector", default="sam2")
    parser.add_argument("--pictures", type=Path)
    args = parser.parse_args()
    detector, random = open_detector(args.detector), np.random.default_rng(0)
    scores = {}
    for folder in sorted(path.parent for path in args.folder.glob("*/labels.png")):
        image, truth = Image.open(folder / "color.png").convert("RGB"), labelled(folder)
        tight = {name: box_of(mask) for name, mask in truth.items()}
        loose = {name: loosened(box, random) for name, box in tight.items()}
        began = time.process_time()
        for title, boxes in (("mask IoU, tight boxes", tight), ("mask IoU, loose boxes", loose)):
            masks = detector.segment(image, boxes)
            found = [mask_iou(masks[name], mask) if name in masks else 0 for name, mask in truth.items()]
            scores.setdefault(title, []).extend(found)
            print(f"{folder.name}, {title}:", *(f"{value:.2f}" for value in found))
        seconds = time.process_time() - began
        for title, boxes in (("box IoU, loose", loose), ("box IoU, refined", detector.refine(image, loose))):
            scores.setdefault(title, []).extend(box_iou(boxes[name], tight[name]) for name in truth)
        print(f"{folder.name}: {len(truth)} labels, {seconds:.1f} CPU s for both sets of boxes")
        for title, choice in (("built-in", None), ("detector", detector)):
            seen = {
                thing.name: thing.box for thing in observe(folder, detector=choice).scene.objects if thing.box
            }
            matched = sum(any(box_iou(box, each) >= 0.5 for each in seen.values()) for box in tight.values())
            print(
                f"  observe, {title}: {len(seen)} objects; {matched} labels have one with box IoU 0.5 or more"
            )
            if args.pictures:
                args.pictures.mkdir(parents=True, exist_ok=True)
                mark(image, seen).save(args.pictures / f"{folder.name}-{title}.png")
    for title, values in scores.items():
        print(f"{title}: {spread(values)} ({len(values)} labels)")


if __name__ == "__main__":
    main()
