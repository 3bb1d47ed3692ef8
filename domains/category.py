"""The kinds of physical object that a pack knows."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Shape = Literal["box", "cylinder", "ellipsoid", "lobed"]

COLORS = (
    "red",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
    "pink",
    "grey",
    "white",
    "black",
)
NO_SIZE = (0.0, 0.0, 0.0)
"""Of a category that has no shape."""
DRAWER, CABINET = "drawer", "cabinet"
"""In a pack with drawers, things of these categories are found by their handles."""
SIZES = {"small": 0.75, "medium": 1.0, "large": 1.25}


@dataclass(frozen=True)
class Mention:
    phrase: str
    """In the user's own words, which may be a synonym."""
    is_moved: bool = False
    """Whether it is only ever a thing to move.

    A cup is then an item, though it could hold things.
    """
    bears: bool = False
    """Whether something is said to be on it or in it now: `the cup on the book`."""


@dataclass(frozen=True)
class Category:
    """A kind of object: what the simulator builds, perception looks for and
    instructions name.
    """

    name: str
    """As people write it: `bell pepper`."""
    shape: Shape | Literal["unknown"]
    """Unknown for a thing that is known only by its name or its pictures.

    `size` then means nothing.
    """
    size: tuple[float, float, float]
    """Length, width and height in metres, of a medium one standing upright."""
    holds: bool = False
    """Whether it is an open container. Only a box or a cylinder can be."""
    plural: str = ""
    synonyms: tuple[str, ...] = ()
    """Other singular names: `block` for a cube."""
    usual_colors: tuple[str, ...] = ()
    """Breaks ties between look-alike shapes. Empty where any colour is as likely."""
    pictures: tuple[Path, ...] = ()
    """Examples, for a thing that has no common name."""
    mention: Mention | None = None
    """How the instruction at hand speaks of it, where things are named by their looks.
    """

    @property
    def symbol(self) -> str:
        """The name in PDDL."""
        return self.name.replace(" ", "_")

    @property
    def phrase(self) -> str:
        """What a model is asked for."""
        return self.mention.phrase if self.mention else self.name

    @property
    def has_shape(self) -> bool:
        return self.shape != "unknown"


def safe_words(text: str) -> str:
    """The text as a category's name, whose symbol is a PDDL name.

    Empty if it has no Latin letters.
    """
    plain = (
        unicodedata.normalize("NFKD", text.casefold())
        .encode("ascii", "ignore")
        .decode()
    )
    words = " ".join(re.findall(r"[a-z0-9]+", plain))
    return f"the {words}" if words[:1].isdigit() else words


WALL = 0.004
"""The thickness of a container's walls and floor."""

LOBE = 0.64
"""A lobed shape is four upright capsules.

Their radius is this share of its half-width.
"""
