"""What all detectors share, tried on scripted masks."""

import sys

import numpy as np
import pytest
from PIL import Image

from planproof.perception.detectors import Detector, Found, named, open_detector
from planproof.verifier import InputError

PICTURE = Image.new("RGB", (100, 80))


def patch(x1, y1, x2, y2):
    mask = np.zeros((80, 100), bool)
    mask[y1:y2, x1:x2] = True
    return mask


class Scripted(Detector):
    def __init__(self, answers):
        self.answers = answers

    def masks_in(self, image, boxes):
        return [self.answers[box] for box in boxes]

    def masks_of(self, image, phrase):
        return self.answers[phrase]


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        (patch(12, 14, 38, 36), (12, 14, 38, 36)),
        (patch(12, 14, 38, 36) | patch(90, 70, 92, 72), (12, 14, 38, 36)),
        (patch(0, 0, 0, 0), (10, 10, 40, 40)),
        (patch(50, 40, 80, 70), (10, 10, 40, 40)),
        (patch(0, 0, 100, 80), (10, 10, 40, 40)),
    ],
    ids=["tight", "speck", "empty", "elsewhere", "everything"],
)
def test_a_box_follows_only_a_mask_that_stays_with_it(mask, expected):
    assert Scripted({(10, 10, 40, 40): mask}).refine(PICTURE, {"it": (10, 10, 40, 40)}) == {"it": expected}


def test_a_box_that_holds_no_pixel_is_never_asked_about():
    boxes = {"outside": (200, 0, 300, 50), "reversed": (40, 40, 10, 10)}
    assert Scripted({}).refine(PICTURE, boxes) == boxes


def test_each_object_is_found_once_under_its_best_phrase():
    fruit, ball = patch(10, 10, 30, 30), patch(60, 10, 80, 30)
    answers = {
        "lime": [(fruit, 0.6), (patch(0, 0, 0, 0), 0.99)],
        "lemon": [(patch(10, 11, 30, 31), 0.8)],
        "ball": [(ball, 0.9)],
        "tennis ball": [(ball, 0.7)],
        "tray": [(patch(0, 0, 50, 50), 0.5)],
    }
    assert [each.phrase for each in Scripted(answers).find(PICTURE, answers)] == [
        "lemon",
        "tennis ball",
        "tray",
    ]


def test_names_are_safe_and_unique_and_containers_are_the_packs(tabletop):
    phrases = ["bell pepper", "tray", "bell pepper", "Café (au) lait;", "海绵", "7up"]
    found = [Found(phrase, (x, 0, x + 1, 1), patch(0, 0, 1, 1), 1.0) for x, phrase in enumerate(phrases)]
    assert [(each.name, each.category, each.holds) for each in named(found[::-1], tabletop)] == [
        ("bell_pepper_1", "bell pepper", False),
        ("tray_1", "tray", True),
        ("bell_pepper_2", "bell pepper", False),
        ("cafe_au_lait_1", None, False),
        ("unknown_1", None, False),
        ("the_7up_1", None, False),
    ]


def test_the_built_in_perception_needs_no_detector():
    assert open_detector("built-in") is None


@pytest.mark.parametrize(
    ("spec", "advice"),
    [("builtin", "did you mean 'built-in'"), ("yolo", "choose built-in"), ("sam2:", "did you mean 'sam2'")],
)
def test_a_wrong_name_lists_the_right_ones(spec, advice):
    with pytest.raises(InputError, match=advice):
        open_detector(spec)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install '\.\[transformers\]'"):
        open_detector("sam2")
