"""The objects on the table, as a look's frames come in: those that stayed, and those
that are new."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from planproof.perception.detectors import Detector
from planproof.perception.frame import Frame, Mask
from planproof.perception.segmentation.instance import Instance
from planproof.perception.segmentation.prompts import SMALLEST, pieces_of
from planproof.perception.segmentation.relief import Relief
from planproof.perception.segmentation.segments import Segment, grown, segments, shrunk
from planproof.perception.segmentation.sighting import sighting_of
from planproof.perception.tracking.explaining import (
    Owners,
    above_its_top,
    carved,
    has_appeared,
    is_seen_through,
    owners_of,
    share_out,
    verdict,
)
from planproof.perception.tracking.fragments import (
    is_flush,
    is_fragment,
    parted_from_base,
)

Shown = tuple[Instance, Mask]
"""An object, and where the latest frame shows it."""


class Inventory:
    def __init__(self, known: Sequence[Instance], earlier: Sequence[Frame]) -> None:
        """`known` are the objects of earlier looks, and `earlier` the levelled frames
        of the last one."""
        self.seen: list[Instance] = []
        self.hidden: list[Instance] = []
        """Known ones whose place a frame of this look covers, behind something else."""
        self._unseen = [replace(each, mask=None) for each in known]
        self._earlier = list(earlier)
        self._is_first = True

    def add(self, relief: Relief, detector: Detector, phrases: Sequence[str]) -> None:
        self._confirm(relief)
        owners = owners_of(self.seen, relief, self._earlier)
        wanted = self._unexplained(owners, relief)
        if detector.finds_phrases:
            # From here, it may know what it did not before.
            for index, instance in enumerate(self.seen):
                if not (instance.phrases or instance.name):
                    wanted |= (owners == index) & relief.occupied
        new = []
        if wanted.any():
            for segment in segments(relief, wanted, detector, phrases):
                if not self._is_more_of_a_known(segment, owners, relief):
                    new.append(_without_the_known(segment, owners, relief))
        for segment in new:
            owners[segment.mask] = -1
        shown: list[Shown] = []
        for index, instance in enumerate(self.seen):
            mask = owners == index
            mask &= ~above_its_top(instance, mask, relief, self._earlier)
            if np.count_nonzero(mask & relief.occupied) * relief.pixel**2 > SMALLEST:
                instance = instance.joined(Instance.of(mask, relief))
            else:
                mask[:] = False
            shown.append((instance, mask))
        for segment in new:
            called = {segment.phrase: segment.score} if segment.phrase else {}
            instance = replace(Instance.of(segment.mask, relief), phrases=called)
            shown.append((instance, segment.mask))
        shown = _with_fragments_joined(shown, bool(self._earlier))
        self.seen = []
        for whole in shown:
            for instance, mask in parted_from_base(*whole, relief):
                self.seen.append(self._shown(instance, mask, relief))
        self._earlier.append(relief.frame)
        self._is_first = False

    def _confirm(self, relief: Relief) -> None:
        """Drop what is no longer where it was, and note what is."""
        self.seen = [
            carved(each, relief)
            for each in self.seen
            if not is_seen_through(each, relief)
        ]
        for instance in list(self._unseen):
            said = verdict(instance, relief)
            if said == "there":
                self.seen.append(carved(instance, relief))
            if said in ("there", "gone"):
                self._unseen.remove(instance)
                self.hidden = [each for each in self.hidden if each is not instance]
            elif said == "hidden" and instance not in self.hidden:
                self.hidden.append(instance)

    def _unexplained(self, owners: Owners, relief: Relief) -> Mask:
        """What may be another side of a known object is looked at together with that
        object."""
        rest = relief.occupied & (owners < 0)
        if not self.seen:
            return rest
        wanted = np.zeros(rest.shape, bool)
        for piece in pieces_of(rest, SMALLEST / relief.pixel**2):
            neighbours = np.unique(owners[grown(piece, relief)])
            neighbours = neighbours[neighbours >= 0]
            if len(neighbours) and not shrunk(piece, relief).any():
                continue
            wanted |= piece
            if not has_appeared(piece, relief, self._earlier):
                wanted |= np.isin(owners, neighbours) & relief.occupied
        return wanted

    def _is_more_of_a_known(
        self, segment: Segment, owners: Owners, relief: Relief
    ) -> bool:
        """If so, that object is given its pixels."""
        known = owners[segment.mask & relief.occupied]
        shares = np.bincount(known[known >= 0], minlength=1) / max(len(known), 1)
        fresh = segment.mask & (owners < 0)
        index = int(shares.argmax())
        own = owners == index
        covers_it = np.count_nonzero(own & segment.mask) > 0.6 * np.count_nonzero(own)
        if has_appeared(fresh, relief, self._earlier):
            # A known object that has been nudged is nearly all in the mask. One that
            # was built on is not.
            if shares.sum() < 0.6 or not covers_it:
                return False
        elif shares.sum() < 0.3 and not covers_it:
            return False
        among = np.union1d([index], np.flatnonzero(shares > 0.05))
        share_out(owners, fresh, among, self.seen, relief)
        if segment.phrase:
            phrases = {**self.seen[index].phrases, segment.phrase: segment.score}
            self.seen[index] = replace(self.seen[index], phrases=phrases)
        return True

    def _shown(self, instance: Instance, mask: Mask, relief: Relief) -> Instance:
        if not mask.any():
            return instance
        if self._is_first:
            instance = replace(instance, mask=mask)
        # An object that has a name from an earlier look needs no more pictures.
        if instance.name:
            return instance
        return instance.with_sighting(sighting_of(mask, relief))


def _without_the_known(segment: Segment, owners: Owners, relief: Relief) -> Segment:
    """A mask of a new thing may take in all that shows of what it was set down on."""
    mask = segment.mask
    for index in np.unique(owners[mask & (owners >= 0)]):
        own = owners == index
        if np.count_nonzero(own & mask) > 0.6 * np.count_nonzero(own):
            mask = mask & ~own
    pieces = pieces_of(mask & relief.occupied, SMALLEST / relief.pixel**2)
    if mask is segment.mask or not pieces:
        return segment
    # A vessel's floor lies so near what it stands on that it may be taken for that.
    whole = ndimage.binary_fill_holes(max(pieces, key=np.count_nonzero))
    return replace(segment, mask=whole & segment.mask)


def _with_fragments_joined(shown: list[Shown], has_other_views: bool) -> list[Shown]:
    """From one side, a new object may have been taken for two."""
    test = is_fragment if has_other_views else is_flush
    kept = dict(shown)
    for piece in sorted(kept, key=lambda each: len(each.points)):
        for whole in kept if piece in kept else ():
            if whole is not piece and test(piece, whole):
                mask = kept.pop(whole) | kept.pop(piece)
                kept[_with_fragment(whole, piece)] = mask
                break
    return list(kept.items())


def _with_fragment(whole: Instance, piece: Instance) -> Instance:
    joined = whole.joined(piece)
    if piece.mask is None:
        return joined
    if whole.mask is None:
        return replace(joined, mask=piece.mask)
    return replace(joined, mask=whole.mask | piece.mask)
