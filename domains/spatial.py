"""What `next to`, `left of` and `between` mean, seen from above.

Directions are the robot's: left is +y, and what is in front of a thing is nearer to the
robot. The reader picks things out by these, and perception measures goals by them.
"""

import math
from typing import NamedTuple, Protocol

NEXT_TO = "next_to"
DIRECTIONS = {
    "left_of": (0, 1),
    "right_of": (0, -1),
    "in_front_of": (-1, 0),
    "behind": (1, 0),
}
RELATIONS = (NEXT_TO, *DIRECTIONS)
"""Those to one landmark. A pack that has them declares these constants."""
NEAR, IN_SIGHT = 0.06, 0.15
"""The widest gap to a thing that one is next to, and to one that one is left of."""
OFF_THE_LINE = 0.04
SAME_PLACE = 0.025


class Located(Protocol):
    @property
    def position(self) -> tuple[float, float, float]: ...

    @property
    def extent(self) -> tuple[float, float, float]: ...

    @property
    def yaw(self) -> float: ...

    @property
    def outline(self) -> str: ...


class Silhouette(NamedTuple):
    x: float
    y: float
    length: float
    width: float
    yaw: float
    is_round: bool

    @classmethod
    def of(cls, thing: Located) -> "Silhouette":
        is_round = thing.outline == "round"
        return cls(*thing.position[:2], *thing.extent[:2], thing.yaw, is_round)

    @property
    def corner(self) -> float:
        return min(self.length, self.width) / 2 if self.is_round else 0.0

    def reach(self, bearing: float) -> float:
        """How far it extends from its centre in that direction."""
        along = (self.length / 2 - self.corner) * math.cos(bearing - self.yaw)
        across = (self.width / 2 - self.corner) * math.sin(bearing - self.yaw)
        return abs(along) + abs(across) + self.corner


def distance(one: Silhouette, other: Silhouette) -> float:
    return math.dist(one[:2], other[:2])


def gap(one: Silhouette, other: Silhouette) -> float:
    """Between their edges: the widest along a side of either, or the line between."""
    bearing = math.atan2(other.y - one.y, other.x - one.x)
    gaps = []
    for axis in (bearing, *_axes(one), *_axes(other)):
        apart = distance(one, other) * abs(math.cos(axis - bearing))
        gaps.append(apart - one.reach(axis) - other.reach(axis))
    return max(gaps)


def offset(
    thing: Silhouette, direction: str, landmark: Silhouette
) -> tuple[float, float]:
    """How far it lies in that direction from the landmark, and how far aside."""
    x, y = DIRECTIONS[direction]
    dx, dy = thing.x - landmark.x, thing.y - landmark.y
    return dx * x + dy * y, abs(dx * y - dy * x)


def stands(
    thing: Silhouette, relation: str, landmark: Silhouette, spare: float = 0.0
) -> bool:
    """With `spare`, it would still do so if it were that far off."""
    if relation == NEXT_TO:
        return gap(thing, landmark) <= NEAR - spare
    ahead, aside = offset(thing, relation, landmark)
    return aside + 2 * spare < ahead and gap(thing, landmark) <= IN_SIGHT - spare


def along_line(
    thing: Silhouette, one: Silhouette, other: Silhouette
) -> tuple[float, float]:
    """Its share of the way from one to the other, and how far it is off that line."""
    dx, dy = other.x - one.x, other.y - one.y
    length = max(math.hypot(dx, dy), 1e-6)
    x, y = thing.x - one.x, thing.y - one.y
    return (x * dx + y * dy) / length**2, abs(x * dy - y * dx) / length


def is_between(
    thing: Silhouette, one: Silhouette, other: Silhouette, spare: float = 0.0
) -> bool:
    share, aside = along_line(thing, one, other)
    inset = min(share, 1 - share) * distance(one, other)
    return inset > spare + 0.02 and aside <= OFF_THE_LINE - spare


def _axes(outline: Silhouette) -> tuple[float, float]:
    return outline.yaw, outline.yaw + math.pi / 2
