"""Domain packs and their loader."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .category import COLORS, SIZES, Category
    from .classes import GoalClass, goal_classes
    from .invariants import broken_invariants
    from .loader import load_pack
    from .locate import built_in_packs, domain_file
    from .pack import ActionSpec, FactSpec, Group, Invariant, Pack, Term
    from .wording import read_back

# `validate` needs only `locate`, and should not wait for the rest.
_EXPORTS = {
    ".category": ("COLORS", "SIZES", "Category"),
    ".classes": ("GoalClass", "goal_classes"),
    ".invariants": ("broken_invariants",),
    ".loader": ("load_pack",),
    ".locate": ("built_in_packs", "domain_file"),
    ".pack": ("ActionSpec", "FactSpec", "Group", "Invariant", "Pack", "Term"),
    ".wording": ("read_back",),
}

__all__ = [
    "COLORS", "SIZES", "ActionSpec", "Category", "FactSpec", "GoalClass", "Group", "Invariant", "Pack",
    "Term", "broken_invariants", "built_in_packs", "domain_file", "goal_classes", "load_pack", "read_back",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
