"""Whether `planproof observe --find` finds what is on a real table by plain phrases, and nothing that is not.

    python benchmarks/phrases.py FOLDER

FOLDER holds the two frames of NVlabs/M2T2. The phrases are model-labelled. A phrase is right when it gives
exactly one object, whose box has an IoU of at least 0.5 with the label's.
"""

import argparse
from pathlib import Path

from planproof.perception.detectors.masks import box_iou, box_of
from real_frames import labelled, observed

# Each object's label in the two frames, and two ways to ask for it.
PRESENT = [
    ((104, 107), "mustard", "yellow bottle"),
    ((108, 105), "ketchup", "ketchup bottle"),
    ((105, 103), "red bowl", "bowl"),
    ((107, 104), "yellow cup", "cup"),
    ((102, 101), "cracker box", "Cheez-It box"),
    ((101, 109), "granola bars", "box of granola bars"),
    ((106, 108), "toy plane", "airplane"),
    ((103, 102), "spray bottle", "white bottle"),
    ((109, 106), "cable", "black cord"),
]
ABSENT = [
    "banana",
    "apple",
    "lemon",
    "orange",
    "tomato",
    "screwdriver",
    "hammer",
    "scissors",
    "sponge",
    "plate",
    "fork",
    "book",
    "phone",
    "shoe",
    "teddy bear",
    "toy car",
    "helicopter",
    "tennis ball",
    "soda can",
    "tuna can",
    "mayonnaise",
    "hot sauce",
    "shampoo",
    "olive oil",
    "water bottle",
    "milk carton",
    "cereal box",
    "sugar box",
    "coffee mug",
    "wine glass",
    "frying pan",
    "basket",
    "headphones",
    "roll of tape",
    "blue bowl",
    "red cup",
    "green bottle",
    "laptop",
    "flower pot",
    "robot",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    right, wrongly_found = [0, 0], set()
    for index, name in enumerate(("frame0", "frame1")):
        _, labels = labelled(folder / name)
        seen = observed(folder / name, "--find", *(p for _, *phrases in PRESENT for p in phrases), *ABSENT)
        boxes = {thing["name"]: thing["box"] for thing in seen["objects"]}
        for numbers, *phrases in PRESENT:
            for way, phrase in enumerate(phrases):
                names = seen["found"][phrase]
                if len(names) == 1 and box_iou(boxes[names[0]], box_of(labels == numbers[index])) >= 0.5:
                    right[way] += 1
                else:
                    print(f"{name}: {phrase!r} gives {names}")
        for phrase in ABSENT:
            if seen["found"][phrase]:
                print(f"{name}: {phrase!r} is absent, but gives {seen['found'][phrase]}")
                wrongly_found.add(phrase)
    print(f"by the first phrase {right[0]}, and by the second {right[1]}, of {2 * len(PRESENT)} objects")
    print(f"{len(wrongly_found)} of {len(ABSENT)} phrases for absent things found something")


if __name__ == "__main__":
    main()
