"""What perception reports: named objects in the robot's base frame (metres; x forward,
y left, z up)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from planproof.perception.geometry.body import Body
    from planproof.perception.geometry.joints import Drawer, Knob
    from planproof.perception.segmentation.instance import Instance

Vector = tuple[float, float, float]
Box = tuple[int, int, int, int]
Pixel = tuple[int, int]
"""Column and row."""

Outline = Literal["round", "square"]
Presence = Literal["seen", "hidden", "held"]


@dataclass(frozen=True)
class Naming:
    """What an object's looks say of it.

    It may answer to several categories: mustard, and bottle.
    """

    sure: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    """It is known not to be of any category that is neither sure nor doubtful."""
    colors: tuple[str, ...] = ()
    """Those that it could be said to have, where no one is clear."""
    scores: Mapping[str, float] = field(default_factory=dict, compare=False)
    """From 0 to 1, for each sure or doubtful category."""
    unsettled: float = 0.0
    """How much another view could change what it is called, from 0 to 1."""
    is_blank: bool = False
    """Whether nothing at all has been said of it, so that its doubts are no close
    call."""


@dataclass(frozen=True)
class SceneObject:
    """One object.

    An attribute is None where it could not be measured, which is not the same as
    absent.
    """

    name: str
    category: str | None
    color: str | None
    size: str | None
    position: Vector
    """The centre."""
    extent: Vector
    """Length (along the yaw), width and height, as it lies."""
    yaw: float = 0.0
    outline: Outline = "round"
    """Seen from above."""
    flat_top: bool = False
    holds: bool = False
    """Whether it is a container."""
    box: Box | None = None
    """x1, y1, x2, y2 in the look's first frame, if it shows there."""
    presence: Presence = "seen"
    """A hidden object is not in view, but the height of what stands on it accounts for
    it."""
    on: str | None = None
    """The object that it stands on."""
    inside: str | None = None
    """The container that it is in."""
    doubtful: bool = False
    """Whether it could also be a stack of smaller objects, until its side has been
    seen."""
    mistakable: bool = False
    """Whether it moved, out of view, while a look-alike did too. Its name may then be
    the other's."""
    tracked: bool = False
    """Whether its category or colour comes from an earlier look."""
    lacks_depth: bool = False
    """Whether so much of its depth is missing that its pose is a guess, which no motion
    may rest on."""
    naming: Naming | None = None
    """This and the next two are None for a thing that was recognised by fitting the
    pack's shapes."""
    body: "Body | None" = field(default=None, repr=False)
    instance: "Instance | None" = field(default=None, repr=False, compare=False)
    drawer: "Drawer | None" = field(default=None, repr=False)
    """If it is one. Its position and extent are of the part that is out of the cabinet."""
    knob: "Knob | None" = field(default=None, repr=False)
    """If it has one."""

    @property
    def seen_as(self) -> "Instance":
        """Its `instance`, where it is known to have one."""
        assert self.instance is not None, "it comes from masks"
        return self.instance

    def is_a(self, category: str) -> bool | None:
        category = category.replace("_", " ")
        if self.naming is not None:
            if category in self.naming.doubtful:
                return None
            return category in self.naming.sure
        if self.category is None:
            return None
        return self.category.replace("_", " ") == category

    def has_color(self, color: str) -> bool | None:
        if self.color is not None:
            return self.color == color
        if self.naming is None or color in self.naming.colors:
            return None
        return False

    @property
    def top(self) -> float:
        return self.position[2] + self.extent[2] / 2

    @property
    def bottom(self) -> float:
        return self.position[2] - self.extent[2] / 2

    def to_json(self) -> dict[str, Any]:
        naming = self.naming or Naming()
        scores = {name: round(score, 2) for name, score in naming.scores.items()}
        joint = {}
        if self.drawer:
            joint["extension"] = round(self.drawer.extension, 4)
        if self.knob:
            joint["knob_angle"] = round(self.knob.angle, 3)
        return {
            "name": self.name,
            "category": self.category or "unknown",
            "color": self.color or "unknown",
            "size": self.size,
            "box": self.box and list(self.box),
            "position": [round(value, 4) for value in self.position],
            "extent": [round(value, 4) for value in self.extent],
            "yaw": round(self.yaw, 3),
            "presence": self.presence,
            "on": self.on,
            "inside": self.inside,
            "tracked": self.tracked,
            "lacks_depth": self.lacks_depth,
            "holds": self.holds,
            "flat_top": self.flat_top,
            "scores": scores if self.naming else None,
            "doubtful": list(naming.doubtful),
            **joint,
        }


@dataclass(frozen=True)
class Scene:
    """Everything known to be on the table or in the hand at one look."""

    objects: tuple[SceneObject, ...]
    table_height: float = 0.0
    blind_spots: tuple[tuple[float, float], ...] = ()
    """Places that no frame showed, and that are large enough to hide an object."""
    centre: tuple[float, float] = (0.56, 0.0)
    """Of the table."""
    first_places: Mapping[str, tuple[float, float]] = field(
        default_factory=dict, compare=False
    )
    """Where earlier looks first showed each object."""
    clutter: tuple[Vector, ...] = field(default=(), compare=False)
    """x, y and the top of each column in which something tall may stand that is none of
    the objects.
    """

    def first_place(self, thing: SceneObject) -> tuple[float, float]:
        return self.first_places.get(thing.name, thing.position[:2])

    def __getitem__(self, name: str) -> SceneObject:
        for thing in self.objects:
            if thing.name == name:
                return thing
        names = ", ".join(thing.name for thing in self.objects)
        raise KeyError(f"no object is called {name!r}; there are: {names}")

    @property
    def held(self) -> SceneObject | None:
        for thing in self.objects:
            if thing.presence == "held":
                return thing
        return None
