"""Find loose objects: explain the highest points with the solid that fits best, take
them away, repeat.

Fitting whole solids, and not cutting the image into regions, is what separates objects
of one colour that touch, and what reveals that an object stands on something unseen.
"""

from collections.abc import Sequence

import numpy as np

from planproof.perception.color.names import same_color
from planproof.perception.frame import Frame, Mask
from planproof.perception.geometry.cloud import Cloud, pieces
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import SceneObject
from planproof.perception.shapes.bodies import across_holes, bodies
from planproof.perception.shapes.detection import Detection, identified, unidentified
from planproof.perception.shapes.fit_selection import (
    SOUND_FIT,
    is_convincing,
    select_fits,
)
from planproof.perception.shapes.fitting import Placed
from planproof.perception.shapes.neighbours import told_apart
from planproof.perception.shapes.patch import Patch, topmost, under
from planproof.perception.shapes.ranking import could_be_upright, ranked_fits
from planproof.perception.shapes.slabs import is_slab
from planproof.perception.shapes.solids import Solid

SMALLEST_AREA = 0.9e-4
"""Square metres: less than this of an object is taken for noise."""
POOR_FIT = 0.55
HOPELESS = 0.2
"""Where fits explain less than this share of a heap, another order will not help."""
MOST_IN_A_HEAP = 40
CHIP = 0.1
"""A glimpse that explains less than this share of its piece is a failure too."""
MISFITS = 3
"""After this many failures, the rest of a heap is taken to be none of the known
shapes."""


def find_items(
    frame: Frame, cloud: Cloud, solids: list[Solid], containers: Sequence[SceneObject]
) -> list[Detection]:
    if not len(cloud):
        return []
    fewest = fewest_points(frame, cloud)
    peeler = _Peeler(frame, solids, containers, fewest)
    found: list[Detection] = []
    unexplained: list[Cloud] = []
    heaps = sorted(bodies(cloud, fewest), key=lambda heap: -heap.points[:, 2].max())
    for heap in heaps:
        fits = [each for each in peeler.best_reading(heap, found) if each.placed]
        selected, rest = select_fits(fits, heap, found, containers, fewest)
        found += selected
        unexplained += rest
    for cluster in across_holes(unexplained):
        for part in told_apart(cluster, fewest):
            found.append(unidentified(part, containers))
    return found


def fewest_points(frame: Frame, cloud: Cloud) -> int:
    """How many points the smallest object has, at the cloud's distance."""
    distance = float(np.median(cloud.depth)) if len(cloud) else 1.0
    return max(int(SMALLEST_AREA * frame.fx * frame.fy / distance**2), 10)


class _Peeler:
    def __init__(
        self,
        frame: Frame,
        solids: list[Solid],
        containers: Sequence[SceneObject],
        fewest: int,
    ) -> None:
        self._frame = frame
        self._solids = solids
        self._containers = containers
        self._fewest = fewest
        self._reach = max(
            (2 * float(np.linalg.norm(solid.half[:2])) for solid in solids), default=0.1
        )
        self._tallest = max(
            (2 * float(np.linalg.norm(solid.half)) for solid in solids), default=0.0
        )

    def best_reading(self, heap: Cloud, known: list[Detection]) -> list[Detection]:
        """An early fit can take a neighbour's points, so a heap with doubts is read in
        other orders too."""
        readings: list[list[Detection]] = []
        for from_far_end in (False, True):
            reading = self._peel(heap, known, from_far_end)
            is_hopeless = _total(reading) < HOPELESS * len(heap)
            if is_hopeless or not any(map(is_convincing, reading)):
                return max([*readings, reading], key=_total)
            settled = [each for each in reading if _stands(each)]
            if settled and len(settled) < len(reading):
                readings.append(
                    settled + self._peel(heap, known + settled, from_far_end)
                )
            readings.append(reading)
            best = max(readings, key=_total)
            if len(best) < 2 or all(map(_stands, best)):
                break
        return best

    def _peel(
        self, heap: Cloud, known: list[Detection], from_far_end: bool
    ) -> list[Detection]:
        taken = _fits_near(heap, known)
        left = [heap]
        for placed in taken:
            left = self._take_away(left, placed)
        found: list[Detection] = []
        misfits = 0
        familiar = self._is_among_known(heap, taken)
        after_a_fit = False
        for _ in range(MOST_IN_A_HEAP):
            if not left:
                break
            piece = left.pop(int(np.argmax([each.points[:, 2].max() for each in left])))
            spare = _unclaimed(heap, taken)
            patch = topmost(piece, spare, self._frame, self._reach, from_far_end)
            alike = same_color(piece.colors, patch.color)
            item = None
            if (alike & (piece.firm | familiar)).sum() >= self._fewest:
                smallest_slab = 2.5 if familiar else 1.2
                if is_slab(patch, heap, self._solids, smallest_slab):
                    left += pieces(piece[~under(piece, alike)], self._fewest)
                    continue
                item = self._fit(patch, taken, familiar, after_a_fit)
            after_a_fit = item is not None and is_convincing(item)
            if item and item.placed:
                familiar |= after_a_fit and item.quality > SOUND_FIT
                found.append(item)
                taken.append(item.placed)
                left = self._take_away([*left, piece], item.placed)
                if item.glimpsed and item.score < CHIP * len(piece):
                    misfits += 1
            else:
                misfits += 1
                reach = self._reach if familiar else np.inf
                unknown = self._misfit(piece, patch, reach)
                if familiar and unknown.sum() >= 2 * self._fewest:
                    found.append(unidentified(piece[unknown], self._containers))
                left += pieces(piece[~unknown], self._fewest)
            if misfits > (MISFITS if familiar else 1):
                break
        return _without_redundant(found, heap)

    def _is_among_known(self, heap: Cloud, taken: list[Placed]) -> bool:
        """Whether there is something to lean on or hide behind, which makes the costly
        guesses worth it."""
        points = heap.points[:: len(heap) // 100 + 1]
        if any(placed.distance(points).min() < 0.03 for placed in taken):
            return True
        outlines = map(Footprint.of, self._containers)
        return any(outline.distance(points).min() < 0.03 for outline in outlines)

    def _fit(
        self, patch: Patch, taken: list[Placed], familiar: bool, after_a_fit: bool
    ) -> Detection | None:
        """Most things on a real table are none of the known shapes, so a quick look
        comes first."""
        if not (
            familiar
            or after_a_fit
            or could_be_upright(patch, self._frame, self._solids)
        ):
            return None
        may_lean = familiar or (not after_a_fit and patch.top < self._tallest)
        ranked = ranked_fits(
            patch, self._frame, self._solids, self._containers, taken, may_lean
        )
        if not ranked:
            return None
        if ranked[0].quality > POOR_FIT and ranked[0].score > self._fewest / 2:
            return identified(ranked, patch)
        return None

    def _misfit(self, piece: Cloud, patch: Patch, reach: float) -> Mask:
        """The points to give up on.

        Under a tall thing's top is more of it, whatever the colour.
        """
        near = np.linalg.norm(piece.points[:, :2] - patch.cap[0, :2], axis=1) < reach
        tall = under(piece, piece.points[:, 2] > self._tallest)
        return np.asarray(near & same_color(piece.colors, patch.color) | tall)

    def _take_away(self, parts: list[Cloud], placed: Placed) -> list[Cloud]:
        left = []
        for part in parts:
            distance = placed.distance(part.points)
            explained = distance < 0.002
            if explained.any():
                color = np.median(part.colors[explained], axis=0)
                explained |= (distance < 0.0045) & same_color(part.colors, color)
                left += pieces(part[~explained], self._fewest)
            else:
                left.append(part)
        return left


def _fits_near(heap: Cloud, known: list[Detection]) -> list[Placed]:
    middle = heap.points.mean(axis=0)
    span = float(np.ptp(heap.points, axis=0).sum()) + 0.15
    near = []
    for item in known:
        if item.placed and np.linalg.norm(item.placed.centre - middle) < span:
            near.append(item.placed)
    return near


def _unclaimed(heap: Cloud, taken: list[Placed]) -> Cloud:
    if not taken:
        return heap
    distances = [placed.distance(heap.points) for placed in taken]
    return heap[np.min(distances, axis=0) > 0.001]


def _stands(item: Detection) -> bool:
    """Whether another reading of the same points is unlikely to say more."""
    return item.glimpsed or (item.is_settled and item.quality > SOUND_FIT)


def _total(reading: list[Detection]) -> float:
    return sum(each.score for each in reading)


def _without_redundant(found: list[Detection], heap: Cloud) -> list[Detection]:
    """Drop each fit whose points the others explain too: an early guess that straddled
    real objects."""
    on: dict[int, Mask] = {}
    for index, item in enumerate(found):
        if item.placed:
            on[index] = np.abs(item.placed.distance(heap.points)) < 0.003
    dropped = set()
    for index, own in on.items():
        others = [on[other] for other in on if other != index and other not in dropped]
        if others and (own & np.any(others, axis=0)).sum() > 0.7 * own.sum():
            dropped.add(index)
    return [item for index, item in enumerate(found) if index not in dropped]
