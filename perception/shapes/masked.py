"""From a detector's masks and the depth to objects. The mask says what a thing is; the depth, where."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from planproof.domains.category import Category
from planproof.perception.detectors import Detector, Found
from planproof.perception.detectors.masks import box_of
from planproof.perception.frame import Frame, Mask
from planproof.perception.geometry.cloud import Cloud
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.naming.colors import name_color
from planproof.perception.scene import Box, SceneObject
from planproof.perception.shapes.containers import find_containers
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.items import fewest_points, find_items
from planproof.perception.shapes.lumps import area, footprint_of, lowered_onto, lump, vessel
from planproof.perception.shapes.patch import pieces
from planproof.perception.shapes.segments import (
    exclusive,
    is_uncut,
    points_under,
    shadow_of,
    walls_under,
    with_holes_filled,
)
from planproof.perception.shapes.sifting import SOUND_FIT
from planproof.perception.shapes.solids import solids_of
from planproof.perception.shapes.voids import MISSING
from planproof.perception.workspace import Area

SKIN = 0.005
"""Points this near a measured object are its own, whatever the mask says."""
EXPLAINED = 0.8
"""The share of a mask's points that the pack's shape must account for, to stand for the object."""
NO_DEPTH = 0.7
"""With more than this share of holes, a mask shows something that the camera cannot measure."""


class MaskReader:
    """Reads one levelled frame. Each object that is read takes its points out of the cloud."""

    def __init__(self, frame: Frame, cloud: Cloud, table: Area, known: Sequence[SceneObject]) -> None:
        self._frame, self._table, self._known = frame, table, known
        self._fewest = fewest_points(frame, cloud)
        self._cloud, self._free = cloud, np.ones(len(cloud), bool)
        self._covered = np.zeros(frame.depth.shape, bool)
        self._containers: list[Detection] = []
        self._fits: list[Detection] = []
        self._lumps: list[tuple[Detection, float]] = []

    def named(
        self, found: Sequence[Found], kinds: Mapping[str, Category]
    ) -> tuple[list[Detection], list[Detection]]:
        """The containers that are not known already, and the loose objects."""
        for each in found:
            self._covered |= each.mask
        masks = zip((kinds[each.phrase] for each in found), exclusive([f.mask for f in found]), strict=True)
        for kind, mask in sorted(masks, key=lambda pair: not pair[0].holds):
            self._read(mask, kind)
        return self._containers, self._items()

    def regrouped(self, items: list[Detection], boxes: list[Box], detector: Detector) -> list[Detection]:
        """The fits as they are, and what they leave over, parted as the masks from those boxes part it."""
        self._fits = [item for item in items if item.placed]
        self._free = self._unexplained()
        # The depth may have cut a thing up, so each whole heap is asked about too.
        heaps = [heap.box for heap in pieces(self._cloud[self._free], 2 * self._fewest)]
        prompts = {str(box): box for box in boxes + heaps}
        masks = detector.segment(Image.fromarray(self._frame.color), prompts).values()
        if not masks:
            return items
        # A mask of a label or a lid lies within the mask of the whole, which therefore comes first.
        for mask in sorted(masks, key=lambda each: -int(each.sum())):
            under = mask[self._cloud.rows, self._cloud.columns]
            if self._free[under].sum() > max(under.sum() / 2, 2 * self._fewest):
                self._read(mask, None)
        return self._items()

    def _read(self, mask: Mask, kind: Category | None) -> None:
        others = self._covered & ~mask
        if kind and kind.holds:
            chosen = walls_under(mask, others, self._cloud)
        else:
            chosen = points_under(mask, others, self._cloud, self._frame)
        own = self._cloud[chosen if kind else chosen[self._free[chosen]]]
        if len(own) < self._fewest:
            self._read_without_depth(mask)
            return
        self._free[chosen] = False
        if kind and (self._read_container(own, mask, kind) if kind.holds else self._fit(own, kind)):
            return
        own = with_holes_filled(own, mask, self._frame)
        self._add_lump(own, kind.name if kind else None, mask)

    def _read_container(self, own: Cloud, mask: Mask, kind: Category) -> bool:
        fitted = find_containers(self._frame, own, [kind], self._table)[0] if kind.has_shape else []
        thing = fitted[0] if fitted else vessel(own, kind.name)
        if thing and not any(_same_place(thing, each) for each in self._known):
            self._containers.append(Detection(thing, box=box_of(mask), uncut=is_uncut(mask)))
        return thing is not None

    def _fit(self, own: Cloud, kind: Category) -> bool:
        """The pack's shape gives a size and shows what is hidden, but a real can need not be the pack's."""
        fits = find_items(self._frame, own, solids_of(kind), self._holders()) if kind.has_shape else []
        on = [np.abs(each.placed.distance(own.points)) < 0.003 for each in fits if each.placed]
        if (
            not on
            or any(each.placed and each.quality < SOUND_FIT for each in fits)
            or np.any(on, axis=0).mean() < EXPLAINED
        ):
            return False
        self._fits += [
            replace(each, thing=replace(each.thing, category=kind.name)) for each in fits if each.placed
        ]
        return True

    def _read_without_depth(self, mask: Mask) -> None:
        """Glass or chrome. It is an obstacle with no category, so that no plan rests on a guessed pose."""
        if mask.sum() < 4 * self._fewest or (self._frame.depth[mask] <= 0).mean() < NO_DEPTH:
            return
        shadow = shadow_of(mask, self._frame)
        if len(shadow) >= self._fewest and self._table.contains(*shadow[:, :2].mean(axis=0)):
            outline, color = footprint_of(shadow), name_color(self._frame.color[mask].astype(np.float32))
            position = (*outline.centre, outline.length / 2)
            extent = (outline.length, outline.width, outline.length)
            thing = SceneObject("", None, color, None, position, extent, outline.yaw, outline.outline)
            thing = replace(thing, lacks_depth=True)
            self._lumps.append((Detection(thing, box=box_of(mask), uncut=is_uncut(mask)), 0.0))

    def _add_lump(self, own: Cloud, category: str | None, mask: Mask | None = None) -> None:
        item = Detection(lump(own, category), score=area(own.points))
        item = replace(item, box=own.box, cloud=None if category else own)
        if mask is not None:
            thing = replace(item.thing, lacks_depth=bool((self._frame.depth[mask] <= 0).mean() > MISSING))
            item = replace(item, thing=thing, box=box_of(mask), uncut=is_uncut(mask))
        self._lumps.append((item, float(np.quantile(own.points[:, 2], 0.03))))

    def _items(self) -> list[Detection]:
        """What no mask covers is still in the arm's way."""
        rest = self._cloud[self._free & self._unexplained()]
        _, rest = find_containers(self._frame, rest, [], self._table, self._holders())
        for piece in pieces(rest, 2 * self._fewest):
            self._add_lump(piece, None)
        others = [*self._holders(), *(each.thing for each in self._fits), *(x.thing for x, _ in self._lumps)]
        lumps = [replace(each, thing=lowered_onto(each.thing, low, others)) for each, low in self._lumps]
        return self._fits + lumps

    def _unexplained(self) -> Mask:
        points, left = self._cloud.points, np.ones(len(self._cloud), bool)
        for each in self._fits:
            if each.placed:
                left &= each.placed.distance(points) > SKIN
        for each, _ in self._lumps:
            left &= (Footprint.of(each.thing).distance(points) > SKIN) | (
                points[:, 2] > each.thing.top + SKIN
            )
        return left

    def _holders(self) -> list[SceneObject]:
        return [*self._known, *(each.thing for each in self._containers)]


def _same_place(one: SceneObject, other: SceneObject) -> bool:
    return Footprint.of(one).gap(Footprint.of(other)) < -0.01
