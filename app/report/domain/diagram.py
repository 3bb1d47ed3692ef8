"""Lay a domain out: its types as a tree, and its actions on both sides of the facts that link them."""

from collections.abc import Iterable, Mapping, Sequence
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
        x1, y1, x2, y2 = (
            self.start.x + self.start.width,
            self.start.y,
            self.end.x,
            self.end.y,
        )
        middle = (x1 + x2) / 2
        return f"M{x1:.0f} {y1:.0f}C{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"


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
        keys = [box.key]
        for near, far in (("start", "end"), ("end", "start")):
            edge = [box]
            while edge:
                numbered = enumerate(self.curves)
                onward = [
                    (n, getattr(c, far))
                    for n, c in numbered
                    if any(getattr(c, near) is b for b in edge)
                ]
                edge = [each for _, each in onward]
                keys += [f"c{number}" for number, _ in onward] + [
                    each.key for each in edge
                ]
        return list(dict.fromkeys(keys))


def type_tree(domain: Domain) -> Panel:
    """A type with several parents stands under the first."""
    below: dict[str, list[str]] = {name: [] for name in domain.types}
    for name, parents in domain.types.items():
        for parent in parents[:1]:
            below[parent].append(name)
    order, pending = [], [("object", 0)]
    while pending:
        order.append(pending.pop())
        pending += [(name, order[-1][1] + 1) for name in reversed(below[order[-1][0]])]
    starts = [0.0]
    for depth in range(max(depth for _, depth in order)):
        starts.append(
            starts[-1] + _width(name for name, at in order if at == depth) + _TYPE_GAP
        )
    leaves = [name for name, _ in order if not below[name]]
    rows = {name: ROW * row + BOX / 2 for row, name in enumerate(leaves)}
    boxes: dict[str, Box] = {}
    for number, (name, depth) in enumerate(reversed(order)):
        y = (
            rows[name]
            if name in rows
            else (boxes[below[name][0]].y + boxes[below[name][-1]].y) / 2
        )
        constants = [
            constant for constant, kind in domain.constants.items() if kind == name
        ]
        title = name + (
            f", with the constants {', '.join(constants)}" if constants else ""
        )
        boxes[name] = Box(
            f"t{number}",
            _clipped(name),
            "type",
            starts[depth],
            y,
            _width([name]),
            title,
        )
    curves = [
        Curve(boxes[parent], boxes[name], "further" if rank else "parent")
        for name, parents in domain.types.items()
        for rank, parent in enumerate(parents)
    ]
    return Panel(list(boxes.values()), curves)


def flow(domain: Domain, feeding: EnablingGraph) -> Panel:
    """Every action stands on both sides, in the file's order. A fact stands level with its actions."""
    actions = list(domain.all_actions)
    rank = {name: row for row, name in enumerate(actions)}
    users: dict[str, list[int]] = {}
    for link in (*feeding.made, *feeding.needed):
        users.setdefault(link.fact, []).append(rank[link.action])
    facts = sorted(users, key=lambda fact: fmean(users[fact]))
    height = ROW * max(len(actions), len(facts)) * 1.15
    middle = _width(actions) + _GAP
    left = _column("m", actions, 0, height)
    between = _column("f", facts, middle, height)
    right = _column("n", actions, middle + _width(facts) + _GAP, height)
    for fact, box in between.items():
        box.kind = (
            "absence"
            if " " in fact
            else "number"
            if fact in domain.functions
            else "fact"
        )
    curves = [
        Curve(left[a], between[f], between[f].kind) for a, f in _pairs(feeding.made)
    ]
    curves += [
        Curve(
            between[f], right[a], between[f].kind + (" derived" if is_derived else "")
        )
        for (a, f), is_derived in _pairs(feeding.needed).items()
    ]
    return Panel([*left.values(), *between.values(), *right.values()], curves)


def _pairs(links: Iterable[EnablingLink]) -> Mapping[tuple[str, str], bool]:
    """Each action and fact once, with whether only derived predicates link them."""
    found: dict[tuple[str, str], bool] = {}
    for link in links:
        found[link.action, link.fact] = found.get(
            (link.action, link.fact), True
        ) and bool(link.through)
    return found


def _column(
    prefix: str, names: Sequence[str], x: float, height: float
) -> dict[str, Box]:
    width = _width(names)
    return {
        name: Box(
            f"{prefix}{row}",
            _clipped(name),
            "action",
            x,
            (row + 0.5) * height / len(names),
            width,
            name,
        )
        for row, name in enumerate(names)
    }


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 13]}…{name[-12:]}"


def _width(names: Iterable[str]) -> float:
    return LETTER * max((len(_clipped(name)) for name in names), default=0) + 20
