"""Shape fitting (`--detector built-in`) on two labelled frames of a real table, and on altered copies."""

import runpy
from pathlib import Path

import numpy as np
import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "real_frames.py"))
NAMES = ("frame0", "frame1")


@pytest.fixture(scope="module")
def frames(shared):
    return [BENCHMARK["labelled"](shared / "rgbd" / name) for name in NAMES]


@pytest.mark.parametrize("change", BENCHMARK["PERTURBATIONS"])
def test_an_altered_copy_is_read_as_well(frames, change):
    alter, random = BENCHMARK["PERTURBATIONS"][change], np.random.default_rng(0)
    results = [BENCHMARK["judge"](*alter(*each, random), "--detector", "built-in") for each in frames]
    assert sum(each.found for each in results) >= 0.85 * sum(each.objects for each in results)
    assert max(each.spurious for each in results) <= 2


def test_none_of_these_things_is_taken_for_one_of_the_packs_shapes(frames, seen_in):
    assert not any(thing.category for frame, _ in frames for thing in seen_in(frame, table=None).objects)


def test_only_the_black_cable_lacks_depth(frames, seen_in):
    for frame, _ in frames:
        (cable,) = [each for each in seen_in(frame, table=None).objects if each.lacks_depth]
        x1, y1, x2, y2 = cable.box
        assert np.median(frame.color[y1:y2, x1:x2][frame.depth[y1:y2, x1:x2] == 0]) < 50


def test_the_carton_in_the_hand_is_held_but_in_a_known_cell_the_gripper_says_so(frames, seen_in):
    (empty, _), (holding, _) = frames
    assert seen_in(empty, table=None).held is None
    assert seen_in(holding, table=None).held.bottom > 0.2
    assert all(each.top < 0.2 for each in seen_in(holding).objects)
