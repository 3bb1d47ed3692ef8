"""Find loose objects: explain the highest points with the solid that fits best, take them away, repeat.

Fitting whole solids, and not cutting the image into regions, is what separates objects of one colour that
touch, and what reveals that an object stands on something unseen.
"""

from collections.abc import Sequence

import numpy as np

from planproof.perception.cloud import Cloud
from planproof.perception.colors import same_color
from planproof.perception.detection import Detection, identified, unidentified
from planproof.perception.fitting import Placed
from planproof.perception.frame import Frame
from planproof.perception.patch import pieces, topmost
from planproof.perception.ranking import ranked_fits
from planproof.perception.scene import SceneObject
from planproof.perception.solids import Solid

SMALLEST_AREA = 0.9e-4
"""Square metres: less than this of an object is taken for noise."""
POOR_FIT, SOUND_FIT = 0.55, 0.8
HOPELESS = 0.2
"""Where fits explain less than this share of a heap, another order will not help."""
MOST_IN_A_HEAP = 40
MISFITS = 3
"""After this many failures, the rest of a heap is taken to be none of the known shapes."""


def find_items(
    frame: Frame, cloud: Cloud, solids: list[Solid], containers: Sequence[SceneObject]
) -> list[Detection]:
    if not len(cloud):
        return []
    fewest = fewest_points(frame, cloud)
    peeler = _Peeler(frame, solids, containers, fewest)
    found: list[Detection] = []
    for heap in sorted(pieces(cloud, fewest), key=lambda piece: -piece.points[:, 2].max()):
        found += peeler.best_reading(heap, found)
    return found


def fewest_points(frame: Frame, cloud: Cloud) -> int:
    """How many points the smallest object has, at the cloud's distance."""
    distance = float(np.median(cloud.depth)) if len(cloud) else 1.0
    return max(int(SMALLEST_AREA * frame.fx * frame.fy / distance**2), 10)


class _Peeler:
    def __init__(
        self, frame: Frame, solids: list[Solid], containers: Sequence[SceneObject], fewest: int
    ) -> None:
        self._frame, self._solids, self._containers, self._fewest = frame, solids, containers, fewest
        self._reach = max((2 * float(np.linalg.norm(solid.half[:2])) for solid in solids), default=0.1)

    def best_reading(self, heap: Cloud, known: list[Detection]) -> list[Detection]:
        """An early fit can take a neighbour's points, so a heap with doubts is read in other orders too."""
        readings: list[list[Detection]] = []
        for from_far_end in (False, True):
            reading = self._peel(heap, known, from_far_end)
            if _total(reading) < HOPELESS * len(heap):
                return max([*readings, reading], key=_total)
            settled = [each for each in reading if _stands(each)]
            if settled and len(settled) < len(reading):
                readings.append(settled + self._peel(heap, known + settled, from_far_end))
            readings.append(reading)
            best = max(readings, key=_total)
            if len(best) < 2 or all(map(_stands, best)):
                break
        return best

    def _peel(self, heap: Cloud, known: list[Detection], from_far_end: bool) -> list[Detection]:
        middle, span = heap.points.mean(axis=0), float(np.ptp(heap.points, axis=0).sum()) + 0.15
        taken = [
            each.placed
            for each in known
            if each.placed and np.linalg.norm(each.placed.centre - middle) < span
        ]
        left = [heap]
        for placed in taken:
            left = self._take_away(left, placed)
        found: list[Detection] = []
        misfits = 0
        for _ in range(MOST_IN_A_HEAP):
            if not left:
                break
            piece = left.pop(int(np.argmax([each.points[:, 2].max() for each in left])))
            spare = (
                heap[np.min([each.distance(heap.points) for each in taken], axis=0) > 0.001]
                if taken
                else heap
            )
            patch = topmost(piece, spare, self._frame, self._reach, from_far_end)
            enough = same_color(piece.colors, patch.color).sum() >= self._fewest
            ranked = ranked_fits(patch, self._frame, self._solids, self._containers, taken) if enough else []
            if ranked and ranked[0].quality > POOR_FIT and ranked[0].score > self._fewest / 2:
                found.append(identified(ranked, patch))
                taken.append(ranked[0].placed)
                left = self._take_away([*left, piece], ranked[0].placed)
                continue
            misfits += 1
            if misfits > MISFITS:
                return found + [Detection(unidentified(each, self._containers)) for each in (piece, *left)]
            near = np.linalg.norm(piece.points[:, :2] - patch.cap[0, :2], axis=1) < self._reach
            lump = near & same_color(piece.colors, patch.color)
            if lump.sum() >= 2 * self._fewest:
                found.append(Detection(unidentified(piece[lump], self._containers)))
            left += pieces(piece[~lump], self._fewest)
        return _without_redundant(found, heap)

    def _take_away(self, parts: list[Cloud], placed: Placed) -> list[Cloud]:
        left = []
        for part in parts:
            distance = placed.distance(part.points)
            explained = distance < 0.002
            if explained.any():
                color = np.median(part.colors[explained], axis=0)
                explained |= (distance < 0.0045) & same_color(part.colors, color)
            left += pieces(part[~explained], self._fewest) if explained.any() else [part]
        return left


def _stands(item: Detection) -> bool:
    """Whether another reading of the same points is unlikely to say more."""
    return item.glimpsed or (item.is_settled and item.quality > SOUND_FIT)


def _total(reading: list[Detection]) -> float:
    return sum(each.score for each in reading)


def _without_redundant(found: list[Detection], heap: Cloud) -> list[Detection]:
    """Drop each fit whose points the others explain too: an early guess that straddled real objects."""
    on = {i: np.abs(each.placed.distance(heap.points)) < 0.003 for i, each in enumerate(found) if each.placed}
    dropped = set()
    for index in on:
        others = [points for other, points in on.items() if other != index and other not in dropped]
        if others and (on[index] & np.any(others, axis=0)).sum() > 0.7 * on[index].sum():
            dropped.add(index)
    return [each for index, each in enumerate(found) if index not in dropped]
