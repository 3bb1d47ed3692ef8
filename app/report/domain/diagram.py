"""Lay a domain out.

Its types form a tree, and its actions stand on both sides of the facts that link them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from planproof.verifier import Domain
from planproof.verifier.analysis.enabling import EnablingGraph, EnablingLink

LETTER, ROW, BOX, MARGIN = 7.9, 32, 24, 24
_GAP, _TYPE_GAP = 190, 44
_LONGEST = 44


@dataclass
class Box:
    key: str
    """Made up, so that no name from a file becomes a class or a selector."""
    label: str
    kind: str
    x: float
    y: float
    width: float
    title: str = ""


@dataclass
class Curve:
    start: Box
    end: Box
    kind: str

    @property
    def path(self) -> str:
        x1, y1 = self.start.x + self.start.width, self.start.y
        x2, y2 = self.end.x, self.end.y
        middle = (x1 + x2) / 2
        controls = f"{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f}"
        return f"M{x1:.0f} {y1:.0f}C{controls} {x2:.0f} {y2:.0f}"


@dataclass
class Panel:
    """A box's `y` is that of its middle."""

    boxes: list[Box] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)

    @property
    def width(self) -> float:
        return max((box.x + box.width for box in self.boxes), default=0)

    @property
    def height(self) -> float:
        return max((box.y + BOX / 2 for box in self.boxes), default=0)

    def lit_by(self, box: Box) -> list[str]:
        """The boxes and curves downstream and upstream of one."""
        forward = [(curve.start, curve.end) for curve in self.curves]
        backward = [(curve.end, curve.start) for curve in self.curves]
        keys = [box.key, *_reached(box, forward), *_reached(box, backward)]
        return list(dict.fromkeys(keys))


def _reached(box: Box, curves: Sequence[tuple[Box, Box]]) -> Iterator[str]:
    """The keys of the curves and boxes that one box leads to, breadth first."""
    frontier = [box.key]
    while frontier:
        onward = []
        for number, (near, far) in enumerate(curves):
            if near.key in frontier:
                yield f"c{number}"
                onward.append(far.key)
        yield from onward
        frontier = onward


def type_tree(domain: Domain) -> Panel:
    """A type with several parents stands under the first."""
    below: dict[str, list[str]] = {name: [] for name in domain.types}
    for name, parents in domain.types.items():
        if parents:
            below[parents[0]].append(name)
    depths = _depths(below)
    starts = [0.0]
    for depth in range(max(depths.values())):
        width = _width(name for name in depths if depths[name] == depth)
        starts.append(starts[-1] + width + _TYPE_GAP)
    leaves = [name for name in depths if not below[name]]
    rows = {name: ROW * row + BOX / 2 for row, name in enumerate(leaves)}

    boxes: dict[str, Box] = {}
    for number, name in enumerate(reversed(depths)):
        if children := below[name]:
            first, last = boxes[children[0]], boxes[children[-1]]
            y = (first.y + last.y) / 2
        else:
            y = rows[name]
        x = starts[depths[name]]
        title = _type_title(domain, name)
        boxes[name] = Box(
            f"t{number}", _clipped(name), "type", x, y, _width([name]), title
        )
    curves = []
    for name, parents in domain.types.items():
        for rank, parent in enumerate(parents):
            kind = "further" if rank else "parent"
            curves.append(Curve(boxes[parent], boxes[name], kind))
    return Panel(list(boxes.values()), curves)


def _depths(below: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Of each type, in depth-first order."""
    depths = {}
    pending = [("object", 0)]
    while pending:
        name, depth = pending.pop()
        depths[name] = depth
        for child in reversed(below[name]):
            pending.append((child, depth + 1))
    return depths


def _type_title(domain: Domain, name: str) -> str:
    constants = [each for each, kind in domain.constants.items() if kind == name]
    if not constants:
        return name
    return f"{name}, with the constants {', '.join(constants)}"


def flow(domain: Domain, graph: EnablingGraph) -> Panel:
    """Every action stands on both sides, in the file's order.

    A fact stands level with its actions.
    """
    actions = list(domain.all_actions)
    rank = {name: row for row, name in enumerate(actions)}
    users: dict[str, list[int]] = {}
    kinds: dict[str, str] = {}
    for link in (*graph.made, *graph.needed):
        users.setdefault(link.label, []).append(rank[link.action])
        kinds[link.label] = _fact_kind(link)
    facts = sorted(users, key=lambda fact: fmean(users[fact]))
    height = ROW * max(len(actions), len(facts)) * 1.15
    middle = _width(actions) + _GAP
    left = _column("m", actions, 0, height)
    between = _column("f", facts, middle, height)
    right = _column("n", actions, middle + _width(facts) + _GAP, height)
    for fact, box in between.items():
        box.kind = kinds[fact]

    curves = []
    for action, fact in _pairs(graph.made):
        curves.append(Curve(left[action], between[fact], between[fact].kind))
    for (action, fact), is_derived in _pairs(graph.needed).items():
        kind = between[fact].kind
        if is_derived:
            kind += " derived"
        curves.append(Curve(between[fact], right[action], kind))
    return Panel([*left.values(), *between.values(), *right.values()], curves)


def _fact_kind(link: EnablingLink) -> str:
    if link.direction:
        return "number"
    if " " in link.fact:
        return "absence"
    return "fact"


def _pairs(links: Iterable[EnablingLink]) -> Mapping[tuple[str, str], bool]:
    """Each action and fact once, with whether only derived predicates link them."""
    found: dict[tuple[str, str], bool] = {}
    for link in links:
        pair = (link.action, link.label)
        found[pair] = found.get(pair, True) and bool(link.through)
    return found


def _column(
    prefix: str, names: Sequence[str], x: float, height: float
) -> dict[str, Box]:
    width = _width(names)
    boxes = {}
    for row, name in enumerate(names):
        y = (row + 0.5) * height / len(names)
        boxes[name] = Box(f"{prefix}{row}", _clipped(name), "action", x, y, width, name)
    return boxes


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 13]}…{name[-12:]}"


def _width(names: Iterable[str]) -> float:
    return LETTER * max((len(_clipped(name)) for name in names), default=0) + 20
