"""Domain packs and their loader."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.domains.category import COLORS, SIZES, Category
    from planproof.domains.classes import GoalClass, goal_classes
    from planproof.domains.english.read_back.goal import read_back
    from planproof.domains.invariants import broken_invariants
    from planproof.domains.loader import load_pack
    from planproof.domains.locate import built_in_packs, domain_file
    from planproof.domains.pack import (
        ActionSpec,
        FactSpec,
        Group,
        Invariant,
        Pack,
        Term,
    )

# `validate` needs only `locate`, and should not wait for the rest.
_HOMES = {
    "COLORS": "planproof.domains.category",
    "Category": "planproof.domains.category",
    "SIZES": "planproof.domains.category",
    "GoalClass": "planproof.domains.classes",
    "goal_classes": "planproof.domains.classes",
    "read_back": "planproof.domains.english.read_back.goal",
    "broken_invariants": "planproof.domains.invariants",
    "load_pack": "planproof.domains.loader",
    "built_in_packs": "planproof.domains.locate",
    "domain_file": "planproof.domains.locate",
    "ActionSpec": "planproof.domains.pack",
    "FactSpec": "planproof.domains.pack",
    "Group": "planproof.domains.pack",
    "Invariant": "planproof.domains.pack",
    "Pack": "planproof.domains.pack",
    "Term": "planproof.domains.pack",
}

__all__ = [
    "COLORS",
    "SIZES",
    "ActionSpec",
    "Category",
    "FactSpec",
    "GoalClass",
    "Group",
    "Invariant",
    "Pack",
    "Term",
    "broken_invariants",
    "built_in_packs",
    "domain_file",
    "goal_classes",
    "load_pack",
    "read_back",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
