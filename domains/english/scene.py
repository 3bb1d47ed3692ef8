"""What the reader needs to know of a scene.

Perception's `Scene` and `SceneObject` have all of it.
"""

from collections.abc import Sequence
from typing import Protocol


class Names(Protocol):
    """The categories that a real thing answers to."""

    @property
    def sure(self) -> tuple[str, ...]: ...

    @property
    def doubtful(self) -> tuple[str, ...]: ...

    @property
    def is_blank(self) -> bool: ...


class Referent(Protocol):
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
    def position(self) -> tuple[float, float, float]: ...

    @property
    def extent(self) -> tuple[float, float, float]: ...

    @property
    def yaw(self) -> float: ...

    @property
    def outline(self) -> str: ...

    @property
    def holds(self) -> bool: ...

    @property
    def on(self) -> str | None: ...

    @property
    def inside(self) -> str | None: ...

    @property
    def naming(self) -> Names | None: ...

    def is_a(self, category: str) -> bool | None: ...

    def has_color(self, color: str) -> bool | None: ...


class SceneDescription(Protocol):
    @property
    def objects(self) -> Sequence[Referent]: ...

    @property
    def centre(self) -> tuple[float, float]:
        """Of the table."""

    def __getitem__(self, name: str) -> Referent: ...
