"""The renamings that make two structures equal, by colour refinement and search."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from planproof.verifier.difference.structure import Renaming, Structure, renamed
from planproof.verifier.grounding.budget import Deadline

Colours = dict[str, int]
Preference = Callable[[str, str], float]


def refinements(
    structures: Sequence[Structure], colours: Sequence[Colours] | None = None
) -> Iterator[Sequence[Colours]]:
    """Ever finer colourings. Names that a renaming could match have the same colour."""
    colours = colours or [dict.fromkeys(each.names, 0) for each in structures]
    count = -1
    while True:
        palette: dict[object, int] = {}
        finer = [
            _refined(*pair, palette) for pair in zip(structures, colours, strict=True)
        ]
        if len(palette) == count:
            return
        count = len(palette)
        colours = finer
        yield colours


def _refined(
    structure: Structure, colours: Colours, palette: dict[object, int]
) -> Colours:
    """Links are added up as hashes. A collision costs time only: renamings are checked."""
    sums = dict.fromkeys(colours, 0)
    colour_of = colours.__getitem__
    for label, args in structure.links:
        shade = (label, *map(colour_of, args))
        for place, name in enumerate(args):
            sums[name] += hash((place, shade)) ** 2
    return {
        name: palette.setdefault((colours[name], total), len(palette))
        for name, total in sums.items()
    }


def isomorphisms(
    source: Structure, target: Structure, prefer: Preference, deadline: Deadline
) -> Iterator[Renaming]:
    """From the source's names to the target's, with preferred pairs tried first.

    Raises `GaveUp` at the deadline.
    """
    if Counter(label for label, _ in source.links) != Counter(
        label for label, _ in target.links
    ):
        return
    if len(source.names) != len(target.names):
        return
    # A stack, since there may be a level for each of very many names.
    branches: list[Iterator[Sequence[Colours] | None]] = [iter([None])]
    while branches:
        for colours in branches[-1]:
            deadline.left()
            cells = _cells(source, target, colours)
            if cells is None:
                continue
            if open_cells := [cell for cell in cells if len(cell[0]) > 1]:
                branches.append(
                    _choices(
                        cells, min(open_cells, key=lambda cell: len(cell[0])), prefer
                    )
                )
                break
            renaming = {ours[0]: theirs[0] for ours, theirs in cells}
            if all(renamed(link, renaming) in target.links for link in source.links):
                yield renaming
        else:
            branches.pop()


Cell = tuple[list[str], list[str]]


def _cells(
    source: Structure, target: Structure, start: Sequence[Colours] | None
) -> list[Cell] | None:
    """The names of each colour on both sides. None if their numbers differ."""
    colours: Sequence[Colours] = [{}, {}]
    for colours in refinements([source, target], start):
        if Counter(colours[0].values()) != Counter(colours[1].values()):
            return None
    cells: dict[int, Cell] = defaultdict(lambda: ([], []))
    for side in (0, 1):
        for name, colour in colours[side].items():
            cells[colour][side].append(name)
    return list(cells.values())


def _choices(
    cells: Sequence[Cell], cell: Cell, prefer: Preference
) -> Iterator[Sequence[Colours]]:
    """Each way to match the name in the cell that has the clearest partner."""
    ours, theirs = cell
    name = max(ours, key=lambda name: max(prefer(name, other) for other in theirs))
    colours = [
        {each: number for number, cell in enumerate(cells) for each in cell[side]}
        for side in (0, 1)
    ]
    for other in sorted(theirs, key=lambda other: -prefer(name, other)):
        yield [{**colours[0], name: -1}, {**colours[1], other: -1}]
