"""What the reader needs to know of a scene.

Perception's `Scene` and `SceneObject` have all of it.
"""

from collections.abc import Hashable, Sequence
from typing import Protocol

from planproof.domains.spatial import Located


class Names(Protocol):
    """The categories that a real thing answers to."""

    @property
    def sure(self) -> tuple[str, ...]: ...

    @property
    def doubtful(self) -> tuple[str, ...]: ...

    @property
    def is_blank(self) -> bool: ...


class Slide(Protocol):
    @property
    def front(self) -> Hashable:
        """Equal for the drawers of one cabinet."""


class Referent(Located, Protocol):
    """An object that words can refer to.

    An attribute is None where it could not be measured.
    """

    @property
    def name(self) -> str: ...

    @property
    def category(self) -> str | None: ...

    @property
    def color(self) -> str | None: ...

    @property
    def size(self) -> str | None: ...

    @property
    def holds(self) -> bool: ...

    @property
    def on(self) -> str | None: ...

    @property
    def inside(self) -> str | None: ...

    @property
    def naming(self) -> Names | None: ...

    @property
    def drawer(self) -> Slide | None: ...

    @property
    def knob(self) -> object | None: ...

    def is_a(self, category: str) -> bool | None: ...

    def has_color(self, color: str) -> bool | None: ...


class SceneDescription(Protocol):
    @property
    def objects(self) -> Sequence[Referent]: ...

    @property
    def centre(self) -> tuple[float, float]:
        """Of the table."""

    def __getitem__(self, name: str) -> Referent: ...
