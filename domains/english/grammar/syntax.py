"""What an instruction says, before it is compared with any scene."""

from dataclasses import dataclass, field
from typing import Literal

ADVICE = "Reword it, or pass --model to have a language model read it."


class Refusal(Exception):
    """Why the reader will not state a goal."""


class Unclear(Refusal):
    """The user may well have meant this reading, so no other reading is taken in its
    place.
    """


class NoSkill(Refusal):
    """The words are clear, and ask for something that the pack cannot do."""


class AlreadyThere(Unclear):
    """A count may or may not include what is in place.

    No reader can tell, so only the user can.
    """


CountSense = Literal["in all", "more", "each"]
"""So many in the end; so many besides those in place; or so many for each colour or
container.
"""


@dataclass(frozen=True)
class Noun:
    categories: tuple[str, ...] = ()
    """Empty for a word such as `things`."""
    number: Literal["one", "many", "mass"] = "many"
    stands_in: bool = False
    """`ones`, or no noun at all: it takes its categories from an earlier phrase."""
    name: str | None = None
    """An object's own name, such as `red_can_1`."""
    word: str = field(default="", compare=False)
    overlaps: bool = field(default=False, compare=False)
    """Whether a thing of its categories may be of others too, as mustard is a bottle.
    """


@dataclass(frozen=True)
class Adjective:
    kind: Literal[
        "color", "not-color", "size", "extreme", "side", "other", "empty", "matching"
    ]
    value: str = ""


@dataclass(frozen=True)
class Kind:
    """One member of a list: `small red cubes`."""

    adjectives: tuple[Adjective, ...]
    noun: Noun
    shared: int | None = None
    """Kinds with the same number share adjectives, as in `red cubes and balls`, so one
    may be absent.
    """

    @property
    def is_bare_rest(self) -> bool:
        """`The rest`, `the others` or `everything else`."""
        return self.adjectives == (Adjective("other"),) and (
            self.noun.stands_in or not self.noun.categories
        )


@dataclass(frozen=True)
class Place:
    relation: Literal[
        "in", "on", "under", "table", "by", "away", "on-last", "in-last", "there"
    ]
    """`away` is in the only container.

    The last three point back: `on top of it`, `in it`, `there`.
    """
    things: "tuple[Phrase, ...]" = ()
    way: str = ""
    """How it is `by` its things: `next_to`, `between`, `closest`, and so on."""
    points_back: bool = False
    """Whether it is `by` what was spoken of before: `next to it`."""
    is_nearest: bool = False
    """`Just left of`: of several that are there, the nearest."""


@dataclass(frozen=True)
class Restriction:
    """Words after a noun: `in the bowl`, `that are not red`, `on the left`."""

    test: "Place | tuple[Kind, ...]"
    negated: bool = False
    source: bool = False
    """Said with `from` or `out of`, which covers a whole list."""

    @property
    def is_adjective(self) -> bool:
        """Whether it is one that comes after its noun: `the tray on the left`."""
        if isinstance(self.test, Place) or self.negated:
            return False
        return any(
            adjective.kind in ("side", "extreme", "other", "matching")
            for adjective in self.test[0].adjectives
        )


@dataclass(frozen=True)
class Phrase:
    kinds: tuple[Kind, ...]
    determiner: Literal["the", "all", "each", "any", "count", "none"] = "the"
    count: int | None = None
    """With `count`, any so many; otherwise how many the user says there are
    (`the three cubes`).
    """
    restrictions: tuple[Restriction, ...] = ()
    partitive: bool = False
    """`two of the cubes`."""
    another: bool = False
    per_color: bool = False
    """`one can of each colour`."""
    sense: CountSense | None = None

    @property
    def trailing_adjectives(self) -> list[Adjective]:
        tests = [
            restriction.test
            for restriction in self.restrictions
            if restriction.is_adjective
        ]
        return [test[0].adjectives[0] for test in tests if isinstance(test, tuple)]

    def is_single(self, kind: Kind) -> bool:
        if self.count:
            return self.count == 1
        if not kind.noun.word and kind.is_bare_rest:
            return True  # "The other", with no noun.
        ranked = kind.noun.number == "mass" and any(
            a.kind == "extreme" for a in kind.adjectives
        )
        return (kind.noun.number == "one" or ranked) and self.determiner not in (
            "all",
            "each",
        )

    def is_universal(self, kind: Kind) -> bool:
        return not self.count and not self.is_single(kind)


@dataclass(frozen=True)
class Things:
    phrases: tuple[Phrase, ...] = ()
    exceptions: tuple[Phrase, ...] = ()
    pronoun: Literal["it", "them", "which", "base"] | None = None
    """`base` is what the clause before stacked on, as in `A on B on C`."""
    also: tuple[Phrase, ...] = ()
    """Named after the exceptions, and untouched by them:
    `the cubes except the red one, and the ball`.
    """


@dataclass(frozen=True)
class MoveClause:
    things: Things
    place: Place
    respectively: bool = False
    exceptions_trail: bool = False
    limit: Literal["only", "exactly"] | None = None
    sense: CountSense | None = None


@dataclass(frozen=True)
class Take:
    """`Pick up X`, which with no sequel ends in the hand, or `take X out`."""

    things: Things
    out: bool = False
    is_pointed_out: bool = False
    """Said with `find` or `there is`, which ask for nothing by themselves."""


@dataclass(frozen=True)
class Swap:
    things: tuple[Things, ...]


@dataclass(frozen=True)
class LineUp:
    things: Things
    direction: str | None = None
    """From each to the next, where they are named in order."""
    is_pair: bool = False
    """`Next to each other`."""


@dataclass(frozen=True)
class Operate:
    """`Open the top drawer`, `turn it off`."""

    things: Things
    how: str
    """The name of a goal template."""


@dataclass(frozen=True)
class Forbid:
    things: Things
    place: Place


@dataclass(frozen=True)
class Order:
    """When the clauses from here on are to be done. `resume` ends `first` and `last`."""

    when: str


@dataclass(frozen=True)
class Keep:
    things: Things


@dataclass(frozen=True)
class Empty:
    containers: tuple[Phrase, ...]
    place: Place | None = None
    exceptions: tuple[Phrase, ...] = ()


Position = Literal["bottom", "middle", "top", "next", "above"]


@dataclass(frozen=True)
class TowerLevel:
    phrase: Phrase
    position: Position
    ends_list: bool = False
    """The last of an order that names every level:
    `from bottom to top: red, green, blue`.
    """


@dataclass(frozen=True)
class Tower:
    things: Things | None
    levels: tuple[TowerLevel, ...] = ()
    place: Place | None = None
    said_to_be_one: bool = True
    by_size: Literal["largest", "smallest"] | None = None
    """Which goes at the bottom."""


@dataclass(frozen=True)
class Unstack:
    things: Things


@dataclass(frozen=True)
class PushClause:
    things: Things
    side: str


@dataclass(frozen=True)
class Topic:
    """`Sort the cans:`."""

    noun: Noun
    names_containers: bool = False
    """`Sort the cans into the trays:`."""


Clause = (
    Topic
    | MoveClause
    | Take
    | Keep
    | Empty
    | Tower
    | Unstack
    | PushClause
    | Swap
    | LineUp
    | Operate
    | Forbid
    | Order
)
Reading = tuple[Clause, ...]
